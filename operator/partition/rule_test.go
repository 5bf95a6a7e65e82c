package partition_test

import (
	"testing"
	"time"

	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/operator/partition"
)

func TestAKeyGivesARuleThatHasIt(t *testing.T) {
	at := types.NewInt(time.Date(2026, 8, 30, 17, 0, 0, 0, time.UTC).UnixMicro())
	for _, unit := range []schema.Unit{schema.Hour, schema.Day, schema.Week, schema.Month, schema.Year} {
		for _, count := range []int{1, 5, 10000} {
			want, _ := partition.Of(schema.Partitioning{Unit: unit, Count: count}, types.Timestamp, at)
			rule := partition.Key{Column: "ts", Range: want}.Rule()
			if got, _ := partition.Of(*rule, types.Timestamp, at); got != want || rule.Column != "ts" || partition.Check(*rule) != nil {
				t.Errorf("%d %s gave the rule %v, with the range %v for %v", count, unit, rule, got, want)
			}
		}
	}
	if rule := (partition.Key{}).Rule(); rule != nil {
		t.Errorf("a base table has the rule %v", rule)
	}
}
