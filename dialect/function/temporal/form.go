package temporal

import (
	"fmt"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

func isConstant(e *tree.Expr) bool { return e.Op == tree.OpConst && !e.Value.IsNull() }

// fixedOffset is the microseconds by which a type's clock is always ahead of UTC.
func fixedOffset(t types.Type, session *datetime.Zone) (micros int64, ok bool) {
	seconds, ok := zoneOf(t, session).Fixed()
	return int64(seconds) * datetime.Second, ok
}

// asInUTC is function.AsInPostgres for entries that read values of type t in the session's zone.
func asInUTC(t types.Type, entries ...*function.Function) []*function.Function {
	for _, f := range function.AsInPostgres(entries...) {
		own := f.Postgres
		f.Postgres = func(args []*tree.Expr, result types.Type, zone *datetime.Zone) string {
			if offset, fixed := fixedOffset(t, zone); !fixed || offset != 0 {
				return ""
			}
			return own(args, result, zone)
		}
	}
	return entries
}

// commuted is the same operator with its operands swapped.
func commuted(f *function.Function) *function.Function {
	swapped := *f
	swapped.Args = function.Of(f.Args[1], f.Args[0])
	swapped.Eval = func(c *function.Call, args []types.Value) (types.Value, error) {
		return f.Eval(c, []types.Value{args[1], args[0]})
	}
	for _, form := range []*function.Form{&swapped.DuckDB, &swapped.Postgres} {
		if own := *form; own != nil {
			*form = func(args []*tree.Expr, result types.Type, zone *datetime.Zone) string {
				return strings.NewReplacer("$1", "$2", "$2", "$1").Replace(own([]*tree.Expr{args[1], args[0]}, result, zone))
			}
		}
	}
	return &swapped
}

// The rest of this file writes DuckDB's SQL.

func raise(err error) string {
	e := pgerr.From(err)
	return fmt.Sprintf("fail('%s', '%s')", e.Code, e.Message)
}

func plus(x string, n int64) string {
	switch {
	case n > 0:
		return fmt.Sprintf("(%s + %d)", x, n)
	case n < 0:
		return fmt.Sprintf("(%s - %d)", x, -n)
	}
	return x
}

func between(x string, first, last int64) string {
	return fmt.Sprintf("%s BETWEEN %d AND %d", x, first, last)
}

func isFinite(x string, t types.Type) string {
	if t.Kind == types.KindDate {
		return between(x, datetime.MinDate, datetime.MaxDate)
	}
	return between(x, datetime.MinTimestamp, datetime.MaxTimestamp)
}

// floorMod is datetime.FloorMod, for a divisor below 2^62.
func floorMod(x string, by int64) string { return fmt.Sprintf("((%s %% %d + %[2]d) %% %[2]d)", x, by) }

// stampCase is a CASE over the timestamp x. Given branches come first; what they
// leave is out of range if it is finite, and otherwise stays as it is.
func stampCase(x string, branches ...string) string {
	return fmt.Sprintf("CASE %s WHEN %s THEN %s ELSE %s END",
		strings.Join(branches, " "), isFinite(x, types.Timestamp), raise(datetime.ErrTimestampRange), x)
}

// stampBranch computes a value where x is a finite timestamp from first to last.
func stampBranch(x string, first, last int64, value string) string {
	return "WHEN " + between(x, max(first, datetime.MinTimestamp), min(last, datetime.MaxTimestamp)) + " THEN " + value
}
