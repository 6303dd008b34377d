package importer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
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

// readSnakemakeFolder reads the runs in a .snakemake folder. With no DAG, which g or dagPath may give, it reads the
// last.
func (d *draft) readSnakemakeFolder(state string, g *drawing, dagPath string) error {
	runs, err := readSnakemakeLogs(state)
	if err != nil {
		return err
	}
	if runs == nil {
		return fmt.Errorf("no log in %s records a finished job; run the pipeline, and not with --quiet", state)
	}
	if g == nil && dagPath == "" {
		if d.notef("read the last run, %s", filepath.Base(runs[len(runs)-1].path)); len(runs) > 1 {
			d.notef("it may have skipped jobs that earlier runs did; for all of them, give the output of snakemake " +
				"--dag")
		}
		runs = runs[len(runs)-1:]
	}
	return d.addRuns(runs, state, g, dagPath)
}

func (d *draft) readSnakemakeLog(text []byte, path, dagPath string) error {
	run, err := parseSnakemakeLog(text, path)
	if err != nil {
		return err
	}
	if run.jobs == nil {
		return errors.New("this log of Snakemake records no finished job; give that of a real run, without --quiet")
	}
	return d.addRuns([]*snakemakeRun{run}, stateOf(path), nil, dagPath)
}

// readDrawingAlone reads Snakemake's DAG with the runs beside it. Any other drawing is of no use alone.
func (d *draft) readDrawingAlone(text []byte, path string) error {
	g, err := parseDrawing(text)
	switch state := stateOf(path); {
	case err != nil:
		return err
	case g.name != snakemakeGraph:
		return errors.New("this is a DAG, which has no runtimes; give a Nextflow trace, and name this file with --dag")
	case state == "":
		return errors.New("this is Snakemake's DAG, which has no runtimes, and no folder .snakemake lies beside it; " +
			"give the folder or the log of a run, and name this file with --dag")
	default:
		return d.readSnakemakeFolder(state, g, "")
	}
}

func (d *draft) addRuns(runs []*snakemakeRun, state string, g *drawing, dagPath string) (err error) {
	if dagPath != "" {
		if g, err = readDrawing(dagPath); err != nil {
			return fmt.Errorf("its DAG: %w", err)
		} else if g.name != snakemakeGraph {
			return fmt.Errorf("%s is not the DOT that snakemake --dag prints", dagPath)
		}
	}
	jobs := runs[0].jobs
	if g != nil {
		if jobs, err = d.matchJobs(g, runs); err != nil {
			return err
		}
	} else if runs[0].unfinished > 0 {
		d.warnf("left out %s that never finished, so the pipeline may be larger", counted(runs[0].unfinished, "job"))
	}
	if err := d.addJobs(jobs, state); err != nil {
		return err
	}
	if g != nil {
		d.estimateUnrecorded(jobs)
		return d.connectDrawn(g)
	}
	return d.connectByFiles(jobs)
}

func (d *draft) addJobs(jobs []*job, state string) error {
	for t, j := range jobs {
		if state != "" && j.run != nil {
			j.refine(state)
		}
		if err := d.addTask(j.rule+"-"+j.id, math.Round(max(j.finish-j.start, 0)*1000)/1000, j.line); err != nil {
			return err
		}
		d.Tasks[t].Group, d.Tasks[t].Cores, d.Tasks[t].Memory = j.rule, j.cores, j.memory
	}
	rough := countFunc(jobs, func(j *job) bool { return j.run != nil && !j.precise && j.finish > j.start })
	if rough > 0 {
		d.notef("the runtimes of %s are the log's whole seconds, for want of metadata", counted(rough, "job"))
	}
	d.recordRun(jobs)
	return nil
}

// recordRun takes the run's length, and its cores, if all the jobs are of one run.
func (d *draft) recordRun(jobs []*job) {
	run := jobs[0].run
	if slices.ContainsFunc(jobs, func(j *job) bool { return j.run != run }) {
		d.notef("no one run did all the jobs, so none gives the pipeline's length")
		return
	}
	// The log drops the fraction of each second, so the metadata is the better clock where the two are that near.
	begin, end := math.Inf(1), 0.0
	for _, j := range jobs {
		if d.starts = append(d.starts, j.start); j.precise {
			begin, end = min(begin, j.start), max(end, j.finish)
		}
	}
	if begin >= run.begin+1 {
		begin = run.begin
	}
	d.recorded = math.Round((max(end, run.end)-begin)*1000) / 1000
	if run.cores >= 1 {
		d.machines = []gen.Device{{Name: "local-0", Speed: 1, Bandwidth: defaultBandwidth, Cores: run.cores}}
	}
}

// connectByFiles makes each job wait for those that wrote its inputs.
func (d *draft) connectByFiles(jobs []*job) error {
	writers, lastChild := map[string]int32{}, slices.Repeat([]int{-1}, len(jobs))
	for child, j := range jobs {
		if j.hidden {
			return fmt.Errorf("job %s has a message in place of its files; name the output of snakemake --dag "+
				"with --dag", j.id)
		}
		for _, file := range j.inputs {
			if parent, written := writers[file]; written && lastChild[parent] != child {
				lastChild[parent] = child
				if err := d.addDependency(parent, int32(child), 0); err != nil {
					return err
				}
			}
		}
		for _, file := range j.outputs {
			writers[file] = int32(child)
		}
	}
	d.notef("inferred the dependencies from the jobs' files; they carry no data")
	return nil
}

// estimateUnrecorded gives a job that no log has the median task of its rule.
func (d *draft) estimateUnrecorded(jobs []*job) {
	byRule, estimated, unknown := map[string][]gen.Task{}, 0, []string(nil)
	for t, j := range jobs {
		if j.run != nil {
			byRule[j.rule] = append(byRule[j.rule], d.Tasks[t])
		}
	}
	for _, tasks := range byRule {
		slices.SortStableFunc(tasks, func(a, b gen.Task) int { return cmp.Compare(a.Work, b.Work) })
	}
	for t, j := range jobs {
		if like := byRule[j.rule]; j.run == nil && like != nil {
			id := d.Tasks[t].ID
			d.Tasks[t], estimated = like[len(like)/2], estimated+1
			d.Tasks[t].ID = id
		} else if j.run == nil {
			unknown = append(unknown, j.rule)
		}
	}
	if estimated > 0 {
		d.notef("gave %s that no log has the median runtime of their rule", counted(estimated, "job"))
	}
	if slices.Sort(unknown); unknown != nil {
		d.warnf("no log has a job of %s, whose jobs therefore take no time",
			gen.QuotedNames(slices.Compact(unknown), ", "))
	}
}
