package replica

import (
	"testing"

	"tributary/operator/batch"
	"tributary/operator/database"
)

func TestContrast(t *testing.T) {
	held := func(batches int64, tables ...database.Digest) *database.Digests {
		return &database.Digests{Vector: batch.Vector{"a": batches}, Tables: tables}
	}
	table, empty := database.Digest{Generation: "g", Rows: 2}, database.Digest{Generation: "g"}
	changed, reshaped := table, table
	changed.Hash++
	reshaped.Shape++
	for name, c := range map[string]struct {
		ours, theirs *database.Digests
		want         Verdict
	}{
		"the same":         {held(1, table), held(1, table), Equal},
		"absent and empty": {held(1), held(1, empty), Equal},
		"absent and full":  {held(1), held(1, table), Different},
		"other values":     {held(1, table), held(1, changed), Different},
		"other batches":    {held(1, table), held(2, changed), Unsettled},
		"other columns":    {held(1, table), held(1, reshaped), Unsettled},
	} {
		if got := contrast(c.ours, c.theirs, "g").Verdict; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
