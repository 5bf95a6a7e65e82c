package command

import (
	"maps"
	"strings"

	"tributary/dialect/pgerr"
)

// maxNesting bounds parentheses within parentheses.
const maxNesting = 32

// Args is what is left of a command's text. It keeps the first error, after which it
// gives empty values and takes nothing, so a command is read without checking each step.
type Args struct {
	*reading
	text    string
	nesting int
}

// reading is what the parts of one command share.
type reading struct {
	Caller Caller

	registry  *Registry
	command   *Command
	err       error
	variables map[string]string
	options   []*Options
}

// Fail notes an error, unless it is nil or there is one already.
func (a *Args) Fail(err error) {
	if a.err == nil {
		a.err = err
	}
}

// Failf notes a syntax error. The caller is shown the command's usage with it.
func (a *Args) Failf(format string, args ...any) { a.Fail(syntaxError(format, args...)) }

// Failed reports whether there has been an error.
func (a *Args) Failed() bool { return a.err != nil }

// AtEnd reports whether nothing is left to read, as is so after an error.
func (a *Args) AtEnd() bool { return a.Failed() || isEnd(a.text) }

// Sees reports whether these keywords come next, in any case.
func (a *Args) Sees(keywords string) bool {
	_, ok := cutKeywords(a.text, keywords)
	return ok && !a.Failed()
}

// Keyword takes these keywords, if they come next.
func (a *Args) Keyword(keywords string) bool {
	ok := a.Sees(keywords)
	if ok {
		a.text, _ = cutKeywords(a.text, keywords)
	}
	return ok
}

// Expect takes these keywords, or fails.
func (a *Args) Expect(keywords string) {
	if !a.Keyword(keywords) {
		a.Missing(`"` + keywords + `"`)
	}
}

// Symbol takes these characters, if they come next.
func (a *Args) Symbol(symbol string) bool {
	rest, ok := strings.CutPrefix(a.Peek(), symbol)
	if ok {
		a.text = rest
	}
	return ok
}

// Missing fails, saying what should have come next.
func (a *Args) Missing(what string) {
	if a.AtEnd() {
		a.Failf("the command ends where %s should follow", what)
	} else {
		a.Failf("expected %s at or near %q", what, a.near())
	}
}

// near is the next word, to show in an error.
func (a *Args) near() string {
	text := a.Peek()
	word, _ := cutBare(text[1:], "=")
	return strings.ToValidUTF8(Masked((text[:1] + word)[:min(1+len(word), 40)]), "")
}

// Peek gives all that is left, from the next word on, and takes nothing. With Skip it serves a grammar of one's own.
func (a *Args) Peek() string {
	if a.Failed() {
		return ""
	}
	return skipBlanks(a.text)
}

// Skip takes so many bytes of what Peek gives.
func (a *Args) Skip(length int) {
	if !a.Failed() {
		a.text = a.Peek()[length:]
	}
}

// Rest takes all that is left, as it is written, and fails if that is nothing. what names it, as in "a query".
func (a *Args) Rest(what string) string {
	if a.AtEnd() {
		a.Missing(what)
	}
	text := strings.TrimRight(a.Peek(), blanks)
	a.text = ""
	return strings.TrimRight(strings.TrimSuffix(text, ";"), blanks)
}

// Written takes a value and leaves its variables as they are. A bare one also ends before any of stops.
func (a *Args) Written(what, stops string) Value {
	if a.AtEnd() {
		a.Missing(what)
		return Value{}
	}
	word, rest, err := cutWord(a.Peek(), stops)
	if a.Fail(err); word == (Value{}) {
		a.Missing(what)
	}
	a.text = rest
	return word
}

// Until takes a value. A bare one also ends before any of stops.
func (a *Args) Until(what, stops string) Value { return a.Expanded(a.Written(what, stops)) }

// Value takes a value of any form. what names it in an error, as in "a file".
func (a *Args) Value(what string) Value { return a.Until(what, "") }

// Name takes the name of a database, a table or a column.
func (a *Args) Name(what string) string {
	if a.Sees("where") {
		a.Missing(what)
	}
	return a.nameOf(what, a.Value(what))
}

func (a *Args) nameOf(what string, v Value) string {
	if v.Text == "" || v.Form == Object || v.Form == Group {
		a.Failf("%s must be a name that is not empty", what)
	}
	return v.Name()
}

// Within reads what stood in parentheses, and fails if some of it is left over.
func (a *Args) Within(group Value, read func(inner *Args)) {
	switch {
	case group.Form != Group:
		a.Failf("expected parentheses at or near %q", Masked(group.Text))
	case a.nesting >= maxNesting:
		a.Fail(pgerr.New(pgerr.StatementTooComplex, "parentheses are nested more than %d deep", maxNesting))
	default:
		inner := &Args{a.reading, group.Text, a.nesting + 1}
		read(inner)
		inner.end()
	}
}

// Registry is the one through which the command is being read.
func (a *Args) Registry() *Registry { return a.registry }

// Command reads a text as a command within this one, for the same caller. Its variables count as this one's too.
func (a *Args) Command(text string) Call {
	if a.Failed() {
		return Call{}
	}
	call, err := a.registry.Require(a.Caller, text)
	if err != nil {
		a.Fail(err)
		return Call{}
	}
	maps.Copy(a.variables, call.Variables)
	return *call
}

// HandTo says that the rest of the text is that of another command, whose usage an error is then shown with.
func (a *Args) HandTo(text string) {
	if c := a.registry.Find(text); c != nil && !a.Failed() {
		a.command = c
	}
}

func (a *Args) end() {
	switch {
	case a.AtEnd():
	case strings.HasPrefix(a.Peek(), ";"):
		a.Failf("a command must be sent by itself")
	default:
		a.Failf("unexpected %q", a.near())
	}
}
