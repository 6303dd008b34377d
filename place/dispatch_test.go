package place_test

import (
	"testing"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/place"
)

func TestDispatchTakesAnEmptyListOfMethodsForThePolicy(t *testing.T) {
	options := place.DefaultOptions()
	options.Rules = map[string]string{"objectives": "tardiness"}
	options.Methods = []string{}
	started, err := place.Dispatch(t.Context(), new(gen.Shop), 0, options)
	if err != nil || started.Method != "ppo" {
		t.Errorf("got %+v, %v", started, err)
	}
}
