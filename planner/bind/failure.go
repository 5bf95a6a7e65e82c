package bind

import (
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
)

// location is a place in the text as the parser gives it: bytes from 0.
type location = int32

const nowhere location = -1

// refusal carries an error up the stack.
type refusal struct{ err *pgerr.Error }

func catch(err *error) {
	switch p := recover().(type) {
	case nil:
	case refusal:
		*err = p.err
	default:
		panic(p)
	}
}

// amend, when deferred, changes a refusal on its way up.
func amend(change func(*pgerr.Error)) {
	switch p := recover().(type) {
	case nil:
	case refusal:
		e := *p.err
		change(&e)
		panic(refusal{&e})
	default:
		panic(p)
	}
}

func raise(at location, err error) { panic(refusal{pgerr.From(err).At(int(at) + 1)}) }

func fail(at location, code pgerr.Code, format string, args ...any) {
	raise(at, pgerr.New(code, format, args...))
}

func unsupported(at location, format string, args ...any) {
	raise(at, pgerr.Unsupported(format, args...))
}

// placed gives a copy of e that stands at a location.
func placed(e *tree.Expr, at location) *tree.Expr {
	c := *e
	c.Pos = int(at) + 1
	return &c
}

// start is where the text of e begins.
func start(e *tree.Expr) location {
	if e == nil {
		return nowhere
	}
	at := location(e.Pos) - 1
	if len(e.Args) > 0 {
		if first := start(e.Args[0]); first >= 0 && (first < at || at < 0) {
			return first
		}
	}
	return at
}
