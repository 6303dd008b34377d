package cli

import (
	"encoding/json"
	"html"
	"os"
	"path/filepath"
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

	page, complaints := chromium(t, at("clicker.html"), "--allow-file-access-from-files", "--window-size=1200,1000")
	_, text, _ := strings.Cut(page, "<pre>")
	text, _, _ = strings.Cut(text, "</pre>")
	var seen []struct {
		Summary    string
		Bill, Bars []string
	}
	if err := json.Unmarshal([]byte(html.UnescapeString(text)), &seen); err != nil || complaints || len(seen) != 4 {
		t.Fatalf("console messages: %t; %v in\n%s", complaints, err, page)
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

func TestSnakemakeRunsWithTheExportedProfile(t *testing.T) {
	dir := t.TempDir()
	platform := filepath.Join(dir, "platform.csv")
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join("..", "..", "examples", "snakemake"))),
		os.WriteFile(platform, []byte("name,cores,memory_gb,price_per_hour\nmy box,3,8,1\n"), 0o600))
	snakemake(t, dir, "--cores", "4")
	expect(t, 0, ppotrain(t, "place --methods heft --export snakemake", dir, "--platform", platform, "--out", filepath.Join(dir, "plan.json")))

	logs := filepath.Join(dir, ".snakemake", "log")
	must(t, os.RemoveAll(logs), os.RemoveAll(filepath.Join(dir, "out")))
	snakemake(t, dir, "--profile", filepath.Join(dir, "plan.snakemake"))
	paths, _ := filepath.Glob(filepath.Join(logs, "*"))
	log, err := os.ReadFile(paths[0])
	must(t, err)
	for text, times := range map[string]int{"Provided cores: 3": 1, "mem_mb=8000": 1, "slurm_partition=my_box": 9, "(100%) done": 1} {
		if got := strings.Count(string(log), text); got != times {
			t.Errorf("%q is %d times in the log, and not %d:\n%s", text, got, times, log)
		}
	}
}
