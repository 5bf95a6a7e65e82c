package temporal

import (
	"context"
	"math"
	"time"

	"tributary/dialect/function"
	"tributary/dialect/types"
)

func clocks() []*function.Function {
	clock := func(name string, volatility function.Volatility, read func(*function.Env) int64) *function.Function {
		return &function.Function{
			Name: name, Result: types.Timestamptz, Volatility: volatility, Safe: true,
			Eval: func(c *function.Call, _ []types.Value) (types.Value, error) { return types.NewInt(read(c.Env)), nil },
		}
	}
	transactionStart := func(env *function.Env) int64 { return env.Now }
	// A keyword has an entry of its own so that a default prints as it was written. The binder adds the cast.
	keyword := func(name string) *function.Function {
		f := clock(name, function.Stable, transactionStart)
		f.Internal = true
		return f
	}
	return []*function.Function{
		keyword("current_timestamp"), keyword("current_date"), keyword("localtimestamp"), keyword("localtime"),
		clock("now", function.Stable, transactionStart),
		clock("transaction_timestamp", function.Stable, transactionStart),
		clock("statement_timestamp", function.Stable, func(env *function.Env) int64 { return env.StatementStart }),
		clock("clock_timestamp", function.Volatile, func(*function.Env) int64 { return time.Now().UnixMicro() }),
		{Name: "timeofday", Result: types.Text, Volatility: function.Volatile, Safe: true, Eval: timeOfDay},
		sleeper("pg_sleep", types.Float8, types.Value.Float),
		sleeper("pg_sleep_for", types.Interval, func(v types.Value) float64 { return intervalEpoch(v.Interval()) }),
		sleeper("pg_sleep_until", types.Timestamptz, func(v types.Value) float64 {
			return (float64(v.Int()) - float64(time.Now().UnixMicro())) / 1e6
		}),
	}
}

func timeOfDay(c *function.Call, _ []types.Value) (types.Value, error) {
	now := time.Now().UnixMicro()
	local := time.UnixMicro(c.Zone.ToLocal(now)).UTC()
	return types.NewStr(local.Format("Mon Jan 02 15:04:05.000000 2006 ") + c.Zone.Abbreviation(now)), nil
}

func sleeper(name string, t types.Type, seconds func(types.Value) float64) *function.Function {
	// A Duration holds this many seconds, which is over a century.
	const longest = 1 << 32
	return &function.Function{
		Name: name, Args: function.Of(t), Result: types.Void, Volatility: function.Volatile,
		Eval: func(c *function.Call, args []types.Value) (types.Value, error) {
			if s := seconds(args[0]); s > 0 {
				select {
				case <-time.After(time.Duration(math.Ceil(min(s, longest) * float64(time.Second)))):
				case <-c.Context.Done():
					return types.Null, context.Cause(c.Context)
				}
			}
			return types.NewStr(""), nil
		},
	}
}
