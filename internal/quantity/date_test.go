package quantity

import (
	"errors"
	"testing"
	"time"
)

func TestDatesAsPlannersWriteThem(t *testing.T) {
	want := time.Date(2027, time.March, 4, 17, 0, 0, 0, time.UTC)
	for _, text := range []string{
		"2027-03-04 17:00", "2027-03-04T17:00:00", "2027/3/4 17:00:00.000", "2027-03-04T18:00:00+01:00",
		"2027-03-04 11:30 -0530", "2027-03-04T17:00Z", "2027-03-04 17:00:00 UTC", "4.3.2027 17:00", "04.03.27, 17:00",
		"4 Mar 2027 17:00", "04-MAR-27 17:00", "March 4, 2027 5:00 PM", "Thu, 4th March 2027 at 5pm",
		"Thursday Mar 4 2027 5 p.m.",
	} {
		if got, err := ParseDate(text, UnknownOrder); err != nil || !got.Time.Equal(want) || got.DayOnly {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for text, order := range map[string]DayOrder{"04/03/2027 17:00": DayFirst, "3/4/27 5:00 PM": MonthFirst} {
		if got, err := ParseDate(text, order); err != nil || !got.Time.Equal(want) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]error{
		"04/03/2027": ErrDayOrder, "27-03-04": ErrDayOrder, "03/03/2027": nil, "2027-02-30": ErrNoDate,
		"2027-03-04 25:00": ErrNoDate, "2027-03-04 24:00": nil, "4 March": ErrNoDate, "2027-03-04 17:00 CET": ErrNoDate,
	} {
		if _, err := ParseDate(text, UnknownOrder); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", text, err, want)
		}
	}
	for text, want := range map[string]DayOrder{
		"13/03/2027": DayFirst, "3/13/2027 9:00": MonthFirst, "3/4/2027": UnknownOrder, "2027-03-13": UnknownOrder,
	} {
		if got := OrderOf(text); got != want {
			t.Errorf("%s: the order is %v, want %v", text, got, want)
		}
	}
}
