package engine

import (
	"tributary/dialect/builtin"
	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// stateBytes is about what an accumulator holds, besides any values that it collects.
const stateBytes = 64

// usualGroups is how many groups there is room for at first.
const usualGroups = 64

// accumulates reports whether a call needs only its entry's accumulator, given the rows as they come.
func accumulates(c tree.GroupCall) bool {
	f := builtin.Lookup(c.Func)
	return f != nil && f.Aggregate != nil && f.Aggregate.Start != nil && len(c.Order) == 0 && (!c.Distinct || f.Aggregate.Idempotent)
}

// aggregator feeds one call's accumulators.
type aggregator struct {
	entry  *function.Function
	call   *function.Call
	filter eval.Func
	args   []eval.Func
	values []types.Value
}

func (s *short) aggregator(c tree.GroupCall, layout []tree.Column) (a aggregator, err error) {
	a = aggregator{entry: builtin.Lookup(c.Func), values: make([]types.Value, len(c.Args)),
		call: &function.Call{Env: s.env, Args: tree.TypesOf(c.Args), Result: c.Type}}
	if a.args, err = eval.CompileAll(c.Args, layout, s.env); err == nil && c.Filter != nil {
		a.filter, err = eval.Compile(c.Filter, layout, s.env)
	}
	return a, err
}

// add gives a row to a group's state, and says how many bytes that may have kept.
func (a *aggregator) add(state function.Accumulator, row rows.Row) (bytes int, err error) {
	if a.filter != nil {
		if wanted, err := a.filter(row); err != nil || !wanted.Bool() {
			return 0, err
		}
	}
	anyNull := false
	for i, arg := range a.args {
		if a.values[i], err = arg(row); err != nil {
			return 0, err
		}
		anyNull = anyNull || a.values[i].IsNull()
	}
	if anyNull && !a.entry.SeesNull {
		return 0, nil
	}
	if a.entry.Aggregate.Ordered {
		return sizeOf(a.values), state.Add(a.values)
	}
	return textSize(a.values), state.Add(a.values)
}

// aggregate gives the groups in the order of their first rows, whose keys stand for them.
func (s *short) aggregate(r *tree.Rel, in rows.Reader) (groups []rows.Row, err error) {
	layout, exprs := r.In().Output(), make([]*tree.Expr, len(r.Items))
	for i, item := range r.Items {
		exprs[i] = item.Expr
	}
	keys, err := s.keyer(ascending(exprs), layout)
	if err != nil {
		return nil, err
	}
	calls := make([]aggregator, len(r.Calls))
	for i, c := range r.Calls {
		if calls[i], err = s.aggregator(c, layout); err != nil {
			return nil, err
		}
	}
	// states has one for each call of each group.
	var states []function.Accumulator
	places := make(map[string]int, min(len(s.read), usualGroups))
	begin := func(key []byte) (bytes int) {
		group := make(rows.Row, len(exprs)+len(calls))
		copy(group, keys.values)
		places[string(key)], groups = len(groups), append(groups, group)
		for _, c := range calls {
			states = append(states, c.entry.Aggregate.Start(c.call))
		}
		return len(key) + sizeOf(group) + len(calls)*stateBytes
	}
	if len(exprs) == 0 {
		begin(nil)
	}
	// Rows of one group often come together, and then need no lookup.
	var key, lastKey []byte
	at := 0
	err = s.eachRow(in, func(row rows.Row) (err error) {
		if key, err = keys.append(key[:0], row); err != nil {
			return err
		}
		bytes := 0
		if string(key) != string(lastKey) {
			var known bool
			if at, known = places[string(key)]; !known {
				at = len(groups)
				bytes = begin(key)
			}
			key, lastKey = lastKey, key
		}
		for i := range calls {
			kept, err := calls[i].add(states[at*len(calls)+i], row)
			if err != nil {
				return err
			}
			bytes += kept
		}
		return s.share.take(bytes)
	})
	for i := 0; i < len(states) && err == nil; i++ {
		groups[i/len(calls)][len(exprs)+i%len(calls)], err = states[i].Result()
	}
	return groups, err
}
