package importer

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// job is a job of Snakemake.
type job struct {
	run            *snakemakeRun // nil if only the DAG has the job
	id, rule       string
	line, lastLine int // of its beginning and its end in the log
	logged         jobFields

	local      bool // it is never submitted
	checkpoint bool
	hidden     bool // its rule has a message, so the log gives only that, its id, its times and its reason
	message    string
	group      int    // the line at which the group job that it is part of began, or 0
	after      string // the key of the checkpoint whose end added it to the run, or ""
	displaced  *job   // which had its id and never finished, as an attempt that failed
	redone     bool   // a later run did it again, and replaced its metadata and its benchmark

	start, finish float64 // in seconds on the log's clock
	precise       bool    // those are from the metadata, and not the log's whole seconds
	queued        bool    // they may include a wait in a cluster's queue
	benchmark     benchmark
	cores, memory float64

	wildcards map[string]string
	parents   []*job
	drawn     bool // it is a node of the DAG
	like      *job // the job whose figures it has, if it has not run
}

// jobFields are the lines that a log has for a job.
type jobFields struct {
	input, output, log, benchmark, reason, wildcards, threads, resources string
}

// field returns where the value of a line belongs, or nil.
func (j *job) field(key string) *string {
	switch key {
	case "jobid":
		return &j.id
	case "input":
		return &j.logged.input
	case "output":
		return &j.logged.output
	case "log":
		return &j.logged.log
	case "benchmark":
		return &j.logged.benchmark
	case "reason", "Reason":
		return &j.logged.reason
	case "wildcards":
		return &j.logged.wildcards
	case "threads":
		return &j.logged.threads
	case "resources":
		return &j.logged.resources
	}
	return nil
}

// key is the same for a job in every run, as its id is not.
func (j *job) key() string {
	if j.hidden {
		return j.id + "\n" + j.message
	}
	return j.rule + "\n" + j.logged.wildcards
}

func (j *job) submitted() bool { return j.run != nil && j.run.remote && !j.local }

func (j *job) inputs() []jobFile { return fileList(j.logged.input) }

func (j *job) outputs() []jobFile {
	if j.hidden {
		return j.reasonFiles("Missing output files: ")
	}
	return fileList(j.logged.output)
}

// products are all the files that another job may name as its input.
func (j *job) products() []jobFile {
	return slices.Concat(j.outputs(), fileList(j.logged.log), fileList(j.logged.benchmark))
}

// reasonFiles returns the files that one of the reasons for running the job lists.
func (j *job) reasonFiles(heading string) []jobFile {
	_, list, _ := strings.Cut(j.logged.reason, heading)
	list, _, _ = strings.Cut(list, "; ")
	return fileList(list)
}

// jobFile is a file that a job reads or writes.
type jobFile struct {
	name   string
	stream bool // a pipe or a service, whose two ends run together
}

func (f jobFile) path() string { return path.Clean(f.name) }

// fileRemark is what Snakemake adds to a file's name, as in "a.bam (access: random, retrieve from storage)".
var fileRemark = func() *regexp.Regexp {
	const phrase = `(?:pipe|service|nodelocal|update|before update|dynamic|cached|queue|access: [\w.-]+|` +
		`(?:in|retrieve from|send to) storage|only provide storage uri)`
	return regexp.MustCompile(`^ \((` + phrase + `)(?:, ` + phrase + `)*\)(?:, |$)`)
}()

// fileList reads names with commas between them. It leaves out an input that is read as it was before the run.
func fileList(text string) (files []jobFile) {
	for text != "" {
		name, rest, _ := strings.Cut(text, ", ")
		remark := ""
		if at := strings.LastIndex(name, " ("); at >= 0 {
			if found := fileRemark.FindStringSubmatch(text[at:]); found != nil {
				name = name[:at]
				remark = found[1]
				rest = text[at+len(found[0]):]
			}
		}
		if name != "<TBD>" && remark != "before update" {
			files = append(files, jobFile{name: name, stream: remark == "pipe" || remark == "service"})
		}
		text = rest
	}
	return files
}

var namedValue = regexp.MustCompile(`(?:^|, )(\w+)=`)

// namedValues reads text such as "sample=a, b, lane=1".
func namedValues(text string) map[string]string {
	values := map[string]string{}
	end := len(text)
	for _, at := range slices.Backward(namedValue.FindAllStringSubmatchIndex(text, -1)) {
		values[text[at[2]:at[3]]] = text[at[1]:end]
		end = at[0]
	}
	return values
}
