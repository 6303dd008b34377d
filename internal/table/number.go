package table

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var (
	// thousandsOrDecimal matches a number that reads as 1234 in one country and 1.234 in another.
	thousandsOrDecimal = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
	decimalComma       = regexp.MustCompile(`^[-+]?\d*,\d+([eE][-+]?\d+)?$`)
)

// ParseFloat returns a finite number. A decimal comma is understood unless it could be a thousands separator.
// An error's text is a predicate, to follow the quoted value.
func ParseFloat(text string) (float64, error) {
	text = strings.ReplaceAll(text, "−", "-")
	if strings.Contains(text, ",") {
		if thousandsOrDecimal.MatchString(text) {
			return 0, errors.New("is ambiguous: write it with a decimal point and no thousands separator")
		}
		if decimalComma.MatchString(text) {
			text = strings.Replace(text, ",", ".", 1)
		}
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, errors.New("is not a plain number such as 1234.5")
	}
	return v, nil
}

// NumberPattern compiles a user's pattern for a number in a program's output. ^ and $ match at each line's ends.
func NumberPattern(text string) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile("(?m)" + text)
	if err == nil && pattern.NumSubexp() != 1 {
		return nil, errors.New(`the pattern needs exactly one group, around the number, as in 'time: (\S+)'; write any other as (?: )`)
	}
	return pattern, err
}

// Figure formats a result with two decimals, or four if it is small.
func Figure(v float64) string {
	if math.Abs(v) < 10 {
		return strconv.FormatFloat(v, 'f', 4, 64)
	}
	return strconv.FormatFloat(v, 'f', 2, 64)
}
