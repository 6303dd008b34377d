package importer

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/textfile"
)

// snakemakeRun is what one log tells.
type snakemakeRun struct {
	path  string
	jobs  []*job // that finished, in that order
	cores float64
	// unfinished counts the jobs that began and never finished.
	unfinished int
	begin, end float64 // in seconds
}

// job is a job of Snakemake.
type job struct {
	run             *snakemakeRun
	id, rule        string
	line            int
	wildcards       map[string]string
	inputs, outputs []string
	cores, memory   float64
	start, finish   float64
	hidden          bool // its rule has a message, so the log gives only its id and its times
	precise         bool // its times are from the metadata, and not the log's whole seconds
}

var (
	snakemakeLog = regexp.MustCompile(`(?m)\A(.*\n){0,50}Building DAG of jobs\.\.\.|` +
		`^\[\w{3} \w{3} +\d+ [\d:]{8} \d{4}\]\n\s*((local)?(rule|checkpoint) \S+:|Job \d+:)`)
	jobOpening  = regexp.MustCompile(`^(?:(?:local)?(?:rule|checkpoint) (\S+):$|Job (\d+):)`)
	jobFinished = regexp.MustCompile(`^Finished job(?:id:)? (\d+)(?: \(Rule: (\S+)\))?`)
	namedValue  = regexp.MustCompile(`(?:^|, )(\w+)=`)
	// fileRemark is what Snakemake adds to a file's name, as in "a.bam (pipe)".
	fileRemark = regexp.MustCompile(` \((pipe|service|dynamic|cached|(in|retrieve from|send to) storage|queue)\)$`)
)

func isSnakemakeLog(text []byte) bool { return snakemakeLog.Match(text[:min(len(text), 64<<10)]) }

func parseSnakemakeLog(text []byte, path string) (*snakemakeRun, error) {
	run, began := &snakemakeRun{path: path}, map[string]*job{}
	var open *job // whose fields follow
	now, number := 0.0, 0
	for line := range strings.Lines(string(text)) {
		line, number = strings.TrimSpace(line), number+1
		key, value, _ := strings.Cut(line, ": ")
		moment, notTime := time.Parse("["+time.ANSIC+"]", line)
		opening, finished := jobOpening.FindStringSubmatch(line), jobFinished.FindStringSubmatch(line)
		switch {
		case notTime == nil:
			now, open = float64(moment.Unix()), nil
		case opening != nil && now != 0:
			open = &job{run: run, rule: opening[1], id: opening[2], line: number, start: now, hidden: opening[2] != ""}
			run.begin = cmp.Or(run.begin, now)
		case finished != nil && began[finished[1]] != nil:
			j := began[finished[1]]
			j.finish, j.rule, run.end = now, cmp.Or(j.rule, finished[2]), now
			run.jobs, open = append(run.jobs, j), nil
			delete(began, j.id)
		case key == "Provided cores":
			run.cores, _ = quantity.Float(value) // it is a remark, and may say more
		case line == "" || strings.HasPrefix(line, "Error in "):
			open = nil
		case open != nil:
			if err := open.set(key, value); err != nil {
				return nil, fmt.Errorf("line %d: %s: %.40q %w", number, key, value, err)
			}
		}
		if open != nil && open.id != "" {
			began[open.id] = open // in place of an attempt that failed
		}
		if len(run.jobs)+len(began) > gen.MaxTasks {
			return nil, fmt.Errorf("line %d: %w", number, gen.CheckLimits(gen.MaxTasks+1, 0, 0))
		}
	}
	run.unfinished = len(began)
	return run, nil
}

func (j *job) set(key, value string) (err error) {
	switch key {
	case "jobid":
		j.id = value
	case "input":
		j.inputs = fileList(value)
	case "output":
		j.outputs = fileList(value)
	case "wildcards":
		j.wildcards = namedValues(value)
	case "threads":
		j.cores, err = quantity.Float(value)
	case "resources": // a resource that is not yet known is <TBD>
		resources := namedValues(value)
		megabytes, _ := strconv.ParseFloat(resources["mem_mb"], 64)
		mebibytes, _ := strconv.ParseFloat(resources["mem_mib"], 64)
		j.memory = cmp.Or(megabytes/1000, mebibytes*(1<<20)/1e9)
	}
	return err
}

func fileList(text string) []string {
	files := strings.Split(text, ", ")
	for i, file := range files {
		files[i] = fileRemark.ReplaceAllString(file, "")
	}
	return files
}

// namedValues reads text such as "sample=a, b, lane=1".
func namedValues(text string) map[string]string {
	values, end := map[string]string{}, len(text)
	for _, at := range slices.Backward(namedValue.FindAllStringSubmatchIndex(text, -1)) {
		values[text[at[2]:at[3]]], end = text[at[1]:end], at[0]
	}
	return values
}

// readSnakemakeLogs returns the runs in a .snakemake folder in which a job finished, the oldest first.
func readSnakemakeLogs(state string) (runs []*snakemakeRun, err error) {
	const maxLogs = 1000
	entries, _ := os.ReadDir(filepath.Join(state, "log")) // the caller says that there are none
	for _, entry := range entries[max(len(entries)-maxLogs, 0):] {
		path := filepath.Join(state, "log", entry.Name())
		if !strings.HasSuffix(path, ".snakemake.log") {
			continue
		}
		text, err := textfile.Read(path, maxWorkflowFileBytes)
		if err != nil {
			return nil, err
		}
		run, err := parseSnakemakeLog(text, path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for _, j := range run.jobs {
			j.line = 0 // an error names the folder or the DAG, and not this log
		}
		if run.jobs != nil {
			runs = append(runs, run)
		}
	}
	return runs, nil
}

// refine replaces a job's whole seconds by the times in the metadata of its first output, unless a later run has
// written those. The log's clock is local, so the two may differ by a time zone.
func (j *job) refine(state string) {
	const zoneStep, tolerance, maxBytes = 15 * 60, 2, 16 << 20
	if len(j.outputs) == 0 {
		return
	}
	name := base64.URLEncoding.EncodeToString([]byte(j.outputs[0]))
	text, err := textfile.Read(filepath.Join(state, "metadata", name), maxBytes)
	var record struct{ Starttime, Endtime float64 }
	if errors.Join(err, json.Unmarshal(text, &record)) != nil {
		return
	}
	zone := zoneStep * math.Round((j.start-record.Starttime)/zoneStep)
	start, finish := record.Starttime+zone, record.Endtime+zone
	if math.Abs(zone) <= 14*3600 && j.start-tolerance <= start && start <= finish && finish <= j.finish+tolerance {
		j.start, j.finish, j.precise = start, finish, true
	}
}
