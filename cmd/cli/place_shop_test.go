package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAShopsPageShowsItsSetupsDueDatesAndJobs(t *testing.T) {
	const name = "<img src=x onerror=console.error(1)>"
	const shop = `{start: 2027-03-15T06:00+02:00, time_unit: min, setups: [{from: b, to: b, duration: 10}],
machines: [{machine: press, family: b}],
operations: [{job: '` + name + `', family: b, machine: press, duration: 30, due: 25}]}`
	dir := t.TempDir()
	file, path := filepath.Join(dir, "shop.yaml"), filepath.Join(dir, "page.html")
	must(t, os.WriteFile(file, []byte(shop), 0o600))
	expect(t, 0, ppotrain(t, "place", file, "--out", filepath.Join(dir, "front.json"), "--html", path))
	page, complaints := chromium(t, path, "--window-size=400,900")
	if complaints {
		t.Error("the page used the console")
	}
	for _, want := range []string{
		"press: set-up 2027-03-15 06:00 to 2027-03-15 06:10<", ": due 2027-03-15 06:25<",
		": late 2027-03-15 06:25 to 2027-03-15 06:40<", "</i>&lt;img src=x", "<td>15m late</td>", "<td>2027-03-15 06:40+02:00</td>",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestAnOnlineShopsPageShowsItsFiguresOverTime(t *testing.T) {
	const shop = "job,machine,duration,release,due\na,press,30,0,40\nb,press,30,10,50\n"
	dir := t.TempDir()
	file, path := filepath.Join(dir, "shop.csv"), filepath.Join(dir, "page.html")
	must(t, os.WriteFile(file, []byte(shop), 0o600))
	expect(t, 0, ppotrain(t, "place", file, "--online", "--objectives", "tardiness", "--methods", "edd",
		"--out", filepath.Join(dir, "front.json"), "--html", path))
	page, complaints := chromium(t, path, "--window-size=400,900")
	if complaints {
		t.Error("the page used the console")
	}
	_, flow, _ := strings.Cut(page, `<div id="flow">`)
	flow, _, _ = strings.Cut(flow, "</div>")
	for text, want := range map[string]int{"<svg": 3, `class="series"`: 2, `class="series marks"`: 2, "</i>late<": 1, "NaN": 0} {
		if got := strings.Count(flow, text); got != want {
			t.Errorf("the figures have %q %d times, and not %d", text, got, want)
		}
	}
}
