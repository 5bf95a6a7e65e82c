package catalog

import (
	"slices"
	"strconv"
	"testing"
)

func TestOIDsNeverCollide(t *testing.T) {
	const count = 100
	crowded := oidRange{1000, 1000 + count}
	settled := func(backwards bool) []oid {
		ids := make([]oid, count)
		var c claims
		for i := range ids {
			c.add(&ids[i], strconv.Itoa(i))
		}
		if backwards {
			slices.Reverse(c)
		}
		c.settle(crowded)
		return ids
	}
	ids := settled(false)
	if other := settled(true); !slices.Equal(ids, other) {
		t.Errorf("the OIDs depend on the order of asking:\n%v\n%v", ids, other)
	}
	for i, id := range slices.Sorted(slices.Values(ids)) {
		if id != crowded.first+oid(i) {
			t.Fatalf("%d objects did not get the %d OIDs from %d: %v", count, count, crowded.first, ids)
		}
	}
}
