package importer

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ppotrain/ppotrain/gen"
)

const stateFolder = ".snakemake"

// stateOf returns the .snakemake folder that a path is, holds, lies in or lies beside, or "".
func stateOf(path string) string {
	path, _ = filepath.Abs(path)
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		path = filepath.Dir(path)
	}
	for _, dir := range []string{path, filepath.Join(path, stateFolder), filepath.Dir(path)} {
		if info, err := os.Stat(dir); err == nil && info.IsDir() && filepath.Base(dir) == stateFolder {
			return dir
		}
	}
	return ""
}

// snakemakeReader makes a draft of Snakemake's records.
type snakemakeReader struct {
	*draft
	history *history
	options Options
	state   string // the .snakemake folder, or ""
	workdir string // which the logs' files are relative to
	oneLog  bool   // the user named a log, and not the pipeline
}

// readSnakemakeFolder reads the pipeline whose runs are in a .snakemake folder. Its DAG g may be nil.
func (d *draft) readSnakemakeFolder(state string, g *drawing, options Options) error {
	d.engine = Snakemake
	r := snakemakeReader{draft: d, history: newHistory(), options: options, state: state, workdir: filepath.Dir(state)}
	for _, path := range logPaths(state) {
		if len(r.history.jobs) >= maxHistoryJobs {
			d.warnf("the logs pass the limit of %d different jobs, so %s and those before it are not read",
				maxHistoryJobs, filepath.Base(path))
			break
		}
		runs, err := readRuns(path)
		if err != nil && r.history.runs == nil {
			return err
		} else if err != nil {
			d.warnf("left out an earlier run: %v", err)
		}
		r.history.addEarlier(runs)
	}
	if r.history.runs == nil {
		return fmt.Errorf("no log in %s records a finished job; run the pipeline, and not with --quiet", state)
	}
	return r.read(g)
}

func (d *draft) readSnakemakeLog(text []byte, path string, options Options) error {
	d.engine = Snakemake
	runs, err := parseSnakemakeLog(text, path)
	if err != nil {
		return err
	}
	if runs == nil {
		return errors.New("this log of Snakemake records no finished job; give that of a real run, without --quiet")
	}
	r := snakemakeReader{
		draft: d, history: newHistory(), options: options, state: stateOf(path), workdir: filepath.Dir(path), oneLog: true,
	}
	if r.state != "" {
		r.workdir = filepath.Dir(r.state)
	}
	r.history.addEarlier(runs)
	r.history.markRedone(r.state)
	return r.read(nil)
}

// readDrawingAlone reads Snakemake's DAG with the runs beside it. Any other drawing is of no use alone.
func (d *draft) readDrawingAlone(text []byte, path string, options Options) error {
	d.engine = Snakemake
	g, err := parseDrawing(text)
	state := stateOf(path)
	switch {
	case err != nil:
		return err
	case g.name != snakemakeGraph:
		return errors.New("this is a DAG, which has no runtimes; give a Nextflow trace, and name this file with --dag")
	case state == "":
		return errors.New("this is Snakemake's DAG, which has no runtimes, and no folder .snakemake lies beside it; " +
			"give the folder or the log of a run, and name this file with --dag")
	default:
		return d.readSnakemakeFolder(state, g, options)
	}
}

func (r *snakemakeReader) read(g *drawing) (err error) {
	if r.options.DAG != "" {
		g, err = readDrawing(r.options.DAG)
		if err != nil {
			return fmt.Errorf("its DAG: %w", err)
		}
		if g.name != snakemakeGraph {
			return fmt.Errorf("%s is not the DOT that snakemake --dag prints", r.options.DAG)
		}
	}
	var jobs []*job
	if g != nil {
		jobs, err = r.drawnJobs(g)
	} else {
		jobs, err = r.loggedJobs()
	}
	if err != nil {
		return err
	}
	if err := r.measureJobs(jobs); err != nil {
		return err
	}
	if err := r.estimateUnrecorded(jobs); err != nil {
		return err
	}
	return r.addUnits(r.joinUnits(jobs))
}

