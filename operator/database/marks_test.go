package database

import (
	"math/rand/v2"
	"testing"
)

func TestMarksOutliveTheirPlaceInMemory(t *testing.T) {
	m, want, random := newMarks(t.TempDir()), map[int64]bool{}, rand.New(rand.NewPCG(1, 2))
	defer m.close()
	m.most = 3
	for range 5000 {
		id := random.Int64N(20)<<38 + random.Int64N(200)
		if m.has(id) != want[id] {
			t.Fatalf("%d is marked: %v", id, !want[id])
		}
		if random.IntN(2) == 0 {
			m.add(id)
			want[id] = true
		}
	}
	if m.err != nil || len(m.held) > m.most {
		t.Fatalf("%d pages are held, with the error %v", len(m.held), m.err)
	}
}
