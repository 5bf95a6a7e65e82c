package temporal

import (
	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/types"
)

func finiteTests() []*function.Function {
	test := func(t types.Type, finite func(int64) bool, form function.Form) *function.Function {
		return &function.Function{
			Name: "isfinite", Args: function.Of(t), Result: types.Bool, Safe: true, DuckDB: form,
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
				return types.NewBool(finite(args[0].Int())), nil
			},
		}
	}
	stampForm := function.Always(isFinite("$1", types.Timestamp))
	return function.AsInPostgres(
		test(types.Date, datetime.FiniteDate, function.Always(isFinite("$1", types.Date))),
		test(types.Timestamp, datetime.FiniteTimestamp, stampForm),
		test(types.Timestamptz, datetime.FiniteTimestamp, stampForm),
		test(types.Interval, func(int64) bool { return true }, nil),
	)
}

// overlaps takes two periods, each a start and then an end or a length.
func overlaps() []*function.Function {
	var entries []*function.Function
	for _, t := range function.Of(types.Time, types.Timestamp, types.Timestamptz) {
		for _, first := range function.Of(t, types.Interval) {
			for _, second := range function.Of(t, types.Interval) {
				entries = append(entries, asInUTC(t, &function.Function{
					Name: "overlaps", Args: function.Of(t, first, t, second), Result: types.Bool, SeesNull: true,
					Eval: func(c *function.Call, args []types.Value) (types.Value, error) {
						a, err := periodOf(t, first, args[0], args[1], c.Zone)
						if err != nil {
							return types.Null, err
						}
						b, err := periodOf(t, second, args[2], args[3], c.Zone)
						return a.overlaps(b), err
					},
				})...)
			}
		}
	}
	return entries
}

// period has its ends in order. If only one is known, it is the start.
type period struct{ start, end types.Value }

func periodOf(t, endType types.Type, start, end types.Value, session *datetime.Zone) (p period, err error) {
	switch {
	case endType.Kind != types.KindInterval:
	case start.IsNull() || end.IsNull():
		end = types.Null
	case t.Kind == types.KindTime:
		end = types.NewInt(shiftTime(start.Int(), end.Interval(), 1))
	default:
		end, err = intResult(zoneOf(t, session).Shift(start.Int(), end.Interval(), 1))
	}
	if start.IsNull() || !end.IsNull() && end.Int() < start.Int() {
		start, end = end, start
	}
	return period{start, end}, err
}

func (p period) overlaps(q period) types.Value {
	if p.start.IsNull() || q.start.IsNull() {
		return types.Null
	}
	if q.start.Int() < p.start.Int() {
		p, q = q, p
	}
	together := p.start.Int() == q.start.Int()
	switch {
	case p.end.IsNull():
		return types.Null
	case !together && q.start.Int() < p.end.Int():
		return types.NewBool(true)
	case q.end.IsNull():
		return types.Null
	}
	return types.NewBool(together)
}
