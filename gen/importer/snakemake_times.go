package importer

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/internal/textfile"
)

const (
	// logSlack is the seconds by which a time in the log may differ from that of the same event in another record.
	logSlack = 3
	// pollSlack is the seconds that Snakemake may take to notice that a submitted job has ended.
	pollSlack = 180
)

// readSideFile returns a small file that a log leads to, or nil if there is none.
func readSideFile(path string) []byte {
	const maxBytes = 16 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := textfile.Read(path, maxBytes) // the log's own figures stand in
	return text
}

// metadata is what Snakemake keeps of the job that last wrote a file. Its times are in UTC.
type metadata struct {
	Rule               string
	Starttime, Endtime float64
}

func readMetadata(state, file string) (record metadata, found bool) {
	const maxName = 254 // a longer one is split into folders
	if state == "" {
		return record, false
	}
	folder := filepath.Join(state, "metadata")
	name := base64.URLEncoding.EncodeToString([]byte(file))
	for len(name) > maxName {
		folder = filepath.Join(folder, "@"+name[:maxName])
		name = name[maxName:]
	}
	err := json.Unmarshal(readSideFile(filepath.Join(folder, name)), &record)
	return record, err == nil
}

// measure improves on the log's times with the job's metadata and its benchmark, if those are of the same run.
func (j *job) measure(state, workdir string) {
	j.queued = j.submitted()
	if j.redone {
		return
	}
	for _, file := range j.outputs() {
		if record, found := readMetadata(state, file.name); found && j.refine(record) {
			break
		}
	}
	for _, file := range fileList(j.logged.benchmark) {
		if !filepath.IsAbs(file.name) {
			file.name = filepath.Join(workdir, file.name)
		}
		if b := parseBenchmark(readSideFile(file.name)); b.seconds <= j.finish-j.start+logSlack {
			j.benchmark = b
		}
	}
}

// refine takes a record's times if both agree with the log's. The log's clock is local, so they may differ by a time
// zone, and by an hour more at one end if the clocks changed. A submitted job may have begun long after its submission.
func (j *job) refine(record metadata) bool {
	const zoneStep, widestZone, hour = 15 * 60, 14 * 3600, 3600
	zoneAt := func(logged, recorded float64) float64 { return zoneStep * math.Round((logged-recorded)/zoneStep) }
	zone := zoneAt(j.finish, record.Endtime)
	if math.Abs(zone) > widestZone || record.Starttime >= record.Endtime || record.Rule != "" && record.Rule != j.rule {
		return false
	}
	lag := j.finish - (record.Endtime + zone)
	if early := zoneAt(j.start, record.Starttime); !j.queued && math.Abs(early-zone) == hour {
		zone = early
	}
	wait := record.Starttime + zone - j.start
	agrees := lag <= logSlack && wait <= logSlack
	if j.queued {
		agrees = lag <= pollSlack
	}
	if !agrees || min(lag, wait) < -logSlack {
		return false
	}
	j.start = record.Starttime + zone
	j.finish = record.Endtime + zone
	j.precise = true
	j.queued = j.queued && wait <= logSlack // Snakemake 7 notes the start again on the node
	return true
}

// benchmark is what a job's benchmark file holds, over all its repeats. A figure is 0 if it is not there.
type benchmark struct {
	seconds, cpuSeconds float64
	peak                float64 // in GB
}

// parseBenchmark reads a table, or JSON with an object on each line.
func parseBenchmark(text []byte) (b benchmark) {
	var header []string
	for line := range bytes.Lines(text) {
		var object map[string]json.RawMessage
		isObject := json.Unmarshal(line, &object) == nil
		cells := strings.Split(strings.TrimSpace(string(line)), "\t")
		if slices.Contains(cells, "h:m:s") {
			header = cells
			continue
		}
		number := func(name string) float64 {
			cell := strings.Trim(string(object[name]), `"`)
			if at := slices.Index(header, name); !isObject && at >= 0 && at < len(cells) {
				cell = cells[at]
			}
			if value, err := strconv.ParseFloat(cell, 64); err == nil && value > 0 && !math.IsInf(value, 0) {
				return value
			}
			return 0 // Snakemake writes NA or - for what it could not measure
		}
		b.seconds += number("s")
		b.cpuSeconds += number("cpu_time")
		b.peak = max(b.peak, number("max_rss")*mebibyte)
	}
	return b
}
