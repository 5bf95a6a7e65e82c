package mqtt

import "testing"

func TestArrivalsRiseUnlessTheClockIsSetBack(t *testing.T) {
	const now = 1786482300_000000
	for previous, want := range map[int64]int64{0: now, now - 1: now, now: now + 1, now + 5: now + 6, now + 60e6: now} {
		if got := arrival(now, previous); got != want {
			t.Errorf("after %d, a message at %d arrives at %d, want %d", previous, int64(now), got, want)
		}
	}
}
