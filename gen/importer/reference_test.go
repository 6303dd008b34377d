package importer

import (
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/reference"
)

// referenceImports holds importTotals as an independent reader gives them.
var referenceImports = map[string][4]float64{
	"jobshop/mk01.fjs":                 {55, 45, 153, 465},
	"jobshop/mk01.txt":                 {55, 45, 153, 465},
	"jobshop/mk02.txt":                 {58, 48, 140, 909},
	"jobshop/mk03.txt":                 {150, 135, 812, 4719},
	"jobshop/mk04.txt":                 {90, 75, 324, 868},
	"jobshop/mk05.txt":                 {106, 91, 672, 1218},
	"jobshop/mk06.txt":                 {150, 140, 330, 2440},
	"jobshop/mk07.txt":                 {100, 80, 649, 2841},
	"jobshop/mk08.txt":                 {225, 205, 2484, 3876},
	"jobshop/mk09.txt":                 {240, 220, 2210, 6902},
	"jobshop/mk10.txt":                 {240, 220, 1847, 7896},
	"jobshop/ta01.txt":                 {225, 210, 11671, 11671},
	"jobshop/ta02.txt":                 {225, 210, 11356, 11356},
	"jobshop/ta03.txt":                 {225, 210, 11181, 11181},
	"jobshop/ta04.txt":                 {225, 210, 10949, 10949},
	"jobshop/ta05.txt":                 {225, 210, 11252, 11252},
	"jobshop/ta06.txt":                 {225, 210, 11351, 11351},
	"jobshop/ta07.txt":                 {225, 210, 11553, 11553},
	"jobshop/ta08.txt":                 {225, 210, 11402, 11402},
	"jobshop/ta09.txt":                 {225, 210, 11835, 11835},
	"jobshop/ta10.txt":                 {225, 210, 11356, 11356},
	"workflow/dax/CyberShake_100.xml":  {100, 180, 3216, 19911651644},
	"workflow/dax/Epigenomics_997.xml": {997, 1234, 3854791, 6161753431},
	"workflow/dax/Montage_100.xml":     {100, 233, 1079, 1416456652},
	"workflow/dax/Montage_1000.xml":    {1000, 2485, 11379, 14577081814},
	"workflow/wfformat/1000genome-chameleon-2ch-250k-001.json":      {82, 106, 4436, 12067777},
	"workflow/wfformat/blast-chameleon-small-001.json":              {43, 120, 383, 794},
	"workflow/wfformat/epigenomics-chameleon-hep-1seq-50k-001.json": {73, 88, 1244, 353461236},
	"workflow/wfformat/helloworld-forkjoin-10-chameleon.json":       {10, 16, 1029, 145454560},
	"workflow/wfformat/methylseq-dirt02-001.json":                   {36, 70, 446, 162936989},
	"workflow/wfformat/montage-chameleon-2mass-01d-001.json":        {103, 231, 363, 1238267911},
	"workflow/wfformat/sarek-dirt02-001.json":                       {26, 50, 393, 155179843},
	"workflow/wfformat/srasearch-chameleon-20a-001.json":            {42, 60, 46183, 30221355570},
}

func TestReferenceWorkflowsAndShops(t *testing.T) {
	for name, want := range referenceImports {
		w, warnings, err := ReadWorkflow(reference.Data(t, name), nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := importTotals(w); got != want || w.IsShop() != strings.HasPrefix(name, "jobshop") {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
		if negative := strings.Contains(name, "Epigenomics"); (warnings != nil) != negative || negative && !strings.Contains(warnings[0], ": 266 negative") {
			t.Errorf("%s: got the warnings %q", name, warnings)
		}
	}
}

func TestReferencePlatform(t *testing.T) {
	devices, err := readDevices(reference.Data(t, "workflow/platform.csv"))
	if err != nil || len(devices) != 12 || devices[3].Name != "edge-3" || devices[11] != (gen.Device{Name: "xlarge-0", Speed: 8, Price: 0.8, Bandwidth: 125, Latency: 0.04}) {
		t.Errorf("got %v, %v", devices, err)
	}
}
