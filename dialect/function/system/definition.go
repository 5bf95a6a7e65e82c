package system

import (
	"tributary/dialect/function"
	"tributary/dialect/identifier"
	"tributary/dialect/types"
)

// definitions are the functions that print what an object is.
func definitions() []*function.Function {
	oid, text, flag := types.OID, types.Text, types.Bool
	return []*function.Function{
		local("pg_get_expr", function.Of(types.NodeTree, oid), text, expression),
		local("pg_get_expr", function.Of(types.NodeTree, oid, flag), text, expression),
		definition("pg_get_indexdef", function.Index, oid),
		local("pg_get_indexdef", function.Of(oid, types.Int4, flag), text, indexColumn),
		definition("pg_get_constraintdef", function.Constraint, oid),
		definition("pg_get_constraintdef", function.Constraint, oid, flag),
		definition("pg_get_viewdef", function.View, oid),
		definition("pg_get_viewdef", function.View, oid, flag),
		definition("pg_get_viewdef", function.View, oid, types.Int4),
		definition("pg_get_viewdef", function.View, text),
		definition("pg_get_viewdef", function.View, text, flag),
		definition("pg_get_function_arguments", function.FunctionArguments, oid),
		definition("pg_get_function_identity_arguments", function.FunctionArguments, oid),
		definition("pg_get_function_result", function.FunctionResult, oid),

		absent("obj_description", oid),
		absent("obj_description", oid, types.Name),
		absent("shobj_description", oid, types.Name),
		absent("col_description", oid, types.Int4),
		absent("pg_get_triggerdef", oid),
		absent("pg_get_triggerdef", oid, flag),
		absent("pg_get_ruledef", oid),
		absent("pg_get_ruledef", oid, flag),
		absent("pg_get_partkeydef", oid),
		absent("pg_get_function_sqlbody", oid),
		absent("pg_get_statisticsobjdef", oid),
		absent("pg_get_statisticsobjdef_columns", oid),
	}
}

// absent is a function that describes a sort of object of which there are none, such as comments and triggers.
func absent(name string, args ...types.Type) *function.Function {
	return &function.Function{Name: name, Args: args, Result: types.Text, Volatility: function.Stable, Safe: true,
		Eval: func(*function.Call, []types.Value) (types.Value, error) { return types.Null, nil }}
}

// pretty reads the flag that may end a call.
func pretty(c *function.Call, args []types.Value) bool {
	last := len(args) - 1
	return c.Args[last].Is(types.KindBool) && args[last].Bool()
}

func expression(c *function.Call, args []types.Value) (types.Value, error) {
	return types.NewStr(c.Session.Expression(args[0].Str(), pretty(c, args))), nil
}

func definition(name string, of function.Object, args ...types.Type) *function.Function {
	return local(name, args, types.Text, func(c *function.Call, args []types.Value) (types.Value, error) {
		oid, _, err := identify(c, types.KindRegclass, c.Args[0], args[0])
		if err != nil {
			return types.Null, err
		}
		return found(c.Session.Definition(of, oid, pretty(c, args)))
	})
}

// identify finds the object that an argument stands for. A wrong name is an error, and a wrong OID is not.
func identify(c *function.Call, kind types.Kind, t types.Type, v types.Value) (oid uint32, exists bool, err error) {
	if t.IsString() {
		oid, err = c.Session.ObjectID(kind, v.Str())
		return oid, err == nil, err
	}
	_, exists = c.Session.ObjectName(kind, oidOf(v))
	return oidOf(v), exists, nil
}

// indexColumn prints one column of an index, or for column 0 all of the index.
func indexColumn(c *function.Call, args []types.Value) (types.Value, error) {
	whole, ok := c.Session.Definition(function.Index, oidOf(args[0]), pretty(c, args))
	switch number, columns := args[1].Int(), c.Session.Columns(oidOf(args[0])); {
	case number == 0:
		return found(whole, ok)
	case number < 0 || number > int64(len(columns)):
		return found("", ok)
	default:
		return found(identifier.Quote(columns[number-1]), ok)
	}
}
