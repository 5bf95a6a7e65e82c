package temporal

import (
	"fmt"
	"math"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

var (
	errOriginRange    error = pgerr.New(pgerr.DatetimeFieldOverflow, "origin out of range")
	errInfiniteNumber error = pgerr.Unsupported("an infinite numeric")
)

func bins(t types.Type) []*function.Function {
	return function.AsInPostgres(&function.Function{
		Name: "date_bin", Args: function.Of(types.Interval, t, t), Result: t, Rises: function.RisesWith(1),
		Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
			if !datetime.FiniteTimestamp(args[1].Int()) {
				return args[1], nil
			}
			g, err := binGrid(args[0].Interval(), args[2].Int())
			if err != nil {
				return types.Null, err
			}
			distance := datetime.Sum{Total: args[1].Int()}
			if distance.Add(g.origin, -1); distance.Overflow {
				return types.Null, datetime.ErrIntervalRange
			}
			return intResult(g.floor(args[1].Int()))
		},
		DuckDB: func(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
			if !isConstant(args[0]) || !isConstant(args[2]) {
				return ""
			}
			g, err := binGrid(args[0].Value.Interval(), args[2].Value.Int())
			if err != nil || g.origin > math.MaxInt64+datetime.MinTimestamp {
				return ""
			}
			// A time whose distance from the origin overflows is refused.
			return g.form("$2", math.MaxInt64+min(g.origin, 0))
		},
	})
}

func binGrid(stride datetime.Interval, origin int64) (grid, error) {
	width, fits := lengthOf(stride)
	switch {
	case !datetime.FiniteTimestamp(origin):
		return grid{}, errOriginRange
	case stride.Months != 0:
		return grid{}, pgerr.New(pgerr.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years")
	case !fits:
		return grid{}, datetime.ErrIntervalRange
	case width <= 0:
		return grid{}, pgerr.New(pgerr.DatetimeFieldOverflow, "stride must be greater than zero")
	}
	return grid{width: width, origin: origin}, nil
}

// epochBuckets number the buckets of so many microseconds since 1970. The planner
// makes them of floor(extract(epoch from ts) / n), to spare each row a numeric division.
func epochBuckets(t types.Type) []*function.Function {
	form := func(template func(width int64) string) function.Form {
		return func(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
			if !isConstant(args[1]) || args[1].Value.Int() <= 0 {
				return ""
			}
			return template(args[1].Value.Int())
		}
	}
	return []*function.Function{{
		Name: "epoch_bucket", Args: function.Of(t, types.Int8), Result: types.Int8, Internal: true, Rises: function.RisesWith(0),
		Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
			switch n, width := args[0].Int(), args[1].Int(); {
			case !datetime.FiniteTimestamp(n):
				return types.Null, errInfiniteNumber
			case width <= 0:
				return types.Null, errPeriod
			default:
				return types.NewInt(datetime.FloorDiv(n, width)), nil
			}
		},
		DuckDB: form(func(width int64) string {
			return fmt.Sprintf("CASE %s %s WHEN $1 IS NOT NULL THEN %s END",
				stampBranch("$1", 0, datetime.MaxTimestamp, fmt.Sprintf("$1 // %d", width)),
				stampBranch("$1", datetime.MinTimestamp, -1, fmt.Sprintf("($1 + 1) // %d - 1", width)),
				raise(errInfiniteNumber))
		}),
		// Below 2^32 seconds, a float's two roundings come to less than half a microsecond, and it is far quicker than a
		// numeric. With twenty places the numeric quotient cannot round up to a whole number. Casting an infinity raises 0A000.
		Postgres: form(func(width int64) string {
			return fmt.Sprintf("CASE WHEN $1 >= '1970-01-01' AND $1 < '2106-01-01' THEN CAST(pg_catalog.date_part('epoch', $1) * 1000000 AS bigint) / %d "+
				"ELSE CAST(pg_catalog.floor(EXTRACT(epoch FROM $1) * 1000000.00000000000000 / %[1]d) AS bigint) END", width)
		}),
	}}
}
