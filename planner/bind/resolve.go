package bind

import (
	_ "embed" // for the list of PostgreSQL's functions
	"slices"
	"strings"

	"tributary/dialect/builtin"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// postgresFunctions names PostgreSQL's functions and operators, one a line, so
// that one which we lack is told apart from one that does not exist.
//
//go:embed postgres_functions.txt
var postgresFunctions string

const maxArguments = 100

// request is a call to be resolved.
type request struct {
	name string
	args []*tree.Expr
	// argNames belong to the last arguments.
	argNames   []string
	isOperator bool
	// spread says that the last argument follows VARIADIC.
	spread bool
	at     location
}

// call applies a plain function that a piece of syntax stands for.
func (b *binder) call(name string, at location, args ...*tree.Expr) *tree.Expr {
	return builtin.Apply(b.resolve(request{name: name, args: args, at: at}))
}

// resolve picks the entry that a call means, and converts the arguments for it.
func (b *binder) resolve(r request) (*function.Function, []*tree.Expr) {
	c := r.pick(r.matches())
	return c.entry, b.arguments(c, r)
}

func (r request) matches() []candidate {
	var candidates []candidate
	for _, f := range builtin.Named(r.name) {
		if r.spread && f.Variadic {
			if f = f.Spread(); f == nil {
				continue
			}
		}
		if c, ok := r.layOut(f); ok && !f.Internal {
			candidates = append(candidates, c)
		}
	}
	return choose(candidates, tree.TypesOf(r.args), r.isOperator)
}

// layOut says which of f's parameters each argument fills, if the call has f's shape.
func (r request) layOut(f *function.Function) (c candidate, ok bool) {
	required := len(f.Args) - len(f.Defaults)
	if len(r.args) < required || len(r.args) > len(f.Args) && !f.Variadic {
		return c, false
	}
	c = candidate{entry: f, declared: make([]types.Type, len(r.args)), slots: make([]int, len(r.args))}
	positional := len(r.args) - len(r.argNames)
	for i := range r.args {
		slot := i
		if i >= positional {
			if slot = slices.Index(f.ArgNames, r.argNames[i-positional]); slot < positional {
				return c, false
			}
		}
		c.slots[i], c.declared[i] = slot, f.Arg(slot)
	}
	for slot := range required {
		if !slices.Contains(c.slots, slot) {
			return c, false
		}
	}
	return c, true
}

func (r request) pick(matches []candidate) candidate {
	if len(matches) == 1 {
		return matches[0]
	}
	what, shape := "function", r.shape()
	if r.isOperator {
		what = "operator"
	}
	var err *pgerr.Error
	switch {
	case len(matches) > 1 && r.isOperator:
		err = pgerr.New(pgerr.AmbiguousFunction, "operator is not unique: %s", shape)
	case len(matches) > 1:
		err = pgerr.New(pgerr.AmbiguousFunction, "function %s is not unique", shape)
	case len(builtin.Named(r.name)) == 0 && comparisons[r.name] == "" && strings.Contains(postgresFunctions, "\n"+r.name+"\n"):
		unsupported(r.at, "%s %s", what, r.name)
	case r.isOperator:
		err = pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s", shape)
	default:
		err = pgerr.New(pgerr.UndefinedFunction, "function %s does not exist", shape)
	}
	if len(matches) > 1 {
		raise(r.at, err.WithHint("Could not choose a best candidate %s. You might need to add explicit type casts.", what))
	}
	raise(r.at, err.WithHint("No %s matches the given name and argument types. You might need to add explicit type casts.", what))
	return candidate{}
}

// shape prints the call with its arguments' types.
func (r request) shape() string {
	parts := make([]string, len(r.args))
	for i, arg := range r.args {
		parts[i] = arg.Type.Bare().String()
		if named := i - len(r.args) + len(r.argNames); named >= 0 {
			parts[i] = r.argNames[named] + " => " + parts[i]
		}
	}
	if r.isOperator {
		return strings.Join(slices.Insert(parts, len(parts)-1, r.name), " ")
	}
	return r.name + "(" + strings.Join(parts, ", ") + ")"
}

// arguments converts a call's arguments to the chosen signature, in its order and with its defaults.
func (b *binder) arguments(c candidate, r request) []*tree.Expr {
	f := c.entry
	p, _ := resolvePolymorphs(c.declared, tree.TypesOf(r.args))
	args := make([]*tree.Expr, max(len(f.Args), len(r.args)))
	for i, slot := range c.slots {
		args[slot] = r.args[i]
	}
	var polymorphic []int
	for i, arg := range args {
		if arg == nil {
			arg = tree.Null(types.Unknown)
			if text := f.Defaults[i-len(f.Args)+len(f.Defaults)]; text != "NULL" {
				arg.Value = types.NewStr(text)
			}
		}
		switch t := f.Arg(i); {
		case t.Kind == types.KindAny && t.Array && !arg.Type.Array:
			fail(start(arg), pgerr.DatatypeMismatch, "VARIADIC argument must be an array")
		case t.Kind == types.KindAny:
			args[i] = b.typed(arg)
		case !function.Polymorphic(t):
			args[i] = b.convert(arg, t, types.Implicit)
		case p.actual(t).Kind == types.KindUnknown:
			fail(nowhere, pgerr.DatatypeMismatch, "could not determine polymorphic type because input has type unknown")
		default:
			if args[i] = b.convert(arg, p.actual(t), types.Implicit); args[i].Type.Is(types.KindNumeric) {
				polymorphic = append(polymorphic, i)
			}
		}
	}
	alignNumerics(f, args, polymorphic)
	return args
}

// alignNumerics gives the numerics that stand for one polymorphic type the result's
// modifiers, since such a function may hand any of them back as it is.
func alignNumerics(f *function.Function, args []*tree.Expr, positions []int) {
	if len(positions) == 0 {
		return
	}
	list := make([]*tree.Expr, len(positions))
	for i, at := range positions {
		if list[i] = args[at]; f.Refine == nil && function.Polymorphic(f.Result) {
			list[i] = tree.Cast(list[i], types.Numeric)
		}
	}
	for i, e := range alike(list) {
		args[positions[i]] = e
	}
}
