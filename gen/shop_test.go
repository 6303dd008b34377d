package gen

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// numberedShop uses every field that a dataset keeps, under the names that a dataset gives.
func numberedShop() *Shop {
	return &Shop{
		Machines: []Machine{{Name: "0", Power: 4, IdlePower: 0.5, Available: 2, Family: "f1"}, {Name: "1"}},
		Jobs: []ShopJob{
			{Name: "0", Release: 1, Due: new(0.0), Weight: 2, Family: "f2", Operations: []Operation{
				{Name: "0", Modes: []Mode{{0, 5, 2}, {1, 3, 7}}}, {Name: "1", Modes: []Mode{{1, 4, 0}}},
			}},
			{Name: "1", Weight: 1, Operations: []Operation{{Name: "0", Modes: []Mode{{0, 6, 0}}}}},
		},
		Setups: []Setup{{From: "f1", To: "f2", Duration: 3}, {From: "f1", To: "f2", Machine: "1", Duration: 8}},
	}
}

func saved(t *testing.T, write func(*bytes.Buffer) error) string {
	t.Helper()
	var file bytes.Buffer
	path := filepath.Join(t.TempDir(), "set.npz")
	if err := errors.Join(write(&file), os.WriteFile(path, file.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestShopDatasetsKeepEveryNumber(t *testing.T) {
	fresh := saved(t, func(file *bytes.Buffer) error {
		return WriteShops(file, 2, func(int) (*Shop, error) { return numberedShop(), nil })
	})
	for _, path := range []string{fresh, "testdata/shops-v1.npz"} {
		shops, err := ReadShops(path)
		if err != nil || !reflect.DeepEqual(shops, []*Shop{numberedShop(), numberedShop()}) {
			t.Errorf("%s: got %+v, %v", path, shops, err)
		}
		if env, err := DatasetEnv(path); env != "shop" {
			t.Errorf("%s: the environment is %q, %v", path, env, err)
		}
	}
}

func TestAWorkflowDatasetOfShopsOpensAsShops(t *testing.T) {
	w := numberedShop().Workflow()
	write := func(file *bytes.Buffer) error {
		return WriteWorkflows(file, 1, func(int) (*Workflow, error) { return w, nil })
	}
	shops, err := ReadShops(saved(t, write))
	if err != nil {
		t.Fatal(err)
	}
	if id := shops[0].Jobs[1].OperationID(0); id != "2" || ShopIdentity(shops[0]) != WorkflowIdentity(w) {
		t.Errorf("the third task is %q in %+v", id, shops[0])
	}
	w.Dependencies = append(w.Dependencies, Dependency{Parent: 2, Child: 1})
	if _, err := ReadShops(saved(t, write)); !errors.Is(err, ErrNoShop) {
		t.Errorf("jobs that join gave %v", err)
	}
}

func TestShopOfKeepsNamesAndOrder(t *testing.T) {
	w := numberedShop().Workflow()
	s, err := ShopOf(w)
	if err != nil || s.Check() != nil || !s.IsClassic() || !reflect.DeepEqual(s.Workflow(), w) {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestAShopsIdentityCountsNumbersAndNotNames(t *testing.T) {
	original := ShopIdentity(numberedShop())
	s := numberedShop()
	s.Jobs[0].Name = "gear"
	if ShopIdentity(s) != original {
		t.Error("a name changed the identity")
	}
	slices.Reverse(s.Jobs)
	slices.Reverse(s.Setups)
	if changed := ShopIdentity(s); changed.Content != original.Content || changed.Graph != original.Graph {
		t.Error("the order of the jobs changed the content")
	}
	s = numberedShop()
	s.Jobs[0].Due = nil
	changed := ShopIdentity(s)
	if changed.Whole == original.Whole || changed.Content == original.Content || changed.Tasks != original.Tasks {
		t.Error("a due time must change the whole, and not the tasks")
	}
}

func TestFaultsInAShop(t *testing.T) {
	addFamilies := func(s *Shop, count, machines int) {
		for f := range count {
			s.Setups = append(s.Setups, Setup{From: "f1", To: "g" + strconv.Itoa(f)})
		}
		for m := range machines {
			s.Machines = append(s.Machines, Machine{Name: "m" + strconv.Itoa(m)})
			s.Setups = append(s.Setups, Setup{From: "f1", To: "f2", Machine: "m" + strconv.Itoa(m)})
		}
	}
	for want, spoil := range map[string]func(*Shop){
		"the shop has no operations":               func(s *Shop) { s.Jobs = nil },
		`job "1": it has no operations`:            func(s *Shop) { s.Jobs[1].Operations = nil },
		`job "0": another has the same name`:       func(s *Shop) { s.Jobs[1].Name = "0" },
		`job "0": release is -1`:                   func(s *Shop) { s.Jobs[0].Release = -1 },
		`job "0": due is NaN`:                      func(s *Shop) { s.Jobs[0].Due = new(math.NaN()) },
		`machine "1": power is -2`:                 func(s *Shop) { s.Machines[1].Power = -2 },
		`operation "0.0": another has the same`:    func(s *Shop) { s.Jobs[0].Operations[1].Name = "0" },
		`operation "1.0": no machine can run it`:   func(s *Shop) { s.Jobs[1].Operations[0].Modes = nil },
		`operation "1.0": it names machine 2`:      func(s *Shop) { s.Jobs[1].Operations[0].Modes[0].Machine = 2 },
		`on machine "0": it is listed twice`:       func(s *Shop) { s.Jobs[0].Operations[0].Modes[1].Machine = 0 },
		`on machine "0": cost is -1`:               func(s *Shop) { s.Jobs[0].Operations[0].Modes[0].Cost = -1 },
		`it names the unknown machine "saw"`:       func(s *Shop) { s.Setups[1].Machine = "saw" },
		`from "f1" to "f2": it is listed twice`:    func(s *Shop) { s.Setups[1].Machine = "" },
		"2002 families, which passes the limit":    func(s *Shop) { addFamilies(s, 2000, 0) },
		"21 machines' own, pass the limit of 2000": func(s *Shop) { addFamilies(s, 1000, 20) },
	} {
		s := numberedShop()
		spoil(s)
		if err := s.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
