package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/internal/table"
)

func figure(v float64) string { return table.Figure(v) }

// decimals formats a number without the sign that a rounded-off negative would keep.
func decimals(v float64, places int) string {
	if math.Abs(v) < 0.5*math.Pow10(-places) {
		v = 0
	}
	return strconv.FormatFloat(v, 'f', places, 64)
}

// tiny is the size below which zeros would fill the line.
const tiny = 1e-15

// significant formats a number with five significant digits, or all those before the point, and no exponent
// unless it is tiny.
func significant(v float64) string {
	if v == 0 {
		return "0"
	}
	if math.Abs(v) < tiny {
		return strconv.FormatFloat(v, 'g', 5, 64)
	}
	text := strconv.FormatFloat(v, 'f', significantPlaces(v), 64)
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

func significantPlaces(v float64) int { return max(4-int(math.Floor(math.Log10(math.Abs(v)))), 0) }

// roundedUp is significant for a figure that may be copied as a limit, which it must then meet.
func roundedUp(v float64) string {
	const noise = 1e-10
	if v <= 0 {
		return significant(v)
	}
	if v < tiny { // its scale could overflow
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
	scale := math.Pow10(significantPlaces(v))
	return significant(math.Ceil(v*scale-min(noise*v*scale, 0.5)) / scale)
}

// roundedDown is significant for a lower bound, which it never passes but for the noise of a sum.
func roundedDown(v float64) string {
	const noise = 1e-10
	if v < tiny || math.IsInf(v, 1) {
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
	scale := math.Pow10(significantPlaces(v))
	return significant(math.Floor(v*scale+min(noise*v*scale, 0.5)) / scale)
}

// digits rounds to some significant digits, but keeps those of a whole number that is short enough to read.
func digits(v float64, count int) string {
	if size := math.Abs(v); size >= math.Pow10(count-1) && size < 1e9 {
		return decimals(v, 0)
	}
	return fmt.Sprintf("%.*g", count, v)
}

// exact formats a result as the simulator gave it.
func exact(v float64) string { return strconv.FormatFloat(v, 'g', 12, 64) }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

func duration(seconds float64) string {
	return setting.Seconds(seconds).Duration().Round(100 * time.Millisecond).String()
}

// unlessZero returns a figure's text, or nothing for zero, which stands for one that is unknown.
func unlessZero(v float64, text string) string {
	if v == 0 {
		return ""
	}
	return text
}

// wholeDuration rounds up to the second, but for the noise of a sum.
func wholeDuration(seconds float64) string { return duration(math.Ceil(seconds - 1e-6)) }

// readsAsDuration reports whether a time is easier to read in hours and minutes than in seconds.
func readsAsDuration(seconds float64) bool { return seconds >= 120 && seconds <= 1e9 }

// inSeconds writes a time as the tables do and, if it is long, as people do.
func inSeconds(seconds float64) string {
	if !readsAsDuration(seconds) {
		return roundedUp(seconds) + " s"
	}
	return fmt.Sprintf("%s s (%s)", roundedUp(seconds), wholeDuration(seconds))
}

// leastSeconds is inSeconds for a lower bound.
func leastSeconds(seconds float64) string {
	if !readsAsDuration(seconds) {
		return roundedDown(seconds) + " s"
	}
	return fmt.Sprintf("%s s (%s)", roundedDown(seconds), duration(math.Floor(seconds+1e-6)))
}

func percent(share float64) string { return significant(100*share) + "%" }

func wholeSeconds(seconds float64) string {
	if !readsAsDuration(seconds) {
		return roundedUp(seconds) + " s"
	}
	return wholeDuration(seconds)
}

// hoursAndMinutes writes some seconds as in 1h30m. It rounds up to the second, so that the text works as a limit.
func hoursAndMinutes(seconds float64) string {
	if seconds == 0 {
		return "0"
	}
	if seconds < 60 || seconds > 1e9 {
		return roundedUp(seconds) + "s"
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(wholeDuration(seconds))
}
