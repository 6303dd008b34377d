package setting

import (
	"errors"
	"math"
	"os"
	"strconv"
	"strings"
	"time"
)

var shortUnits = strings.NewReplacer(" ", "", "\u00a0", "", "minutes", "m", "minute", "m", "min", "m",
	"hours", "h", "hour", "h", "seconds", "s", "second", "s", "sec", "s")

// ParseSeconds reads a time that is not negative, in seconds or with units.
func ParseSeconds(text string) (float64, error) {
	if d, err := time.ParseDuration(shortUnits.Replace(strings.ToLower(text))); err == nil && d >= 0 {
		return d.Seconds(), nil
	}
	if v, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil && v >= 0 && v <= math.MaxFloat64 {
		return v, nil
	}
	return 0, errors.New("expected seconds, or a time such as 90s, 20m or 1h30m")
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
		if path = strings.TrimSpace(path); path != "" {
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
