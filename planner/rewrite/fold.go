package rewrite

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Folder computes whatever is the same for every row of a statement.
type Folder struct {
	Env    *function.Env
	Params []types.Value
	// Err is the first failure of an immutable expression, which is left in the tree.
	Err error
}

// Rel folds every expression under r, and drops the operators that can give no row.
func (f *Folder) Rel(r *tree.Rel) *tree.Rel {
	r = r.MapInputs(f.Rel).MapExprs(f.Expr)
	switch r.Op {
	case tree.Filter:
		return filtered(r.In(), asCondition(r.Where))
	case tree.Join:
		return r.In().Joined(r.Join, r.Inputs[1], asCondition(r.Where))
	}
	return r
}

func filtered(r *tree.Rel, conditions ...*tree.Expr) *tree.Rel {
	if IsEmpty(r) || slices.ContainsFunc(conditions, isNeverTrue) {
		return tree.Empty(r.Output())
	}
	return r.Filtered(slices.DeleteFunc(slices.Clone(conditions), (*tree.Expr).IsTrue)...)
}

// IsEmpty reports whether r is plainly without rows.
func IsEmpty(r *tree.Rel) bool { return r.Op == tree.Values && len(r.Rows) == 0 }

// WithoutEmptyArms is a union less the arms that are plainly without rows.
func WithoutEmptyArms(union *tree.Rel) *tree.Rel {
	return tree.UnionOf(union.Columns, slices.DeleteFunc(slices.Clone(union.Inputs), func(arm *tree.Rel) bool {
		for arm.Op == tree.Project || arm.Op == tree.Filter {
			arm = arm.In()
		}
		return IsEmpty(arm)
	}))
}

// isNeverTrue reports whether e is the constant false or NULL.
func isNeverTrue(e *tree.Expr) bool { return e.Op == tree.OpConst && !e.IsTrue() }

// asCondition simplifies e where NULL has the same effect as false.
func asCondition(e *tree.Expr) *tree.Expr {
	switch {
	case isNeverTrue(e):
		return tree.Bool(false)
	case e.Op == tree.OpAnd || e.Op == tree.OpOr:
		return connective(e, asCondition)
	}
	return e
}

// Expr folds an expression.
func (f *Folder) Expr(e *tree.Expr) *tree.Expr {
	switch e.Op {
	case tree.OpConst, tree.OpColumn:
		return e
	case tree.OpParam:
		if e.Index < len(f.Params) {
			return tree.Const(e.Type, f.Params[e.Index])
		}
		f.fail(pgerr.New(pgerr.UndefinedParameter, "there is no parameter $%d", e.Index+1))
		return e
	case tree.OpAnd, tree.OpOr:
		return connective(e, f.Expr)
	case tree.OpCase:
		return f.branches(e)
	case tree.OpCoalesce:
		return f.coalesce(e)
	}
	e = e.MapArgs(f.Expr)
	switch {
	case e.Query != nil:
		return knownSubquery(e.WithQuery(f.Rel(e.Query)))
	case e.Op == tree.OpLet && e.Args[0].Op == tree.OpConst:
		return f.Expr(e.Args[1].Substitute(map[tree.ColumnID]*tree.Expr{e.Column: e.Args[0]}))
	case e.Op == tree.OpAnyElement:
		return f.anyElement(e)
	case isStrict(e) && slices.ContainsFunc(e.Args, isNull):
		return tree.Null(e.Type)
	case allConstant(e.Args):
		return f.computed(e)
	}
	return f.simplified(e)
}

func (f *Folder) fail(err error) {
	if f.Err == nil {
		f.Err = err
	}
}

func isNull(e *tree.Expr) bool { return e.Op == tree.OpConst && e.Value.IsNull() }

// isStrict reports whether any NULL argument makes e NULL.
func isStrict(e *tree.Expr) bool {
	if e.Op == tree.OpCall {
		f := builtin.Lookup(e.Func)
		return f != nil && f.Eval != nil && !f.SeesNull
	}
	return e.Op == tree.OpCast || e.Op == tree.OpNot || e.Op == tree.OpField || e.Op.IsComparison()
}

