package partition

import (
	"cmp"
	"math"
	"slices"

	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Key tells a partition from the others of its table, in the same way on every node. Its JSON form is stored.
type Key struct {
	// Column is the one that Range bounds.
	Column tree.AttrID `json:"column"`
	Range  Range       `json:"range"`
}

// State is how a partition stands to the present.
type State string

// The states. Only rules that have changed give a table several active partitions.
const (
	Past State = "past"
	// Active is a partition that holds the present moment or, if none does, the newest that has begun.
	Active State = "active"
	Future State = "future"
)

// States gives the state of each of a table's partitions. Now is in microseconds since 1970.
func States(all []Key, now int64) []State {
	newest := int64(math.MinInt64)
	for _, k := range all {
		if k.Range.From <= now {
			newest = max(newest, k.Range.To)
		}
	}
	states := make([]State, len(all))
	for i, k := range all {
		switch {
		case k.Range.From > now:
			states[i] = Future
		case k.Range.To > now || k.Range.To == newest:
			states[i] = Active
		default:
			states[i] = Past
		}
	}
	return states
}

// Expired lists those of a table's partitions that go if the newest few are kept, which are at least one.
//
// Partitions of earlier rules may overlap those of the present one, which is nil if there is none. They count only after
// its own, and only if they reach further back. One that shares any time with what is kept stays too.
func Expired(all []Key, rule *schema.Partitioning, keep int, now int64) []Key {
	begun := slices.DeleteFunc(slices.Clone(all), func(k Key) bool { return k.Range.From > now })
	rank := func(k Key) int {
		if rule != nil && k.madeBy(*rule) {
			return 0
		}
		return 1
	}
	slices.SortFunc(begun, func(a, b Key) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(b.Range.To, a.Range.To), cmp.Compare(a.Range.From, b.Range.From))
	})
	horizon, left := int64(math.MaxInt64), max(keep, 1)
	for _, k := range begun {
		if left > 0 && k.Range.From < horizon {
			horizon, left = k.Range.From, left-1
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(k Key) bool { return k.Range.To > min(horizon, now) })
}

func (k Key) madeBy(rule schema.Partitioning) bool {
	if k.Column != rule.Column || Check(rule) != nil {
		return false
	}
	r, _ := Of(rule, types.Timestamp, types.NewInt(k.Range.From))
	return r == k.Range
}
