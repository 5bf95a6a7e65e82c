package partition_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/operator/partition"
)

// keysOf reads partitions written as 08-11 for a day and 08 for a month, of 2026.
func keysOf(t *testing.T, list string) (keys []partition.Key) {
	for _, name := range strings.Fields(list) {
		rule := schema.Partitioning{Column: "ts", Count: 1, Unit: schema.Day}
		if len(name) == 2 {
			rule.Unit, name = schema.Month, name+"-01"
		}
		at, err := time.Parse(time.DateOnly, "2026-"+name)
		if err != nil {
			t.Fatal(err)
		}
		r, _ := partition.Of(rule, types.Timestamp, types.NewInt(at.UnixMicro()))
		keys = append(keys, partition.Key{Column: "ts", Range: r})
	}
	return keys
}

func TestRetention(t *testing.T) {
	now := time.Date(2026, 8, 11, 21, 5, 0, 0, time.UTC).UnixMicro()
	for _, test := range []struct {
		why, all        string
		rule            schema.Unit
		keep            int
		expired, active string
	}{
		{"no partitions", "", schema.Day, 1, "", ""},
		{"all but today", "08-09 08-10 08-11", schema.Day, 1, "08-09 08-10", "08-11"},
		{"the active one stays whatever is asked", "08-10 08-11", schema.Day, 0, "08-10", "08-11"},
		{"gaps do not count", "03-01 05-01 08-10 08-11", schema.Day, 3, "03-01", "08-11"},
		{"fewer than are kept", "08-10 08-11", schema.Day, 5, "", "08-11"},
		{"a source that fell silent", "03-01 03-02", schema.Day, 1, "03-01", "03-02"},
		{"a wrong clock", "08-09 08-10 08-11 08-12 12-31", schema.Day, 2, "08-09", "08-11"},
		{"a wrong clock and a silent source", "03-01 03-02 12-31", schema.Day, 1, "03-01", "03-02"},
		{"only the future", "12-30 12-31", schema.Day, 1, "", ""},
		{"days after months", "07 08 08-09 08-10 08-11", schema.Day, 2, "07 08-09", "08 08-11"},
		{"months make up the number", "05 06 07 08-11", schema.Day, 3, "05", "08-11"},
		{"months after days", "07-29 07-30 07-31 08 08-01 08-02", schema.Month, 2, "07-29 07-30", "08"},
		{"a month that overlaps a kept day", "06 07 07-31 08-11", schema.Day, 2, "06", "08-11"},
		{"a rule with no rows yet", "08-08 08-09 08-10", schema.Month, 2, "08-08", "08-10"},
	} {
		all := keysOf(t, test.all)
		if got := partition.Expired(all, &schema.Partitioning{Column: "ts", Count: 1, Unit: test.rule}, test.keep, now); !slices.Equal(got, keysOf(t, test.expired)) {
			t.Errorf("%s: %v expire, want %s", test.why, got, test.expired)
		}
		for i, state := range partition.States(all, now) {
			if (state == partition.Active) != slices.Contains(keysOf(t, test.active), all[i]) || (state == partition.Future) != (all[i].Range.From > now) {
				t.Errorf("%s: %s is %s", test.why, all[i].Range.Label, state)
			}
		}
	}
}