func (f *Folder) computed(e *tree.Expr) *tree.Expr {
	if entry := builtin.Lookup(e.Func); entry != nil && entry.Eval == nil || !builtin.Repeatable(e) {
		return e
	}
	volatility := builtin.OwnVolatility(e)
	if volatility == function.Local && f.Env.Session == nil {
		return e
	}
	v, err := eval.Constant(e, f.Env)
	if err == nil {
		return tree.Const(e.Type, v)
	}
	if volatility == function.Immutable {
		f.fail(err)
	}
	return e
}

// connective simplifies AND or OR, visiting no term after one that decides it.
func connective(e *tree.Expr, visit func(*tree.Expr) *tree.Expr) *tree.Expr {
	decider := e.Op == tree.OpOr
	var terms []*tree.Expr
	for _, arg := range e.Args {
		switch term := visit(arg); {
		case term.Op != tree.OpConst || term.Value.IsNull():
			terms = append(terms, term)
		case term.Value.Bool() == decider:
			return term
		}
	}
	if len(terms) > 0 && !slices.ContainsFunc(terms, func(term *tree.Expr) bool { return !isNull(term) }) {
		return terms[0]
	}
	if decider {
		return tree.Or(terms...)
	}
	return tree.And(terms...)
}

// branches folds a CASE, but not the results that a constant condition rules out.
func (f *Folder) branches(e *tree.Expr) *tree.Expr {
	var args []*tree.Expr
	otherwise := e.Args[len(e.Args)-1]
	for i := 0; i+1 < len(e.Args); i += 2 {
		condition := asCondition(f.Expr(e.Args[i]))
		if condition.IsTrue() {
			otherwise = e.Args[i+1]
			break
		}
		if !isNeverTrue(condition) {
			args = append(args, condition, f.Expr(e.Args[i+1]))
		}
	}
	if len(args) == 0 {
		return f.Expr(otherwise)
	}
	return &tree.Expr{Op: tree.OpCase, Type: e.Type, Args: append(args, f.Expr(otherwise))}
}

func (f *Folder) coalesce(e *tree.Expr) *tree.Expr {
	var args []*tree.Expr
	for _, arg := range e.Args {
		if arg = f.Expr(arg); isNull(arg) {
			continue
		}
		if args = append(args, arg); arg.Op == tree.OpConst {
			break
		}
	}
	switch len(args) {
	case 0:
		return tree.Null(e.Type)
	case 1:
		return args[0]
	}
	return &tree.Expr{Op: tree.OpCoalesce, Type: e.Type, Args: args}
}

// anyElement turns x = ANY of an array that is spelt out into IN, which stores and pruning understand.
func (f *Folder) anyElement(e *tree.Expr) *tree.Expr {
	array, test := e.Args[0], e.Args[1]
	if isNull(array) {
		return tree.Null(types.Bool)
	}
	if array.Op != tree.OpConst || test.Op != tree.OpEq || test.Args[0].Reads()[e.Column] {
		return e
	}
	var members []*tree.Expr
	for _, v := range array.Value.Elements() {
		members = append(members, test.Args[1].Substitute(map[tree.ColumnID]*tree.Expr{e.Column: tree.Const(array.Type.Element(), v)}))
	}
	return f.Expr(among(test.Args[0], members))
}

func among(x *tree.Expr, members []*tree.Expr) *tree.Expr {
	if len(members) == 0 {
		return tree.Bool(false)
	}
	return tree.Test(tree.OpIn, append([]*tree.Expr{x}, members...)...)
}

// knownSubquery replaces a subquery whose rows are constants.
func knownSubquery(e *tree.Expr) *tree.Expr {
	q := e.Query
	if q.Op != tree.Values || !q.AllExprs(func(e *tree.Expr) bool { return e.Op == tree.OpConst }) {
		return e
	}
	switch {
	case e.Op == tree.OpExists:
		return tree.Bool(len(q.Rows) > 0)
	case e.Op == tree.OpScalar && len(q.Rows) == 0:
		return tree.Null(e.Type)
	case e.Op == tree.OpScalar && len(q.Rows) == 1:
		return q.Rows[0][0]
	case e.Op == tree.OpAnyRow && e.Test == tree.OpEq:
		return among(e.Args[0], slices.Concat(q.Rows...))
	}
	return e
}
