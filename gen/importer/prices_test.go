package importer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/gen"
)

const priceHeader = "InstanceType,AcceleratorName,vCPUs,MemoryGiB,Price,SpotPrice,Region,AvailabilityZone\n"

func offersOf(t *testing.T, s Selection, rows string) (string, error) {
	t.Helper()
	platform, _, err := s.LoadPlatform(inputFile(t, "vms.csv", priceHeader+rows))
	if err != nil {
		return "", err
	}
	var offers []string
	for _, d := range platform.Offers {
		offers = append(offers, fmt.Sprintf("%s %g %g", d.Name, d.Cores, d.Price))
	}
	return strings.Join(offers, ", "), nil
}

func TestOnlyTypesWhosePriceAndCoresAreWholeAreOffered(t *testing.T) {
	for _, name := range []string{
		"g2-standard-12", "a2-highgpu-1g", "a3-megagpu-8g", "ct5lp-hightpu-4t", "c3-standard-8-lssd", "Standard_NC6s_v3", "g5.large",
		"s-4vcpu-8gb", "t3.large", "e2-medium", "Standard_B4ms", "m7i-flex.large", "m7g.large", "t2a-standard-4", "Standard_D4ps_v5",
	} {
		got, err := offersOf(t, Selection{}, name+",,4,16,0.1,,r,\nplain,,4,16,1,,r,\nnamed,L4,4,16,0.2,,r,\n,L4,,,0.3,,r,\n")
		if got != "plain 4 1" {
			t.Errorf("beside %s the offers are %q, %v", name, got, err)
		}
	}
	got, err := offersOf(t, Selection{}, "Standard_HB120-16rs_v2,,120,456,3.6,,r,\nStandard_HB120rs_v2,,120,456,3.6,,r,\n")
	if got != "Standard_HB120rs_v2 120 3.6, Standard_HB120-16rs_v2 16 3.6" {
		t.Errorf("with constrained cores the offers are %q, %v", got, err)
	}
}

func TestASelectionOfAPriceList(t *testing.T) {
	const rows = "m5.large,,2,8,0.1,0.03,east,east-a\nm5.large,,2,8,0.12,0.02,east,east-b\nc5.large,,2,4,0.08,,east,east-a\n" +
		"m7g.large,,2,8,0.07,0.01,east,east-a\ng2-standard-4,,4,16,0.2,0.1,east,east-a\nm5.large,,2,8,0.2,0.1,west,west-a\n"
	for _, c := range []struct {
		Selection
		want string
	}{
		{Selection{}, `the list has the prices of 2 regions; choose one with --region, or keep only its rows: "east", "west"`},
		{Selection{Region: "north"}, `--region is "north", but the list has only "east", "west"`},
		{Selection{Region: "EAST"}, "c5.large 2 0.08, m5.large 2 0.1"},
		{Selection{Region: "east-b"}, "m5.large 2 0.12"},
		{Selection{Region: "east", Spot: true}, "m5.large 2 0.02"},
		{Selection{Region: "east", Families: []string{"m7g", "c*"}}, "m7g.large 2 0.07, c5.large 2 0.08"},
		{Selection{Region: "east", Families: []string{"g2"}}, "is listed without the price of its GPUs or TPUs"},
		{Selection{Region: "east", Families: []string{"r5"}}, `"c5", "g2", "m5"`},
		{Selection{Region: "west", Kubernetes: true}, "m5.large 1.5 0.2"},
	} {
		got, err := offersOf(t, c.Selection, rows)
		if got != c.want && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%+v gives %q, %v", c.Selection, got, err)
		}
	}
}

func TestOnlyAzuresGenerationsMayPassTheHeader(t *testing.T) {
	got, err := offersOf(t, Selection{}, "Standard_D2_v5,,2,8,0.1,0.02,east,V1,V2\n")
	if got != "Standard_D2_v5 2 0.1" {
		t.Errorf("the offers are %q, %v", got, err)
	}
	if got, err := offersOf(t, Selection{}, "Standard_D2_v5,,2,8,0,1,0.02,east,V1\n"); err == nil {
		t.Errorf("a decimal comma gave %q", got)
	}
}

func loadOnList(t *testing.T, rows, tasks string) (*gen.Workflow, error) {
	t.Helper()
	platform, _, err := LoadPlatform(inputFile(t, "vms.csv", priceHeader+rows))
	if err != nil {
		t.Fatal(err)
	}
	input, err := Load(inputFile(t, "tasks.csv", "id,work,cores,memory\n"+tasks), Options{Platform: platform})
	if err != nil {
		return nil, err
	}
	return input.Workflow, nil
}

func TestATaskCannotHaveAllOfAMachinesMemory(t *testing.T) {
	w, err := loadOnList(t, "large,,2,8,0.09,,,\nxlarge,,4,16,0.17,,,\n", "sort,3600,2,8 GiB\n")
	if err != nil || len(w.Devices) != 1 || w.Devices[0].Name != "xlarge-0" {
		t.Errorf("got %v, %v", w, err)
	}
}

func TestATypeThatWouldFitButWasLeftOutIsNamed(t *testing.T) {
	_, err := loadOnList(t, "small,,4,16,0.2,,,\ngpu,A10,30,200,0.8,,,\n", "index,600,2,40 GB\n")
	if err == nil || !strings.Contains(err.Error(), `"gpu" would hold it, but was left out since it has an accelerator`) {
		t.Errorf("got %v", err)
	}
}

func TestAPriceListGivesMachinesForAllThatCanRunAtOnce(t *testing.T) {
	var tasks strings.Builder
	for i := range 200 {
		fmt.Fprintf(&tasks, "t%d,3600,1,1 GB\n", i)
	}
	w, err := loadOnList(t, "c.2,,2,4,0.085,,,\nc.16,,16,32,0.68,,,\nc.128,,128,256,5.44,,,\nold.2,,2,4,0.5,,,\n", tasks.String())
	if err != nil {
		t.Fatal(err)
	}
	cores := 0.0
	for _, d := range w.Devices {
		cores += d.Cores
	}
	if cores < 200 || len(w.Offers) != 4 || slices.ContainsFunc(w.Devices, func(d gen.Device) bool { return d.Kind() == "old.2" }) {
		t.Errorf("the devices are %v", w.Devices)
	}
}
