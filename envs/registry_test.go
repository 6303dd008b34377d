package envs_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest/toy"
)

func TestRegistry(t *testing.T) {
	if _, err := envs.Defaults(toy.Name); err != nil || !slices.Contains(envs.Names(), toy.Name) {
		t.Errorf("toy is not among %v: %v", envs.Names(), err)
	}
	if _, err := envs.Defaults("absent"); err == nil || !strings.Contains(err.Error(), toy.Name) {
		t.Errorf("the error should list the choices: %v", err)
	}
	defer func() {
		if recover() == nil {
			t.Error("a name was registered twice")
		}
	}()
	envs.Register(toy.Name, nil)
}
