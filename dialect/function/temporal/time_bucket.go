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

var errPeriod error = pgerr.New(pgerr.InvalidParameterValue, "period must be greater than 0")

// timeBuckets are TimescaleDB's time_bucket. Unless it is given a zone, it buckets a timestamptz in UTC.
func timeBuckets() []*function.Function {
	entries := []*function.Function{{
		Name: "time_bucket", Args: function.Of(types.Interval, types.Timestamptz, types.Text, types.Timestamptz, types.Interval),
		ArgNames: []string{"bucket_width", "ts", "timezone", "origin", "offset"}, Defaults: []string{"NULL", "NULL"},
		Result: types.Timestamptz, SeesNull: true, Eval: bucketInZone, DuckDB: bucketInZoneForm, Rises: bucketInZoneRises,
	}}
	for _, t := range function.Of(types.Date, types.Timestamp, types.Timestamptz) {
		entries = append(entries, timeBucket(t), timeBucket(t, types.Field{Name: "origin", Type: t}), timeBucket(t, types.Field{Name: "offset", Type: types.Interval}))
	}
	return entries
}

func timeBucket(t types.Type, alignment ...types.Field) *function.Function {
	f := &function.Function{Name: "time_bucket", Args: function.Of(types.Interval, t), ArgNames: []string{"bucket_width", "ts"}, Result: t}
	hasOffset := false
	for _, arg := range alignment {
		f.Args, f.ArgNames, hasOffset = append(f.Args, arg.Type), append(f.ArgNames, arg.Name), arg.Name == "offset"
	}
	// A date is bucketed as its midnight.
	stamp := func(v types.Value) (int64, error) {
		if t.Kind == types.KindDate {
			return datetime.DateToTimestamp(v.Int())
		}
		return v.Int(), nil
	}
	f.Eval = func(c *function.Call, args []types.Value) (types.Value, error) {
		b := buckets{width: args[0].Interval(), origin: monday, zone: datetime.UTC, session: zoneOf(t, c.Zone)}
		n, err := stamp(args[1])
		if hasOffset {
			b.offset = args[2].Interval()
		} else if len(args) > 2 && err == nil {
			b.origin, err = stamp(args[2])
		}
		if err != nil {
			return types.Null, err
		}
		if t.Kind != types.KindDate {
			return intResult(b.start(n))
		}
		if b.width.Months == 0 && b.width.Micros%datetime.Day != 0 || b.offset.Micros%datetime.Day != 0 {
			return types.Null, pgerr.New(pgerr.InvalidParameterValue, "interval must not have sub-day precision")
		}
		n, err = b.start(n)
		return intResult(datetime.TimestampToDate(n), err)
	}
	f.Rises = func(args []*tree.Expr, at int, _ *datetime.Zone) bool {
		return at == 1 && (!hasOffset || shiftsEvenly(args[2].Value))
	}
	// The forms are for constant widths and origins.
	form := func(write func(buckets) string) function.Form {
		return func(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
			if !isConstant(args[0]) || len(args) > 2 && !isConstant(args[2]) {
				return ""
			}
			b := buckets{width: args[0].Value.Interval(), origin: monday}
			if len(args) > 2 {
				b.origin = args[2].Value.Int()
			}
			return write(b)
		}
	}
	if t.Kind != types.KindDate && !hasOffset {
		f.DuckDB = form(func(b buckets) string { return b.duckDB(0) })
		f.Postgres = form(func(b buckets) string { return b.postgres(t) })
	}
	return f
}

func bucketInZone(c *function.Call, args []types.Value) (types.Value, error) {
	if args[0].IsNull() || args[1].IsNull() || args[2].IsNull() {
		return types.Null, nil
	}
	zone, err := zoneArg(c, args[2], datetime.LookupZone)
	if err != nil {
		return types.Null, err
	}
	b := buckets{width: args[0].Interval(), origin: monday, zone: zone, session: c.Zone}
	if !args[3].IsNull() {
		b.origin = zone.ToLocal(args[3].Int())
	}
	if !args[4].IsNull() {
		b.offset = args[4].Interval()
	}
	return intResult(b.start(args[1].Int()))
}

func bucketInZoneRises(args []*tree.Expr, at int, _ *datetime.Zone) bool {
	_, fixed := constantOffset(args[2])
	return at == 1 && fixed && isConstant(args[0]) && shiftsEvenly(args[4].Value)
}

// shiftsEvenly reports whether an offset moves every time by as much. Months and days differ in length.
func shiftsEvenly(offset types.Value) bool {
	return offset.IsNull() || offset.Interval().Months == 0 && offset.Interval().Days == 0
}

