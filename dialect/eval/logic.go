package eval

import (
	"slices"

	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

var isTrue, isFalse = types.NewBool(true), types.NewBool(false)

// connective is OR if true decides it, and AND if false does.
func connective(decisive bool, args []Func) Func {
	return func(row rows.Row) (types.Value, error) {
		result := types.NewBool(!decisive)
		for _, arg := range args {
			switch v, err := arg(row); {
			case err != nil:
				return types.Null, err
			case v.IsNull():
				result = types.Null
			case v.Bool() == decisive:
				return v, nil
			}
		}
		return result, nil
	}
}

func choice(args []Func) Func {
	return func(row rows.Row) (types.Value, error) {
		for i := 0; i+1 < len(args); i += 2 {
			switch v, err := args[i](row); {
			case err != nil:
				return types.Null, err
			case v.Bool():
				return args[i+1](row)
			}
		}
		return args[len(args)-1](row)
	}
}

func coalesce(args []Func) Func {
	return func(row rows.Row) (types.Value, error) {
		for _, arg := range args {
			if v, err := arg(row); err != nil || !v.IsNull() {
				return v, err
			}
		}
		return types.Null, nil
	}
}

func comparison(e *tree.Expr, left, right Func) Func {
	compare, op, nullsEqual := types.Comparer(e.Args[0].Type), e.Op, e.Op == tree.OpNotDistinct
	if nullsEqual {
		op = tree.OpEq
	}
	less, equal, greater := op.Holds(-1), op.Holds(0), op.Holds(1)
	return func(row rows.Row) (types.Value, error) {
		a, err := left(row)
		if err != nil {
			return types.Null, err
		}
		b, err := right(row)
		switch {
		case err != nil:
			return types.Null, err
		case !a.IsNull() && !b.IsNull():
			order := compare(a, b)
			return types.NewBool(order < 0 && less || order == 0 && equal || order > 0 && greater), nil
		case nullsEqual:
			return types.NewBool(a.IsNull() == b.IsNull()), nil
		}
		return types.Null, nil
	}
}

// A shorter list is quicker to search than to hash.
const shortestHashedList = 5

func membership(e *tree.Expr, args []Func) Func {
	t, list := e.Args[0].Type, e.Args[1:]
	if len(list) >= shortestHashedList && !slices.ContainsFunc(list, func(e *tree.Expr) bool { return e.Op != tree.OpConst }) {
		return strict(args[0], hashedList(t, list))
	}
	compare, values := types.Comparer(t), make([]types.Value, len(args))
	return func(row rows.Row) (types.Value, error) {
		anyNull, err := fill(values, args, row)
		if err != nil || values[0].IsNull() {
			return types.Null, err
		}
		for _, v := range values[1:] {
			if !v.IsNull() && compare(values[0], v) == 0 {
				return isTrue, nil
			}
		}
		if anyNull {
			return types.Null, nil
		}
		return isFalse, nil
	}
}

func hashedList(t types.Type, list []*tree.Expr) func(types.Value) (types.Value, error) {
	members, absent := make(map[string]bool, len(list)), isFalse
	var key []byte
	for _, member := range list {
		if member.Value.IsNull() {
			absent = types.Null
			continue
		}
		key = types.AppendKey(key[:0], t, member.Value)
		members[string(key)] = true
	}
	return func(v types.Value) (types.Value, error) {
		if key = types.AppendKey(key[:0], t, v); members[string(key)] {
			return isTrue, nil
		}
		return absent, nil
	}
}

func anyElement(source Func, element *types.Value, test Func) Func {
	var last types.Value // the array is most often the same for every row
	var elements []types.Value
	return func(row rows.Row) (types.Value, error) {
		array, err := source(row)
		if err != nil || array.IsNull() {
			return types.Null, err
		}
		if array != last {
			last, elements = array, array.Elements()
		}
		result := isFalse
		for _, *element = range elements {
			switch v, err := test(row); {
			case err != nil || v.Bool():
				return v, err
			case v.IsNull():
				result = types.Null
			}
		}
		return result, nil
	}
}
