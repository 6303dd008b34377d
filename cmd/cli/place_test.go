package cli

import (
	"encoding/json"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/place"
)

// clicker loads a page in a frame, clicks on each of its points, and writes down what the page then shows.
const clicker = `<iframe src="page.html" width="1100" height="900"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document, seen = [];
  for (const point of page.querySelectorAll("#front .point")) {
    const box = point.getBoundingClientRect(), at = {clientX: box.x + box.width / 2, clientY: box.y + box.height / 2, bubbles: true};
    page.elementFromPoint(at.clientX, at.clientY).dispatchEvent(new MouseEvent("click", at));
    const texts = (selector) => [...page.querySelectorAll(selector)].map((element) => element.textContent);
    seen.push({Summary: texts("#answer p")[0], Bill: texts("#answer div:first-of-type td"), Bars: texts("#gantt .task")});
  }
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
</script>`

func TestAClickOnAPointShowsItsScheduleAndItsBill(t *testing.T) {
	const name = "</script><img src=x onerror=console.error(1)>"
	dir := t.TempDir()
	at := func(file string) string { return filepath.Join(dir, file) }
	must(t, os.WriteFile(at("clicker.html"), []byte(clicker), 0o600),
		os.WriteFile(at("flow.yaml"), []byte("- {id: '"+name+"', work: 1h}\n- {id: b, work: 2h, parents: ['"+name+"']}\n"), 0o600),
		os.WriteFile(at("platform.csv"), []byte("name,speed,price_per_hour\nslow,1,1\n"+name+",4,8\n"), 0o600))
	expect(t, 0, ppotrain(t, "place", at("flow.yaml"), "--platform", at("platform.csv"), "--out", at("front.json"), "--html", at("page.html")))
	saved, err := place.ReadSaved(at("front.json"))
	must(t, err)

	var seen []struct {
		Summary    string
		Bill, Bars []string
	}
	text := noted(t, at("clicker.html"))
	if err := json.Unmarshal(text, &seen); err != nil || len(seen) != 4 {
		t.Fatalf("%v in\n%s", err, text)
	}
	for i, s := range saved.Front {
		bill, first := seen[i].Bill, s.Tasks[0]
		if !strings.Contains(seen[i].Summary, "takes "+roundedUp(s.Time)+" s") || bill[len(bill)-2] != roundedUp(s.Cost) ||
			!strings.Contains(strings.Join(bill, " "), first.Device) ||
			!strings.Contains(strings.Join(seen[i].Bars, " "), name+": 0 to "+significant(first.Finish)) {
			t.Errorf("a click on %+v shows %+v", s, seen[i])
		}
	}
}

// noted returns what a page that drives another has written down.
func noted(t *testing.T, path string) []byte {
	t.Helper()
	page, complaints := chromium(t, path, "--allow-file-access-from-files", "--window-size=1200,1000", "--virtual-time-budget=20000")
	if complaints {
		t.Fatalf("there were console messages in\n%s", page)
	}
	_, text, _ := strings.Cut(page, "<pre>")
	text, _, _ = strings.Cut(text, "</pre>")
	return []byte(html.UnescapeString(text))
}