func bucketInZoneForm(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
	isNull := func(e *tree.Expr) bool { return e.Op == tree.OpConst && e.Value.IsNull() }
	offset, fixed := constantOffset(args[2])
	if !fixed || !isConstant(args[0]) || !isNull(args[3]) || !isNull(args[4]) {
		return ""
	}
	return buckets{width: args[0].Value.Interval(), origin: monday}.duckDB(offset)
}

// buckets are laid out on the zone's clock, on which the origin is too. The
// offset moves them as adding it to a time would in the session's zone.
type buckets struct {
	width, offset datetime.Interval
	origin        int64
	zone, session *datetime.Zone
}

// grid counts months if the width does, and then only the origin's month matters.
func (b buckets) grid() (grid, error) {
	width, fits := lengthOf(b.width)
	switch {
	case b.width.Months != 0 && (b.width.Days != 0 || b.width.Micros != 0):
		return grid{}, pgerr.New(pgerr.FeatureNotSupported, "month intervals cannot have day or time component")
	case !fits:
		return grid{}, datetime.ErrIntervalRange
	case width <= 0 && b.width.Months <= 0:
		return grid{}, errPeriod
	case !datetime.FiniteTimestamp(b.origin):
		return grid{}, errOriginRange
	case b.width.Months != 0:
		return grid{width: int64(b.width.Months), origin: monthOf(datetime.TimestampToDate(b.origin))}, nil
	}
	return grid{width: width, origin: b.origin}, nil
}

func (b buckets) start(n int64) (int64, error) {
	if !datetime.FiniteTimestamp(n) {
		return n, nil
	}
	g, err := b.grid()
	if err != nil {
		return 0, err
	}
	if n, err = b.session.Shift(n, b.offset, -1); err != nil {
		return 0, err
	}
	local := b.zone.ToLocal(n)
	date, clock := datetime.Split(local)
	if b.width.Months != 0 {
		date, clock = g.floorDate(date), 0
	} else {
		days, rest := datetime.Split(clock - g.behind(local))
		date, clock = date+days, rest
	}
	start, err := b.zone.Join(date, clock)
	if err != nil {
		return 0, err
	}
	if start > n && b.width.Months == 0 {
		// A repeated local time is read as its second occurrence, but a bucket never starts after its rows.
		if start, err = (grid{width: g.width, origin: start}).floor(n); err != nil {
			return 0, err
		}
	}
	return b.session.Shift(start, b.offset, 1)
}

// duckDB is the form on a clock that is always so far ahead of UTC.
func (b buckets) duckDB(ahead int64) string {
	g, err := b.grid()
	switch {
	case err != nil:
		return ""
	case b.width.Months != 0:
		return g.monthForm("$2", ahead)
	}
	g.origin -= ahead
	return g.form("$2", datetime.MaxTimestamp)
}

// postgres uses date_bin, since a store need not have TimescaleDB. It moves the
// origin to just after 1970, from where no time's distance overflows.
func (b buckets) postgres(t types.Type) string {
	g, err := b.grid()
	if err != nil || b.width.Months != 0 || g.width > math.MaxInt64/4 {
		return ""
	}
	origin := datetime.AppendTimestamp(nil, datetime.FloorMod(g.origin, g.width))
	return fmt.Sprintf("pg_catalog.date_bin($1, $2, CAST('%s' AS %s))", origin, t.Kind)
}

func integerBuckets() []*function.Function {
	var entries []*function.Function
	for bits, t := range function.Of(types.Int2, types.Int4, types.Int8) {
		least := int64(-1) << (16<<bits - 1)
		eval := func(_ *function.Call, args []types.Value) (types.Value, error) {
			g := grid{width: args[0].Int()}
			if g.width <= 0 {
				return types.Null, errPeriod
			}
			if len(args) > 2 {
				g.origin = args[2].Int()
			}
			behind := g.behind(args[1].Int())
			if args[1].Int() < least+behind {
				return types.Null, datetime.ErrTimestampRange
			}
			return types.NewInt(args[1].Int() - behind), nil
		}
		entries = append(entries,
			&function.Function{Name: "time_bucket", Args: function.Of(t, t), ArgNames: []string{"bucket_width", "ts"}, Result: t, Eval: eval, Rises: function.RisesWith(1)},
			&function.Function{Name: "time_bucket", Args: function.Of(t, t, t), ArgNames: []string{"bucket_width", "ts", "offset"}, Result: t, Eval: eval, Rises: function.RisesWith(1)})
	}
	return entries
}
