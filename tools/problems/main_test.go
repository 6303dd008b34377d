package main

import (
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest"
	"github.com/ppotrain/ppotrain/plain"
)

func TestEachProblemKeepsTheContract(t *testing.T) {
	for name, defaults := range map[string]func() envs.Settings{
		"machines": plain.Defaults("machines", machines), "tardy": plain.Defaults("tardy", tardy),
		"route": plain.Defaults("route", route), "admission": plain.Defaults("admission", admission),
		"flexible": plain.Defaults("flexible", flexible),
	} {
		t.Run(name, func(t *testing.T) { envtest.Run(t, defaults()) })
	}
}
