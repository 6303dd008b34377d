package validate_test

import (
	"fmt"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/validate"
)

func point(time, cost float64) envs.Objectives { return envs.Objectives{Time: time, Cost: cost} }

func TestIGDAndExpectedUtility(t *testing.T) {
	// The targets are 0 and 5 away. The best of w and 1-w, summed over w = 0, 0.01, ..., 1, is 25.
	igd := validate.IGD([]envs.Objectives{point(0, 0), point(20, 20)}, []envs.Objectives{point(0, 0), point(3, 4)})
	utility := validate.ExpectedUtility([]envs.Objectives{point(1, 0), point(0, 1)}, 2)
	if got := fmt.Sprintf("%.6f %.6f", igd, utility*101); got != "2.500000 -25.000000" {
		t.Errorf("got %s", got)
	}
}
