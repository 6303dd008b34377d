package importer

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ppotrain/ppotrain/gen"
)

// snakemakeRun is what a log tells of one call of Snakemake.
type snakemakeRun struct {
	path       string
	jobs       []*job          // that finished, in that order
	pending    map[string]*job // by id, those that began and never finished
	planned    map[string]plannedRule
	cores      float64
	remote     bool    // it submits its jobs to a cluster or a cloud
	touches    bool    // it was called with --touch, and so ran nothing
	firstSteps int     // the number of jobs that it first meant to run, or 0
	steps      int     // and the number that it last meant to, since checkpoints add more
	begin, end float64 // in seconds
}

// plannedRule is a row of the table that a run prints before its first job.
type plannedRule struct {
	jobs    int
	threads float64 // the most of any job, which only Snakemake 7 prints
}

// missing counts the steps that the run did not finish.
func (r *snakemakeRun) missing() int {
	reachedTarget, hadCheckpoint := false, false
	for _, j := range r.jobs {
		reachedTarget = reachedTarget || j.id == "0"
		hadCheckpoint = hadCheckpoint || j.checkpoint
	}
	if reachedTarget && hadCheckpoint { // which may have dropped jobs that were counted
		return len(r.pending)
	}
	return max(r.steps-len(r.jobs), len(r.pending))
}

var (
	snakemakeLog = regexp.MustCompile(`(?m)\A(.*\n){0,50}\s*Building DAG of jobs\.\.\.|` +
		`^\[\w{3} \w{3} +\d+ [\d:]{8} \d{4}\]\s*((local)?(rule|checkpoint) \S+:|Job \d+:|[Gg]roup job )`)
	colourCode  = regexp.MustCompile("\x1b\\[[0-9;]*m")
	jobOpening  = regexp.MustCompile(`^(local)?(rule|checkpoint) (\S+):$`)
	jobMessage  = regexp.MustCompile(`^Job (\d+):(.*)`)
	jobFinished = regexp.MustCompile(`^Finished job(?:id:)? (\d+)(?: \(Rule: (\S+)\))?`)
	submission  = regexp.MustCompile(`^(?:Submitted (?:\w+ )?job |Job \S+ has been submitted)`)
	progress    = regexp.MustCompile(`^\d+ of (\d+) steps`)
	touchCall   = regexp.MustCompile(`^Command: .* (--touch|-t)( |$)`)
)

func isSnakemakeLog(text []byte) bool {
	return snakemakeLog.Match(colourCode.ReplaceAll(text[:min(len(text), 64<<10)], nil))
}

// logParser reads a log line by line. It copies what it keeps, so that no job holds on to the whole text.
type logParser struct {
	runs []*snakemakeRun // a file to which the output of several calls was appended has several
	run  *snakemakeRun
	line int

	now     float64
	setBack float64 // the seconds by which the log's local clock has gone back
	stamped bool    // a time has been printed, and what it is for has not

	open        *job // whose fields follow
	group       int  // the line that opened a group job whose members follow, or 0
	groupIndent int  // the least that a member has
	inTable     bool
	quoteNext   bool   // the line before announced a failed job's own log
	quoteEnd    string // the line that ends that quotation
	mingled     bool   // a job has finished under an id that two different jobs held
}

// parseSnakemakeLog returns the runs in which a job finished, the oldest first.
func parseSnakemakeLog(text []byte, path string) ([]*snakemakeRun, error) {
	p := &logParser{run: &snakemakeRun{path: path}}
	p.beginRun()
	for line := range bytes.Lines(text) {
		p.line++
		if bytes.IndexByte(line, '\x1b') >= 0 {
			line = colourCode.ReplaceAll(line, nil)
		}
		spaced := strings.ReplaceAll(string(line), "\u00a0", " ") // as a copy from a web page has
		content := strings.TrimLeft(spaced, " \t")
		if trimmed := strings.TrimSpace(content); trimmed != "" && !p.isQuoted(trimmed) {
			p.read(trimmed, len(spaced)-len(content))
		}
		if p.mingled {
			return nil, fmt.Errorf("line %d: several calls of Snakemake wrote to this file at once, so it does not "+
				"say which job finished; give the pipeline's folder, or a log in .snakemake/log", p.line)
		}
		if len(p.run.jobs)+len(p.run.pending) > gen.MaxTasks {
			return nil, fmt.Errorf("line %d: %w", p.line, gen.CheckLimits(gen.MaxTasks+1, 0, 0))
		}
	}
	p.beginRun()
	return p.runs, nil
}

func (p *logParser) beginRun() {
	if p.run.jobs != nil && !p.run.touches {
		p.runs = append(p.runs, p.run)
	}
	p.run = &snakemakeRun{path: p.run.path, pending: map[string]*job{}, planned: map[string]plannedRule{}}
}

// isQuoted reports whether a line is part of what --show-failed-logs prints, which may be a log of Snakemake itself.
func (p *logParser) isQuoted(line string) bool {
	switch {
	case p.quoteEnd == line:
		p.quoteEnd = ""
	case p.quoteEnd != "":
	case p.quoteNext && strings.Trim(line, "=") == "":
		p.quoteEnd = line
		p.quoteNext = false
	default:
		p.quoteNext = strings.HasPrefix(line, "Logfile ")
		return false
	}
	return true
}

func (p *logParser) read(line string, indent int) {
	line = p.cutTime(line)
	if line == "" {
		return
	}
	if p.inTable && p.readTableRow(line) || p.open != nil && p.readField(line) {
		return
	}
	if !p.stamped || !p.readEvent(line, indent) {
		p.readRemark(line)
	}
}

