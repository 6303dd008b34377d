package envtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest/toy"
)

type sized struct {
	*toy.Settings
	candidates, options int
}

func (b sized) Problem() (envs.Problem, error) { return b, nil }

func (b sized) About() envs.About {
	return envs.About{MostOffered: func() (int, int) { return b.candidates, b.options }}
}

func TestSizesThatAreTooLowAreCaught(t *testing.T) {
	for bounds, low := range map[[2]int]bool{{3, 10}: false, {2, 10}: true, {3, 2}: true} {
		err := check(t.Context(), sized{toy.Default(), bounds[0], bounds[1]}, t.TempDir())
		if (err != nil) != low || strings.Contains(fmt.Sprint(err), "promises at most") != low {
			t.Errorf("the bounds %v give %v", bounds, err)
		}
	}
}