func TestAPointIsJudgedKeptDownloadedAndExported(t *testing.T) {
	const long = "a-kind-of-machine-with-%s-in-the-middle-of-its-long-name"
	dir := t.TempDir()
	at := func(file string) string { return filepath.Join(dir, file) }
	user, err := os.ReadFile(filepath.Join("testdata", "user.html"))
	must(t, err, os.WriteFile(at("user.html"), user, 0o600), os.WriteFile(at("vms.csv"), fmt.Appendf(nil,
		"name,count,cores,memory_gb,price_per_hour,boot_s\n"+long+",4,8,32,0.3,60\n"+long+",1,8,64,0.6,60\n", "less", "more"), 0o600))
	flow := filepath.Join("..", "..", "examples", "variants.yaml")
	plan := func(status int, page, deadline string) {
		expect(t, status, ppotrain(t, "place --by-engine --moves 700 --deadline "+deadline, flow, "--platform", at("vms.csv"),
			"--out", at("plan.json"), "--html", at(page)))
	}
	plan(1, "missed.html", "10m")
	plan(0, "page.html", "150m")

	var seen struct {
		Verdicts                        []struct{ Text, Mark string }
		Picked, Reloaded, Copied, Keyed string
		Command, Download, Missed       string
		Found, Names                    []string
		Bright                          int
		Scrolled, Wider                 float64
	}
	text := noted(t, at("user.html"))
	if err := json.Unmarshal(text, &seen); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	first, last := seen.Verdicts[0], seen.Verdicts[len(seen.Verdicts)-1]
	for name, holds := range map[string]bool{
		"the fastest meets the limits": strings.HasPrefix(first.Text, "It meets the limits. It is on time in") && first.Mark == "point",
		"the slowest misses them":      strings.Contains(last.Text, "misses the confidence of 95%") && last.Mark == "point misses",
		"a missed limit is stated":     strings.Contains(seen.Missed, "no plan found meets the deadline of 600"),
		"the pick is kept":             strings.HasPrefix(seen.Picked, "This plan") && seen.Reloaded == seen.Picked && seen.Copied == seen.Picked,
		"a task is found":              len(seen.Found) == 4 && seen.Found[0] == "align-3" && seen.Bright >= 1 && seen.Bright <= 2,
		"names stay distinct":          len(seen.Names) >= 2 && len(slices.Compact(slices.Sorted(slices.Values(seen.Names)))) == len(seen.Names),
		"the keys scroll the bill":     seen.Scrolled > 0 && seen.Keyed == seen.Picked && seen.Wider == 0,
	} {
		if !holds {
			t.Errorf("it is not so that %s", name)
		}
	}

	// The command exports the plan that was downloaded, and that is scored as it is.
	must(t, os.WriteFile(at("picked.json"), []byte(seen.Download), 0o600))
	expect(t, 0, ppotrain(t, "replay --replays 8", flow, "--platform", at("vms.csv"), "--plan", at("picked.json")))
	expect(t, 0, ppotrain(t, strings.TrimPrefix(seen.Command, "ppotrain ")))
	downloaded, downloadErr := place.ReadSaved(at("picked.json"))
	exported, exportErr := place.ReadSaved(at("plan.json"))
	_, err = os.Stat(at("plan.nextflow.config"))
	must(t, downloadErr, exportErr, err)
	if !reflect.DeepEqual(downloaded.Front, exported.Front) || !reflect.DeepEqual(downloaded.Rules, exported.Rules) {
		t.Errorf("the download is %+v, and the export %+v", downloaded.Front[0].Fleet, exported.Front[0].Fleet)
	}
	if t.Failed() {
		seen.Download = ""
		t.Logf("%+v", seen)
	}
}

func TestSnakemakeRunsWithTheExportedProfile(t *testing.T) {
	dir := t.TempDir()
	platform := filepath.Join(dir, "platform.csv")
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join("..", "..", "examples", "snakemake"))),
		os.WriteFile(platform, []byte("name,cores,memory_gb,price_per_hour\nmy c5.box,3,8,1\n"), 0o600))
	snakemake(t, dir, "--cores", "1") // which lowers the threads of align from 2
	expect(t, 0, ppotrain(t, "place --export snakemake", dir, "--platform", platform, "--out", filepath.Join(dir, "plan.json")))

	logs := filepath.Join(dir, ".snakemake", "log")
	must(t, os.RemoveAll(logs), os.RemoveAll(filepath.Join(dir, "out")))
	snakemake(t, dir, "--profile", filepath.Join(dir, "plan.snakemake"))
	paths, _ := filepath.Glob(filepath.Join(logs, "*"))
	log, err := os.ReadFile(paths[0])
	must(t, err)
	for text, times := range map[string]int{
		"Provided cores: 3": 1, "mem_mb=8000": 1, "mem_mb=500": 2, "threads: 2": 0, "slurm_partition=my_c5.box": 9, "(100%) done": 1,
	} {
		if got := strings.Count(string(log), text); got != times {
			t.Errorf("%q is %d times in the log, and not %d:\n%s", text, got, times, log)
		}
	}
}
