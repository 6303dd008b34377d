package parallel

import (
	"context"
	"errors"
	"testing"
)

func TestEachVisitsEveryIndexOnce(t *testing.T) {
	visits := make([]int, 100)
	err := Each(t.Context(), 3, len(visits), func(_ context.Context, _, i int) error {
		visits[i]++
		return nil
	})
	for i, n := range visits {
		if err != nil || n != 1 {
			t.Fatalf("index %d was visited %d times, error %v", i, n, err)
		}
	}
}

func TestFailureCancelsSlowWorkAndIsTheOneReported(t *testing.T) {
	failure := errors.New("failure")
	err := Each(t.Context(), 2, 2, func(ctx context.Context, _, i int) error {
		if i == 1 {
			return failure
		}
		<-ctx.Done()
		return ctx.Err()
	})
	if !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
}
