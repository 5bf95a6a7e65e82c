// Package temporal is the family of operators and functions on dates, times and intervals.
//
// A timestamp behaves as a timestamptz does in UTC, so most entries are written
// once for both. The DuckDB forms are integer arithmetic, and so exist only where
// the zone has one offset and the field, width or interval is a constant.
package temporal

import (
	"slices"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// Entries lists the family.
func Entries() []*function.Function {
	return slices.Concat(
		dateOperators(), timeOperators(), intervalOperators(), justifications(),
		clocks(), constructors(), extractions(), finiteTests(), overlaps(), zoneConversions(),
		truncations(), timeBuckets(), integerBuckets(),
		bothStamps(stampOperators), bothStamps(ages), bothStamps(series), bothStamps(bins), bothStamps(epochBuckets),
	)
}

// bothStamps makes a group of entries for timestamp and for timestamptz.
func bothStamps(group func(t types.Type) []*function.Function) []*function.Function {
	return append(group(types.Timestamp), group(types.Timestamptz)...)
}

// zoneOf is the zone in which values of a type are read: the session's only for a timestamptz.
func zoneOf(t types.Type, session *datetime.Zone) *datetime.Zone {
	if t.Kind == types.KindTimestamptz {
		return session
	}
	return datetime.UTC
}

func intResult(n int64, err error) (types.Value, error) {
	if err != nil {
		return types.Null, err
	}
	return types.NewInt(n), nil
}

func intervalResult(iv datetime.Interval, err error) (types.Value, error) {
	if err != nil {
		return types.Null, err
	}
	return types.NewInterval(iv), nil
}

// names remembers what a call's last unit and zone were found to mean.
type names struct {
	unitName, zoneName string
	unit               datetime.Unit
	zone               *datetime.Zone
}

func namesOf(c *function.Call) *names {
	n, ok := c.Memo.(*names)
	if !ok {
		n = &names{}
		c.Memo = n
	}
	return n
}

func unitArg(c *function.Call, name types.Value, read func(string) datetime.Unit) datetime.Unit {
	n := namesOf(c)
	if n.unitName != name.Str() {
		// The argument's bytes may belong to a buffer that is about to be reused.
		n.unitName, n.unit = strings.Clone(name.Str()), read(name.Str())
	}
	return n.unit
}

func zoneArg(c *function.Call, name types.Value, read func(string) (*datetime.Zone, error)) (*datetime.Zone, error) {
	n := namesOf(c)
	if n.zone == nil || n.zoneName != name.Str() {
		kept := strings.Clone(name.Str())
		zone, err := read(kept)
		if err != nil {
			return nil, err
		}
		n.zoneName, n.zone = kept, zone
	}
	return n.zone, nil
}

// unitError refuses a unit that does not exist, or that the type does not have.
func unitError(name types.Value, unit datetime.Unit, t types.Type) error {
	if unit == datetime.NoUnit {
		return pgerr.New(pgerr.InvalidParameterValue, `unit "%s" not recognized for type %s`, strings.ToLower(name.Str()), t)
	}
	return pgerr.New(pgerr.FeatureNotSupported, `unit "%s" not supported for type %s`, strings.ToLower(name.Str()), t)
}
