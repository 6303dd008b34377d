package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// share is a flag for a number from 0 to 1, which may be written as a percentage.
type share float64

func (s *share) String() string {
	if s == nil || *s == 0 {
		return ""
	}
	return strconv.FormatFloat(float64(*s), 'g', -1, 64)
}

func (s *share) Set(text string) error {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	v, err := quantity.Float(strings.TrimSpace(number))
	if percent {
		v /= 100
	}
	if err != nil || v < 0 || v > 1 {
		return errors.New("expected a number from 0 to 1, such as 0.95, or a percentage, such as 95%")
	}
	*s = share(v)
	return nil
}

// amount is a flag for a number that is not negative.
type amount float64

func (a *amount) String() string {
	if a == nil || math.IsInf(float64(*a), 1) {
		return ""
	}
	return strconv.FormatFloat(float64(*a), 'g', -1, 64)
}

func (a *amount) Set(text string) error {
	v, err := quantity.Float(text)
	if quantity.IsAmbiguous(err) {
		return fmt.Errorf("it %w", err)
	} else if err != nil || v < 0 {
		return errors.New("expected a number that is not negative, such as 0.25")
	}
	*a = amount(v)
	return nil
}

// weightList is a flag that takes weight codes.
type weightList []envs.Goal

func (l *weightList) String() string {
	var codes []string
	for _, w := range *l {
		codes = append(codes, w.Code())
	}
	return strings.Join(codes, ",")
}

func (l *weightList) Set(text string) error {
	codes := setting.Fields(text)
	if len(codes) == 0 {
		codes = []string{text} // refused below, with the list of codes
	}
	*l = nil
	for _, code := range codes {
		w, err := envs.ParseCode(code)
		if err != nil {
			return err
		}
		if !slices.Contains(*l, w) {
			*l = append(*l, w)
		}
	}
	return nil
}
