package batch_test

import (
	"testing"
	"time"

	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/operator/batch"
	"tributary/operator/store"
)

func TestStampsRiseWhenTheClockFalls(t *testing.T) {
	first := batch.Stamp(0).Next(time.UnixMicro(100))
	if second := first.Next(time.UnixMicro(5)); first != 100 || second != 101 {
		t.Fatalf("got %d and then %d", first, second)
	}
}

func TestOurRowsEndWhereOthersBegin(t *testing.T) {
	if last := batch.RowID(batch.MaxSlots-1, batch.MaxRows-1); last != store.ForeignRows-1 {
		t.Fatalf("the last identity is %d", last)
	}
}

func TestFingerprintsTellRowsApart(t *testing.T) {
	str, seen := types.NewStr, map[types.Value]bool{}
	for _, row := range []rows.Row{{}, {types.Null}, {str("")}, {str("a"), str("b")}, {str("ab"), str("")}, {str("b"), str("a")}} {
		if seen[batch.Fingerprint(row)] {
			t.Errorf("%v has another row's fingerprint", row)
		}
		seen[batch.Fingerprint(row)] = true
	}
}
