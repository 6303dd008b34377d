package quantity

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Date is a day, and perhaps a time of day, as a planner wrote it.
type Date struct {
	// Time is in [time.UTC] unless the text had a zone, which Zoned then says. It is then in a fixed one.
	Time  time.Time
	Zoned bool
	// DayOnly says that the text had no time of day, so that Time is when the day begins.
	DayOnly bool
}

// DayOrder says how to read a date such as 03/04/2027.
type DayOrder int

// The orders of day and month.
const (
	UnknownOrder DayOrder = iota
	DayFirst
	MonthFirst
)

var (
	// ErrDayOrder is the error for a date that reads otherwise with its day first than with its month first.
	ErrDayOrder = errors.New("is ambiguous: its day and month could be swapped; write it as 2027-01-31 09:30")
	// ErrNoDate is the error for text that is no date in any spelling.
	ErrNoDate = errors.New("is not a date such as 2027-01-31 09:30")

	weekday   = regexp.MustCompile(`^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? `)
	ordinal   = regexp.MustCompile(`(\d)(st|nd|rd|th)\b`)
	timeOfDay = regexp.MustCompile(
		`(?:t|,? (?:at )?)(\d\d?)(?::([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?(?: ?([ap])\.?m\.?)?| ?([ap])\.?m\.?)` +
			` ?(z|utc|gmt|(?:utc|gmt)?([-+])(\d\d):?(\d\d)?)?$`)
	dateMarks = regexp.MustCompile(`[-/., ]+`)
	// shortHyphenated could also have its year first.
	shortHyphenated = regexp.MustCompile(`^\d\d?-\d\d?-\d\d$`)

	plainDays = []string{
		"2006 1 2", "2006 Jan 2", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06", "Jan 2 06",
	}
	orderedDays = map[DayOrder][]string{DayFirst: {"2 1 2006", "2 1 06"}, MonthFirst: {"1 2 2006", "1 2 06"}}
)

// OrderOf returns the order that a date proves its file to have, as 31/01/2027 does, or else [UnknownOrder].
func OrderOf(text string) DayOrder {
	_, notDayFirst := ParseDate(text, DayFirst)
	_, notMonthFirst := ParseDate(text, MonthFirst)
	switch {
	case notDayFirst == nil && notMonthFirst != nil:
		return DayFirst
	case notDayFirst != nil && notMonthFirst == nil:
		return MonthFirst
	}
	return UnknownOrder
}

// ParseDate reads an ISO date, one with an English month's name, or one whose day and month come in the given order.
// If that is unknown, a date with points has its day first. A time of day and an offset may follow.
func ParseDate(text string, order DayOrder) (Date, error) {
	text = strings.ToLower(strings.Join(strings.Fields(text), " "))
	text = ordinal.ReplaceAllString(weekday.ReplaceAllString(text, ""), "$1")
	clock := timeOfDay.FindStringSubmatch(text)
	if clock == nil {
		begins, err := parseDay(text, order)
		return Date{Time: begins, DayOnly: true}, err
	}
	begins, err := parseDay(strings.TrimSuffix(text, clock[0]), order)
	if err != nil {
		return Date{}, err
	}
	return atTimeOfDay(begins, clock)
}

func parseDay(text string, order DayOrder) (time.Time, error) {
	if shortHyphenated.MatchString(text) {
		return time.Time{}, ErrDayOrder
	}
	words := strings.TrimSpace(dateMarks.ReplaceAllString(text, " "))
	words = strings.Replace(words, "sept ", "sep ", 1)
	if begins, ok := parseAny(plainDays, words); ok {
		return begins, nil
	}
	if order == UnknownOrder && strings.Contains(text, ".") {
		order = DayFirst
	}
	dayFirst, isDayFirst := parseAny(orderedDays[DayFirst], words)
	monthFirst, isMonthFirst := parseAny(orderedDays[MonthFirst], words)
	switch {
	case order == UnknownOrder && isDayFirst && isMonthFirst && !dayFirst.Equal(monthFirst):
		return time.Time{}, ErrDayOrder
	case isDayFirst && order != MonthFirst:
		return dayFirst, nil
	case isMonthFirst && order != DayFirst:
		return monthFirst, nil
	}
	return time.Time{}, ErrNoDate
}

func parseAny(layouts []string, text string) (_ time.Time, ok bool) {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}

// atTimeOfDay takes the groups that timeOfDay matched.
func atTimeOfDay(begins time.Time, clock []string) (Date, error) {
	number := func(group int) int {
		value, _ := strconv.Atoi(clock[group]) // a group that is absent counts as 0
		return value
	}
	hour := number(1)
	if half := cmp.Or(clock[4], clock[5]); half != "" {
		if hour > 12 {
			return Date{}, ErrNoDate
		}
		hour %= 12
		if half == "p" {
			hour += 12
		}
	}
	seconds, _ := strconv.ParseFloat(strings.Replace(clock[3], ",", ".", 1), 64)
	since := time.Duration(hour)*time.Hour + time.Duration(number(2))*time.Minute + time.Duration(seconds*1e9)
	if since > day {
		return Date{}, ErrNoDate
	}
	if clock[6] != "" {
		offset := number(8)*3600 + number(9)*60
		if clock[7] == "-" {
			offset = -offset
		}
		begins = time.Date(begins.Year(), begins.Month(), begins.Day(), 0, 0, 0, 0, time.FixedZone("", offset))
	}
	return Date{Time: begins.Add(since), Zoned: clock[6] != ""}, nil
}