// cutTime takes the time off a line. Only Snakemake 9's opening of a group has more after it.
func (p *logParser) cutTime(line string) string {
	const layout, jitter, hour = "[" + time.ANSIC + "]", 60, 3600
	end := strings.IndexByte(line, ']') + 1
	if line[0] != '[' || end < len(layout)-1 {
		return line
	}
	moment, err := time.Parse(layout, line[:end])
	if err != nil {
		return line
	}
	seconds := float64(moment.Unix())
	if back := p.now - seconds - p.setBack; back > jitter && back <= hour {
		p.setBack += hour * math.Ceil(back/hour)
	}
	p.now = seconds + p.setBack
	p.stamped = true
	p.inTable = false
	p.open = nil
	return strings.TrimSpace(line[end:])
}

func (p *logParser) readTableRow(line string) bool {
	cells := strings.Fields(line)
	if len(cells) < 2 || cells[1] == "count" || line[0] == '-' {
		return true
	}
	count, err := strconv.Atoi(cells[1])
	switch {
	case err != nil:
		p.inTable = false
		return false
	case cells[0] == "total":
		p.run.firstSteps = count
		p.run.steps = count
	case len(p.run.planned) < gen.MaxTasks:
		rule := plannedRule{jobs: count}
		if len(cells) == 4 {
			rule.threads, _ = strconv.ParseFloat(cells[3], 64) // it stays 0 if this is another table
		}
		p.run.planned[cells[0]] = rule
	}
	return true
}

// readField takes a line of the open job. Its reason may run over several lines, so an unknown one does not close it.
func (p *logParser) readField(line string) bool {
	key, value, _ := strings.Cut(line, ":")
	field := p.open.field(key)
	if field == nil {
		if key == "Shell command" {
			p.open = nil
		}
		return false
	}
	*field = cmp.Or(*field, strings.TrimSpace(value))
	switch key {
	case "jobid":
		p.open.displaced = p.run.pending[p.open.id]
		p.run.pending[p.open.id] = p.open
	case "resources":
		p.open = nil // it is the last, and a shell command may follow
	}
	return true
}

// readEvent reads what follows a time.
func (p *logParser) readEvent(line string, indent int) bool {
	if finished := jobFinished.FindStringSubmatch(line); finished != nil {
		p.finish(finished[1], finished[2])
	} else if opening := jobOpening.FindStringSubmatch(line); opening != nil {
		p.begin(&job{rule: opening[3], local: opening[1] != "", checkpoint: opening[2] == "checkpoint"}, indent)
	} else if message := jobMessage.FindStringSubmatch(line); message != nil {
		p.begin(&job{id: message[1], hidden: true, message: message[2]}, indent)
		p.run.pending[message[1]] = p.open
	} else if strings.HasPrefix(line, "group job ") || strings.HasPrefix(line, "Group job ") {
		p.group = p.line
		p.groupIndent = indent
		if !p.run.remote {
			p.groupIndent++ // no submission will end the group, so only the members' indentation tells them apart
		}
	} else if !strings.HasPrefix(line, "Error in ") && line != "jobs:" {
		return false // a job's own output may stand between a time and its event
	}
	p.stamped = false
	return true
}

func (p *logParser) begin(j *job, indent int) {
	if indent < p.groupIndent {
		p.group = 0
	}
	p.groupIndent = indent
	j.run = p.run
	j.line = p.line
	j.start = p.now
	j.group = p.group
	p.run.begin = cmp.Or(p.run.begin, p.now)
	p.open = j
}

func (p *logParser) finish(id, rule string) {
	p.group = 0
	j := p.run.pending[id]
	if j == nil {
		return
	}
	delete(p.run.pending, id)
	p.mingled = j.displaced != nil && !j.displaced.hidden && j.displaced.key() != j.key()
	j.displaced = nil
	j.rule = cmp.Or(j.rule, rule)
	j.lastLine = p.line
	j.finish = p.now
	p.run.end = p.now
	p.run.jobs = append(p.run.jobs, j)
}

// readRemark reads what the log says of the run as a whole.
func (p *logParser) readRemark(line string) {
	key, value, _ := strings.Cut(line, ": ")
	switch key {
	case "Building DAG of jobs...":
		// While a job runs, this may be the job's own output.
		if p.run.begin != 0 && len(p.run.pending) == 0 {
			p.beginRun()
		}
	case "Job stats:":
		if before := p.run; before.begin != 0 {
			p.beginRun()
			p.run.cores = before.cores
			p.run.remote = before.remote
		}
		p.inTable = true
	case "Provided cores":
		number, _, _ := strings.Cut(value, " ")
		cores, _ := strconv.ParseFloat(number, 64) // it stays 0 if they are unlimited
		p.run.cores = cmp.Or(p.run.cores, cores)
	case "Provided cluster nodes", "Provided cloud nodes", "Provided remote nodes":
		p.run.remote = true
	case "Command":
		p.run.touches = p.run.begin == 0 && touchCall.MatchString(line)
	default:
		if submission.MatchString(line) {
			p.run.remote = true
			p.group = 0
		}
		if found := progress.FindStringSubmatch(line); found != nil {
			p.run.steps, _ = strconv.Atoi(found[1]) // these are digits
			p.run.firstSteps = cmp.Or(p.run.firstSteps, p.run.steps)
		}
	}
}
