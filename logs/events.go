package logs

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
)

// Field numbers of TensorBoard's Event, Summary, Summary.Value and SessionLog messages.
const (
	eventWallTime, eventStep, eventFileVersion, eventSummary, eventSessionLog = 1, 2, 3, 5, 7
	summaryValue                                                              = 1
	valueTag, valueSimple                                                     = 1, 2
	sessionStatus, statusStart                                                = 1, 1
)

const eventsPrefix = "events.out.tfevents."

// rewriteEvents replaces a weight's TensorBoard file with one that holds its history, and returns the path. The
// file has a new name and begins with a restart, so that a TensorBoard that is running drops what it had read.
func rewriteEvents(f Folder, h *History) (string, error) {
	now := time.Now()
	objectives := f.Objectives()
	at := now
	for _, u := range h.Updates {
		at = at.Add(-seconds(u.Seconds))
	}
	data := event(nil, at, 0, eventFileVersion, []byte("brain.Event:2"))
	// TensorBoard takes a file's first start for the run's own, and only a later one for a restart.
	start := protowire.AppendVarint(protowire.AppendTag(nil, sessionStatus, protowire.VarintType), statusStart)
	data = event(data, at, 0, eventSessionLog, start)
	validations := h.Validations
	validatedBy := func(update int) {
		for ; len(validations) > 0 && validations[0].Update <= update; validations = validations[1:] {
			data = scalars(data, at, "validation", named(validations[0].cells(), objectives))
		}
	}
	for _, u := range h.Updates {
		validatedBy(u.Update - 1)
		at = at.Add(seconds(u.Seconds))
		data = scalars(data, at, "train", named(u.cells(), objectives))
	}
	validatedBy(math.MaxInt)

	dir := filepath.Join(string(f), "tensorboard", Stem(h.Code))
	old, _ := os.ReadDir(dir)
	for _, entry := range old {
		if strings.Contains(entry.Name(), eventsPrefix) {
			if err := robustio.RemoveAll(filepath.Join(dir, entry.Name())); err != nil {
				return "", err
			}
		}
	}
	path := filepath.Join(dir, fmt.Sprintf("%s%d.ppotrain.%09d", eventsPrefix, now.Unix(), now.Nanosecond()))
	return path, atomicfile.WriteBytes(path, data)
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// scalars appends an event with a row's numbers. The row's first cell is the update.
func scalars(data []byte, at time.Time, group string, cells []cell) []byte {
	var summary []byte
	for _, c := range cells {
		if c.number != nil {
			value := appendField(nil, valueTag, []byte(group+"/"+c.name))
			bits := math.Float32bits(float32(*c.number))
			value = protowire.AppendFixed32(protowire.AppendTag(value, valueSimple, protowire.Fixed32Type), bits)
			summary = appendField(summary, summaryValue, value)
		}
	}
	return event(data, at, *cells[0].whole, eventSummary, summary)
}

func appendField(message []byte, field protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, field, protowire.BytesType), content)
}

// event appends one record: the length, the Event message, and a checksum after each.
func event(data []byte, at time.Time, step int, field protowire.Number, content []byte) []byte {
	wallTime := math.Float64bits(float64(at.UnixMicro()) / 1e6)
	message := protowire.AppendFixed64(protowire.AppendTag(nil, eventWallTime, protowire.Fixed64Type), wallTime)
	message = protowire.AppendVarint(protowire.AppendTag(message, eventStep, protowire.VarintType), uint64(step))
	message = appendField(message, field, content)
	for _, part := range [][]byte{binary.LittleEndian.AppendUint64(nil, uint64(len(message))), message} {
		crc := crc32.Checksum(part, crc32.MakeTable(crc32.Castagnoli))
		data = binary.LittleEndian.AppendUint32(append(data, part...), (crc>>15|crc<<17)+0xa282ead8)
	}
	return data
}
