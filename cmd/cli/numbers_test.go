package cli

import "testing"

func TestACopiedFigureIsALimitThatHolds(t *testing.T) {
	for v, want := range map[float64]string{
		0: "0", 975: "975", 0.1 + 0.2: "0.3", 353.9412: "353.95", 0.05237501: "0.052376", 99.99999999999999: "100", 99.9991: "100", 1234567.2: "1234568",
		5e-324: "5e-324", 1.25e-310: "1.25e-310",
	} {
		if got := roundedUp(v); got != want {
			t.Errorf("%v is shown as %s, want %s", v, got, want)
		}
	}
}
