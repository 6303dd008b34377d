package setting

import (
	"errors"
	"math"
	"os"
	"strings"
	"time"

	"github.com/ppotrain/ppotrain/internal/quantity"
)

// ParseSeconds reads a time that is not negative, as [quantity.Seconds] does.
func ParseSeconds(text string) (float64, error) {
	v, err := quantity.Seconds(text)
	if v < 0 {
		v = 0
		err = errors.New("is negative")
	}
	return v, expected(err, "seconds, or a time such as 90s, 20m, 1h30m or 01:30:00")
}

// ParseLimit reads the time after which an outside program is stopped.
func ParseLimit(text string) (time.Duration, error) {
	const shortest, longest = 0.001, 30 * 86_400
	seconds, err := ParseSeconds(text)
	if err == nil && (seconds < shortest || seconds > longest) {
		err = errors.New("it must be from a millisecond to 30 days")
	}
	return Seconds(seconds).Duration(), err
}

// ParseTruth reads the words that people write for true and false.
func ParseTruth(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, errors.New("expected true or false")
}

// Paths splits a list at its commas, unless the whole of it names a file.
func Paths(text string) (paths []string) {
	if _, err := os.Stat(text); err == nil {
		return []string{text}
	}
	for path := range strings.SplitSeq(text, ",") {
		path = strings.TrimSpace(path)
		if path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// Seconds is a flag for a time, as [ParseSeconds] reads it.
type Seconds float64

// Duration converts a time of up to a few hundred years.
func (s Seconds) Duration() time.Duration {
	return time.Duration(min(float64(s), 9e9) * float64(time.Second))
}

func (s *Seconds) String() string {
	if s == nil || math.IsInf(float64(*s), 1) {
		return ""
	}
	return s.Duration().String()
}

// Set implements [flag.Value].
func (s *Seconds) Set(text string) error {
	v, err := ParseSeconds(text)
	*s = Seconds(v)
	return err
}

// HashPrefix begins the stored text of a setting that is a file, which counts by its content.
const HashPrefix = "sha256:"