// loggedJobs returns the pipeline's jobs, with the parents that their files imply.
func (r *snakemakeReader) loggedJobs() ([]*job, error) {
	set := r.history.pipeline()
	if err := r.checkStopped(set); err != nil {
		return nil, err
	}
	jobs := slices.Collect(r.history.inOrder(set))
	for _, j := range jobs {
		if j.hidden {
			return nil, fmt.Errorf("job %s has a message in place of its files; name the output of snakemake --dag "+
				"with --dag", j.id)
		}
		j.parents = r.history.parentsOf(j)
	}
	last := r.history.runs[0]
	if earlier := len(jobs) - len(last.jobs); earlier > 0 {
		r.notef("read the last run, %s, and took %s that it skipped from earlier runs",
			filepath.Base(last.path), counted(earlier, "job"))
	} else if !r.oneLog {
		r.notef("read the last run, %s", filepath.Base(last.path))
	}
	if others := leftOut(r.history.jobs, set); others != nil {
		r.notef("left out %s of earlier runs that the last has no part in, of %s; to choose the jobs, give the "+
			"output of snakemake --dag", counted(len(others), "job"), ruleNames(others))
	}
	r.warnOfSkipped(jobs)
	r.notef("inferred the dependencies from the jobs' files; they carry no data")
	return jobs, nil
}

// checkStopped refuses a run that did only a part of its pipeline.
func (r *snakemakeReader) checkStopped(jobs jobSet) error {
	last := r.history.runs[0]
	if last.missing == 0 {
		return nil
	}
	problem := fmt.Sprintf("the run stopped, or is still going: %d of %d steps are missing",
		last.missing, last.finished+last.missing)
	if !r.oneLog {
		problem += " from " + filepath.Base(last.path)
	}
	switch {
	case r.history.coversLastRun(jobs):
		r.notef("%s, so earlier runs stand in for those", problem)
	case r.options.Partial:
		r.warnf("%s, so this is only a part of the pipeline", problem)
	default:
		return fmt.Errorf("%s; let it finish, or name the output of snakemake --dag with --dag to estimate the rest, "+
			"or read only the part that ran with --partial", problem)
	}
	return nil
}

// warnOfSkipped tells of inputs that no job writes, though the metadata says that a rule did.
func (r *snakemakeReader) warnOfSkipped(jobs []*job) {
	seen, rules := map[string]bool{}, map[string]bool{}
	for _, j := range jobs {
		for _, input := range j.inputs() {
			if seen[input.name] || r.history.writerOf(j, input).job != nil {
				continue
			}
			seen[input.name] = true
			if record, found := readMetadata(r.state, input.name); found && record.Rule != j.rule {
				rules[record.Rule] = true
			}
		}
	}
	if len(rules) == 0 {
		return
	}
	advice := "no log has them, so run the pipeline again with --forceall"
	if r.oneLog {
		advice = "for all of it, give the pipeline's folder"
	}
	r.warnf("this is only a part of the pipeline, since jobs of %s had already written some inputs; %s",
		gen.QuotedNames(slices.Sorted(maps.Keys(rules)), ", "), advice)
}

// measureJobs reads the request and the times of each job that ran.
func (r *snakemakeReader) measureJobs(jobs []*job) error {
	doubted := map[string][]*job{}
	for _, j := range jobs {
		if j.run == nil {
			continue
		}
		doubts, err := j.readRequest()
		if err != nil && r.oneLog {
			return fmt.Errorf("line %d: %w", j.line, err)
		} else if err != nil {
			return fmt.Errorf("%s: line %d: %w", j.run.path, j.line, err)
		}
		for _, doubt := range doubts {
			doubted[doubt] = append(doubted[doubt], j)
		}
		j.measure(r.state, r.workdir)
	}
	for _, doubt := range slices.Sorted(maps.Keys(doubted)) {
		r.warnf("in %s, %s", ruleNames(doubted[doubt]), doubt)
	}
	return nil
}

func leftOut(jobs []*job, kept jobSet) (others []*job) {
	for _, j := range jobs {
		if !kept[j] {
			others = append(others, j)
		}
	}
	return others
}

// ruleNames lists the rules of some jobs, for a message.
func ruleNames(jobs []*job) string {
	var rules []string
	for _, j := range jobs {
		if j.rule == "" {
			rules = append(rules, "job "+j.id)
		} else {
			rules = append(rules, j.rule)
		}
	}
	slices.Sort(rules)
	return gen.QuotedNames(slices.Compact(rules), ", ")
}
