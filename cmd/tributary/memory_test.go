package main

import "testing"

func TestGarbageGathersToTheFloorOrTheLiveHeap(t *testing.T) {
	for live, want := range map[uint64]int{0: 1600, 4 << 20: 1600, 32 << 20: 200, 64 << 20: 100, 8 << 30: 100} {
		if got := growthPercent(live); got != want {
			t.Errorf("with %d bytes live GOGC is %d, want %d", live, got, want)
		}
	}
}
