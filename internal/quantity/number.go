// Package quantity is the one reader of the numbers and times that people type and spreadsheets save, for files and
// flags alike. Text that has two readings is an error; [Marks] and [Doubt] find text that only may have another.
//
// An error's text is a predicate, to follow the quoted value.
package quantity

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var (
	// thousandsComma matches a number that reads as 1234 in one country and 1.234 in another.
	thousandsComma = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
	decimalComma   = regexp.MustCompile(`^[-+]?\d*,\d+([eE][-+]?\d+)?$`)
	// grouped matches the whole part, its thousands mark and any fraction of a number such as 1,234.5 or 1 234.
	grouped = regexp.MustCompile(`^([-+]?[1-9]\d{0,2}([,.'’ \x{a0}\x{2009}\x{202f}])\d{3}(?:\D\d{3})*?)([.,]\d+)?$`)

	errAmbiguous = errors.New("is ambiguous: write it with a decimal point and no thousands separator")
	errNoNumber  = errors.New("is not a plain number such as 1234.5")
	// ErrNotWhole is the error for a count that is no whole number, or is out of range.
	ErrNotWhole = errors.New("is not a whole number")
)

// Float returns a finite number. A decimal comma and thousands marks are understood where they leave one reading.
func Float(text string) (float64, error) {
	text = strings.ReplaceAll(strings.TrimSpace(text), "−", "-")
	v, err := strconv.ParseFloat(text, 64)
	switch {
	case err == nil:
	case thousandsComma.MatchString(text):
		return 0, errAmbiguous
	case decimalComma.MatchString(text):
		v, err = strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	default:
		v, err = strconv.ParseFloat(ungrouped(text), 64)
	}
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, errNoNumber
	}
	return v, nil
}

// ungrouped removes a number's thousands marks, and returns other text as it is.
func ungrouped(text string) string {
	parts := grouped.FindStringSubmatch(text)
	if parts == nil {
		return text
	}
	whole, mark, fraction := parts[1], parts[2], parts[3]
	if len(fraction) == 4 && strings.HasPrefix(fraction, mark) { // the last group of 1,234,567
		whole += fraction
		fraction = ""
	}
	whole = strings.ReplaceAll(whole, mark, "")
	if strings.HasPrefix(fraction, mark) || strings.Contains(whole, ".") {
		return text
	}
	return whole + strings.Replace(fraction, ",", ".", 1)
}

// Whole returns a count, which may be written as 2.0 or 1e3. It is always decimal, so 010 is ten.
func Whole[T int | int64 | uint64](text string) (T, error) {
	text = strings.TrimSpace(text)
	if v, err := strconv.ParseUint(text, 10, 64); err == nil && T(v) >= 0 && uint64(T(v)) == v {
		return T(v), nil
	}
	if thousandsPoint.MatchString(text) {
		return 0, errAmbiguous
	}
	v, err := Float(text)
	switch {
	case errors.Is(err, errAmbiguous):
		return 0, err
	case err != nil || !IsWhole(v) || float64(T(int64(v))) != v:
		return 0, ErrNotWhole
	}
	return T(int64(v)), nil
}

// IsWhole reports whether v is a whole number that is small enough to be exact.
func IsWhole(v float64) bool { return v == math.Trunc(v) && math.Abs(v) <= 1<<53 }

// IsAmbiguous reports whether an error is about text that has two readings.
func IsAmbiguous(err error) bool { return errors.Is(err, errAmbiguous) || errors.Is(err, errTwoParts) }

// Label returns a name without the fraction that a column of floats gives to whole numbers, so 7.0 becomes 7.
func Label(text string) string {
	whole, fraction, _ := strings.Cut(strings.Replace(text, ",", ".", 1), ".")
	if fraction == "0" && isDigits(whole) {
		return whole
	}
	return text
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
