package table

import (
	"errors"
	"math"
	"regexp"
	"strconv"
)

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
