package quantity

import (
	"math"
	"strings"
	"testing"
	"time"
)

func checkRefused[T any](t *testing.T, read func(string) (T, error), cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: want an error with %q, got %v, %v", text, want, got, err)
		}
	}
}

func TestFloat(t *testing.T) {
	for text, want := range map[string]float64{
		" 2.5 ": 2.5, "2,5": 2.5, "−1e3": -1000, "0,125": 0.125, "1.200": 1.2, "1,234.5": 1234.5, "1.234,5": 1234.5,
		"1,234,567": 1234567, "1.234.567,125": 1234567.125, "1,234.567": 1234.567, "1 234": 1234, "1\u202f234,5": 1234.5,
		"12'345'678": 12345678, "1,234,567,890": 1234567890,
	} {
		if got, err := Float(text); got != want || err != nil {
			t.Errorf("%q is %v (%v), want %v", text, got, err, want)
		}
	}
	const plain = "not a plain number"
	checkRefused(t, Float, map[string]string{
		"1,200": "ambiguous", "NaN": plain, "1e999": plain, "": plain, "1,2,3": plain, "1,234,5": plain, "1.234.5": plain,
		"1,234 567": plain, "12 34": plain, "1,234.567.890": plain, "1,234.567,890": plain,
	})
}

func TestWhole(t *testing.T) {
	for text, want := range map[string]int{"2.0": 2, "010": 10, "1e3": 1000, "-3": -3, "2,0": 2, "+4": 4} {
		if got, err := Whole[int](text); got != want || err != nil {
			t.Errorf("%q is %v (%v), want %v", text, got, err, want)
		}
	}
	if got, err := Whole[uint64]("18446744073709551615"); got != math.MaxUint64 || err != nil {
		t.Errorf("the largest seed is %v (%v)", got, err)
	}
	checkRefused(t, Whole[int], map[string]string{
		"2.5": "whole", "1.000": "ambiguous", "1,000": "ambiguous", "18446744073709551615": "whole", "1e30": "whole",
	})
	checkRefused(t, Whole[uint64], map[string]string{"-1": "whole"})
}

func TestSeconds(t *testing.T) {
	for text, want := range map[string]float64{
		"90": 90, "1,5": 1.5, "1.1h": 3960, "1,5 h": 5400, "1h30m": 5400, "1d 2h": 93600, "2 Hours, 5 mins": 7500,
		"1.5µs": 1.5e-6, "1e3 s": 1000, "02:00:00": 7200, "100:00:01.5": 360001.5, "0:00:01,5": 1.5, "1-02:00:00": 93600,
		"1-02:30": 95400, "05:30.250": 330.25, "0 days 00:10:00": 600, "1 day, 2:00:00": 93600, "P0DT1H30M0S": 5400,
		"PT90S": 90, "2\u00a0s 500 ms": 2.5, "1 week": 604800,
	} {
		if got, err := Seconds(text); got != want || err != nil {
			t.Errorf("%q is %v (%v), want %v", text, got, err, want)
		}
	}
	const no = "not a time"
	checkRefused(t, Seconds, map[string]string{
		"10:30": "hours and minutes, or", "1,200 s": "ambiguous", "1-2": no, "1h30": no, "-5s": no, "P": no, "P1M": no,
		"00:61:00": no, "": no, "2 months": no, "1e308 d": no,
	})
}

func TestMoments(t *testing.T) {
	want := time.Date(2023, 11, 14, 22, 13, 20, 5e8, time.UTC)
	for _, text := range []string{
		"1700000000.5", "1700000000500", "1700000000500000", "1700000000500000000", "2023-11-14 22:13:20.5",
		"2023-11-14T22:13:20.500Z", "2023-11-14 23:13:20.5+01:00", "2023/11/14 22:13:20.5 UTC",
	} {
		if got, err := ParseMoment(text); !got.Date.Equal(want) || err != nil {
			t.Errorf("%q is %v (%v)", text, got, err)
		}
	}
	if got, err := ParseMoment("00:10:00"); got != (Moment{Seconds: 600}) || err != nil {
		t.Errorf("ten minutes are %v (%v)", got, err)
	}
	checkRefused(t, ParseMoment, map[string]string{"01/02/2024 09:00": "day and month", "soon": "not a time"})
}

func TestMarks(t *testing.T) {
	for _, c := range []struct {
		separator    rune
		values, want string
	}{
		{';', "0 900 3.600", "3.600"}, {';', "0.5 3.600", ""}, {',', "2,5 1.201", "1.201"}, {',', "900 3.600", "3.600"},
		{',', "900.000 3.600", ""}, {',', "1 1.125", ""}, {'\t', "1 1.125", "1.125"}, {',', "900 3.600 7200", ""},
		{0, "1.200", "1.200"}, {0, "1.125", ""},
	} {
		var m Marks
		for line, text := range strings.Fields(c.values) {
			m.Note(line, "time", text)
		}
		if mark, _ := m.Doubtful(c.separator); mark.Text != c.want {
			t.Errorf("%s with %q: the doubt is about %q, want %q", c.values, c.separator, mark.Text, c.want)
		}
	}
}

func TestDoubt(t *testing.T) {
	for text, want := range map[string]bool{
		"1,5 2,5": true, "1,5, 2,5": true, "1,5; 2": true, "1,000,2,000": true, "0,05,1": true, "86.400": true, "1,5h": true,
		"1, 2, 4": false, "1,2,4": false, "1.5,2 4": false, "55,010,100": false, "3.465": false, "0.5,1.250": false,
	} {
		if got := Doubt(text); (got != "") != want {
			t.Errorf("%q: got the doubt %q", text, got)
		}
	}
}
