package quantity

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"strings"
	"time"
)

const day = 24 * time.Hour

var timeUnits = map[string]time.Duration{
	"ns": time.Nanosecond, "us": time.Microsecond, "µs": time.Microsecond, "μs": time.Microsecond,
	"ms": time.Millisecond, "millisecond": time.Millisecond, "milliseconds": time.Millisecond,
	"s": time.Second, "sec": time.Second, "secs": time.Second, "second": time.Second, "seconds": time.Second,
	"m": time.Minute, "min": time.Minute, "mins": time.Minute, "minute": time.Minute, "minutes": time.Minute,
	"h": time.Hour, "hr": time.Hour, "hrs": time.Hour, "hour": time.Hour, "hours": time.Hour,
	"d": day, "day": day, "days": day, "w": 7 * day, "week": 7 * day, "weeks": 7 * day,
}

// Each of these notations has groups for days, hours, minutes and seconds.
var notations = []*regexp.Regexp{
	// 02:00:00, Slurm's 1-02:00:00, Python's "1 day, 2:00:00" and pandas' "1 days 02:00:00"
	regexp.MustCompile(`^(?:(\d+)(?:-|\s*d(?:ays?)?,?\s*))?(\d+):([0-5]?\d):([0-5]?\d(?:\.\d+)?)$`),
	regexp.MustCompile(`^(\d+)-(\d+):([0-5]?\d)()$`),                                  // Slurm's 1-02:30
	regexp.MustCompile(`^()()(\d+):([0-5]\d\.\d+)$`),                                  // 05:30.250, as sacct prints it
	regexp.MustCompile(`^p(?:(\d+)d)?(?:t(?:(\d+)h)?(?:(\d+)m)?(?:(\d*\.?\d+)s)?)?$`), // ISO 8601
}

var (
	term        = regexp.MustCompile(`^(\d[\d.,'’ ]*(?:e[-+]?\d+)?|\.\d+)\s*(\pL+),?\s*`)
	twoParts    = regexp.MustCompile(`^\d+:[0-5]\d$`)
	errTwoParts = errors.New("is ambiguous: it could be hours and minutes, or minutes and seconds; write it as 01:30:00")
	errNoTime   = errors.New("is not a time such as 90, 90s, 1h30m, 1d 2h, 01:30:00 or 1-02:00:00")
)

// Seconds reads a length of time: a number of seconds, numbers with units, or a clock's notation.
// Only a bare number can be negative.
func Seconds(text string) (float64, error) {
	if v, err := Float(text); err == nil || IsAmbiguous(err) {
		return v, err
	}
	text = strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(text), " ")), "+")
	if twoParts.MatchString(text) {
		return 0, errTwoParts
	}
	if strings.Contains(text, ":") { // a comma in a clock's seconds can only be a decimal one
		text = clockComma.ReplaceAllString(text, "$1.$2")
	}
	for _, notation := range notations {
		if parts := notation.FindStringSubmatch(text); strings.ContainsAny(text, "0123456789") && parts != nil {
			for i, unit := range []string{"d", "h", "m", "s"} {
				parts[1+i] = cmp.Or(parts[1+i], "0") + unit
			}
			return sumTerms(strings.Join(parts[1:], ""))
		}
	}
	return sumTerms(text)
}

var clockComma = regexp.MustCompile(`(\d),(\d+)$`)

// sumTerms adds up text such as "1d 2.5h" in whole nanoseconds, so that 1.1h is exactly 3960 s.
func sumTerms(text string) (float64, error) {
	nanoseconds := 0.0
	for first := true; first || text != ""; first = false {
		parts := term.FindStringSubmatch(text)
		if parts == nil || timeUnits[parts[2]] == 0 {
			return 0, errNoTime
		}
		v, err := Float(parts[1])
		if err != nil {
			return 0, err
		}
		nanoseconds += math.Round(v * float64(timeUnits[parts[2]]))
		text = text[len(parts[0]):]
	}
	if math.IsInf(nanoseconds, 0) {
		return 0, errNoTime
	}
	return nanoseconds / 1e9, nil
}

// Moment is when something happened.
type Moment struct {
	// Date is when it was by the calendar. If that is zero, Seconds count from an unnamed start.
	Date    time.Time
	Seconds float64
}

var (
	dateLayouts = []string{
		"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z0700", "2006-01-02 15:04:05Z07", "2006-01-02 15:04:05",
		"2006-01-02 15:04", "2006-01-02",
	}
	localDate    = regexp.MustCompile(`^\d{1,2}[./-]\d{1,2}[./-]\d{2,4}\b`)
	errLocalDate = errors.New("is a date whose day and month could be swapped; write it as 2024-01-31 09:30:00")
)

// ParseMoment reads an ISO date, which is in UTC unless it has an offset; a Unix time from 1985 to 2128, in seconds
// or in milli-, micro- or nanoseconds; or else what [Seconds] reads.
func ParseMoment(text string) (Moment, error) {
	seconds, err := Seconds(text)
	if err == nil {
		for _, perSecond := range []float64{1, 1e3, 1e6, 1e9} {
			if unix := seconds / perSecond; unix >= 5e8 && unix < 5e9 {
				// A float holds such a time to about a quarter of a microsecond.
				return Moment{Date: time.UnixMicro(int64(math.Round(seconds * (1e6 / perSecond)))).UTC()}, nil
			}
		}
		return Moment{Seconds: seconds}, nil
	}
	iso := strings.NewReplacer("T", " ", "/", "-", " UTC", "", " +", "+").Replace(strings.TrimSpace(text))
	for _, layout := range dateLayouts {
		if date, err := time.Parse(layout, iso); err == nil {
			return Moment{Date: date}, nil
		}
	}
	if localDate.MatchString(text) {
		err = errLocalDate
	}
	return Moment{}, err
}
