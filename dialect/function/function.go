// Package function is the shape of an entry in the function table. The entries
// are in its subpackages, one for each family, and package builtin joins them.
//
// An entry's Go code defines its meaning, and runs wherever no dialect has a form
// that means exactly the same. So a form is only ever an optimisation.
package function

import (
	"iter"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Function is one signature of a function, an operator or an aggregate. An
// operator is named by its symbol, and a prefix operator has one argument.
type Function struct {
	Name string
	Args []types.Type
	// Variadic lets the last argument repeat, once or more.
	Variadic bool
	// NullIsEmpty takes a NULL array after VARIADIC for no arguments. Otherwise the result is NULL.
	NullIsEmpty bool
	// ArgNames allows name => value. Defaults, as text or NULL, belong to the last arguments.
	ArgNames []string
	Defaults []string
	Result   types.Type
	// Refine narrows Result for one call, as to a sized numeric. What it says must hold for every value.
	Refine func(args []*tree.Expr) types.Type

	Volatility Volatility
	// SeesNull hands NULL arguments to Eval or Rows. Otherwise they give NULL, or no rows.
	SeesNull bool
	// Safe says that no arguments make Eval fail.
	Safe bool
	// Rises, if set, tells when the function keeps the order of an argument.
	Rises Rising
	// Internal hides the entry from users' SQL.
	Internal bool

	// Exactly one of Eval, Rows, Aggregate and Window is set.
	Eval Eval
	Rows Rows
	// Columns names the results of a Rows that gives records, or names its one result.
	Columns   []types.Field
	Aggregate *Aggregate
	Window    bool

	DuckDB, SQLite, Postgres Form
}

// Eval computes one value. It must not keep args.
type Eval func(c *Call, args []types.Value) (types.Value, error)

// Rows computes a set: one value a row, or one for each of the entry's Columns.
// The caller may keep each row.
type Rows func(c *Call, args []types.Value) iter.Seq2[[]types.Value, error]

// Form gives a call's SQL in one dialect, with $1, $2, … for the arguments, or ""
// if for these arguments, in this zone, nothing there means exactly the same.
type Form func(args []*tree.Expr, result types.Type, zone *datetime.Zone) string

// Always is the form that holds for any arguments.
func Always(template string) Form {
	return func([]*tree.Expr, types.Type, *datetime.Zone) string { return template }
}

// Rising reports whether a call's result never falls as the argument at that position rises, and is NULL
// just when that argument is. The other arguments are constants, and not NULL unless the entry has SeesNull.
type Rising func(args []*tree.Expr, at int, zone *datetime.Zone) bool

// RisesWith is the Rising of a function that keeps the order of one argument whatever the others are.
func RisesWith(position int) Rising {
	return func(_ []*tree.Expr, at int, _ *datetime.Zone) bool { return at == position }
}

// Volatility says where and when a call may be computed.
type Volatility int

// The volatilities.
const (
	// Immutable depends on its arguments and the statement's time zone alone.
	Immutable Volatility = iota
	// Stable is the same throughout a statement, and reads Env.Now.
	Stable
	// Volatile may differ on each call.
	Volatile
	// Local reads Env.Session, so only the gateway can compute it.
	Local
	// LocalVolatile is Local, and also changes something or may differ on each call.
	LocalVolatile
)

// Call is one place in a statement where a function is called. One goroutine uses it at a time.
type Call struct {
	*Env
	// Args are the arguments' actual types, and Result the call's.
	Args   []types.Type
	Result types.Type
	// Memo is the function's own, to keep what it worked out for the last row, such as a compiled pattern.
	Memo any
}

// Signature names f in a tree, as in "date_trunc(text,timestamptz)".
func (f *Function) Signature() string { return Signature(f.Name, f.Args...) }

// Signature is the name in a tree of the function that is declared with these arguments.
func Signature(name string, args ...types.Type) string {
	var b strings.Builder
	b.WriteString(name)
	b.WriteByte('(')
	for i, t := range args {
		if i > 0 {
			b.WriteByte(',')
		}
		b.WriteString(string(t.Kind))
		if t.Array {
			b.WriteString("[]")
		}
	}
	b.WriteByte(')')
	return b.String()
}

// Of lists argument types.
func Of(args ...types.Type) []types.Type { return args }
