package duckdb

import (
	"maps"
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Site is one place where the SQL calls Go. Exactly one of Scalar, Sets and Fold is set.
type Site struct {
	Params []Physical
	Result Physical
	// Scalar makes the function of a row of parameters. Each thread makes its own.
	Scalar func() (eval.Func, error)
	// Sets likewise makes the function whose rows are the result, as a list of records.
	Sets func() (eval.Sets, error)
	// Fold makes the result from the one parameter, a list of records.
	Fold func(records []types.Value) (types.Value, error)
	// Local says that it reads the session, which only one thread may do at a time.
	Local bool
}

func (r *renderer) site(s *Site, args []string) string {
	r.Sites = append(r.Sites, s)
	sql := s.Result.Callback() + "(" + commas(append([]string{r.handle(len(r.Sites) - 1)}, args...)) + ")"
	if s.Result.Storage == Decimal && s.Result.Precision != types.MaxPrecision {
		s.Result.Precision, sql = types.MaxPrecision, "CAST("+sql+" AS "+s.Result.String()+")"
	}
	return sql
}

// fusion is some expressions on their way into one site, and the parameters that DuckDB computes for them.
type fusion struct {
	*renderer
	layout []tree.Column
	args   []string
	// bound holds the variables that are defined inside the site.
	bound           []tree.ColumnID
	volatile, local bool
}

// inGo computes e's own operation in Go, along with whatever under it has no form.
func (r *renderer) inGo(e *tree.Expr) string {
	f := &fusion{renderer: r}
	kept := f.keep(e, false)
	if eval.Fallible(kept) {
		f.rowByRow(e)
	}
	return f.scalar(kept, e.Type, nil)
}

// derived computes in Go a value of type result from that of e, unless that is NULL.
func (r *renderer) derived(e *tree.Expr, result types.Type, derive func(types.Value) (types.Value, error)) string {
	f := &fusion{renderer: r}
	kept := f.operand(e, false)
	f.rowByRow(e)
	return f.scalar(kept, result, derive)
}

// rowByRow keeps a site that can fail to the rows that reach it. DuckDB computes a function of one varying argument
// for a file's whole dictionary, even for values that a condition has ruled out, so the site gets a second, which it ignores.
func (f *fusion) rowByRow(exprs ...*tree.Expr) {
	if len(f.paths) == 0 || len(f.args) == 0 {
		return
	}
	for _, e := range exprs {
		for _, id := range slices.Sorted(maps.Keys(e.Reads())) {
			if _, aliased := f.aliases[id]; !aliased {
				f.args = append(f.args, columnName(id))
				return
			}
		}
	}
	f.volatile = true
}

func (f *fusion) scalar(e *tree.Expr, result types.Type, derive func(types.Value) (types.Value, error)) string {
	layout, env := f.layout, f.env
	return f.call(&Site{Result: PhysicalOf(result), Scalar: func() (eval.Func, error) {
		compute, err := eval.Compile(e, layout, env)
		if err != nil || derive == nil {
			return compute, err
		}
		return func(row rows.Row) (types.Value, error) {
			v, err := compute(row)
			if err != nil || v.IsNull() {
				return types.Null, err
			}
			return derive(v)
		}, nil
	}})
}

func (f *fusion) call(s *Site) string {
	s.Params, s.Local = each(tree.Types(f.layout), PhysicalOf), f.local
	if f.volatile { // this argument keeps DuckDB from folding the call or sharing its result
		f.args = append(f.args, "random()")
	}
	return f.site(s, f.args)
}

// keep takes e's own operation into the site. Under one that may skip an operand everything
// is taken in, since DuckDB computes each parameter for each row.
func (f *fusion) keep(e *tree.Expr, lazy bool) *tree.Expr {
	volatility := builtin.OwnVolatility(e)
	f.volatile, f.local = f.volatile || volatility >= function.Volatile, f.local || volatility == function.Local
	switch e.Op {
	case tree.OpLet, tree.OpAnyElement:
		f.bound, lazy = append(f.bound, e.Column), true
	case tree.OpCase, tree.OpCoalesce, tree.OpAnd, tree.OpOr:
		lazy = true
	}
	return e.MapArgs(func(arg *tree.Expr) *tree.Expr { return f.operand(arg, lazy) })
}

func (f *fusion) operand(e *tree.Expr, lazy bool) *tree.Expr {
	switch {
	case e.Op == tree.OpConst, e.Op == tree.OpColumn && slices.Contains(f.bound, e.Column):
		return e
	case e.Op == tree.OpColumn:
		if !slices.ContainsFunc(f.layout, func(c tree.Column) bool { return c.ID == e.Column }) {
			f.layout, f.args = append(f.layout, tree.Column{ID: e.Column, Type: e.Type}), append(f.args, f.column(e.Column))
		}
		return e
	case e.Query != nil, bindsForSubquery(e), !lazy && f.depth < deepest && !opaque(e.Type) && f.native(e):
		param := tree.Column{ID: f.ids.Next(), Type: e.Type}
		f.layout, f.args = append(f.layout, param), append(f.args, f.expr(e))
		return param.Ref()
	}
	return f.keep(e, lazy)
}

// bindsForSubquery reports whether e defines a variable that a subquery reads, so that it cannot live in Go.
func bindsForSubquery(e *tree.Expr) bool {
	if e.Op != tree.OpLet && e.Op != tree.OpAnyElement {
		return false
	}
	return e.Args[1].Any(func(inner *tree.Expr) bool { return inner.Query != nil && inner.Reads()[e.Column] })
}

func isVolatile(e *tree.Expr) bool { return builtin.OwnVolatility(e) == function.Volatile }

// volatile also counts the functions that read the session, as some change it.
func volatile(e *tree.Expr) bool { return builtin.Volatility(e) >= function.Volatile }
