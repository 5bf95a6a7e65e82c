package command

import (
	"log/slog"
	"slices"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/ledger"
)

// maxDepth bounds commands within commands, so that a script or a remote call that runs itself ends.
const maxDepth = 16

// Registry holds a node's commands. Once they are added, any number of goroutines may use it.
type Registry struct {
	variables Variables
	view      func() *ledger.View
	log       *slog.Logger
	commands  []*Command
	// byFirstWord has the longer names first.
	byFirstWord map[string][]*Command
}

// NewRegistry makes a registry that holds only help. view gives the users' present rights, and log hears of administrative acts.
func NewRegistry(variables Variables, view func() *ledger.View, log *slog.Logger) *Registry {
	r := &Registry{variables: variables, view: view, log: log, byFirstWord: map[string][]*Command{}}
	r.Add("Help", r.help())
	return r
}

// Add registers commands, under the name of their family.
func (r *Registry) Add(family string, commands ...*Command) {
	for _, c := range commands {
		c.Family = family
		at := len(r.commands)
		for i, other := range r.commands {
			if other.Family == family {
				at = i + 1
			}
		}
		r.commands = slices.Insert(r.commands, at, c)
		first, _, _ := strings.Cut(c.Name, " ")
		r.byFirstWord[first] = append(r.byFirstWord[first], c)
		slices.SortStableFunc(r.byFirstWord[first], func(a, b *Command) int { return len(b.Name) - len(a.Name) })
	}
}

// Commands lists the commands by family, each in the order in which it was added.
func (r *Registry) Commands() []*Command { return slices.Clip(r.commands) }

// Find gives the command that a text is, or nil.
func (r *Registry) Find(text string) *Command {
	c, _ := r.find(unwrapped(text))
	return c
}

func (r *Registry) find(text string) (_ *Command, rest string) {
	for _, first := range [...]string{"", firstWord(text)} {
		for _, c := range r.byFirstWord[first] {
			if rest, ok := cutKeywords(text, c.Name); ok && (c.Claims == nil || c.Claims(r.args(Caller{}, rest))) {
				return c, rest
			}
		}
	}
	return nil, ""
}

func firstWord(text string) string {
	first, _ := cutBare(skipBlanks(text), `=([{"'`)
	return strings.ToLower(first)
}

func (r *Registry) args(caller Caller, text string) *Args {
	return &Args{reading: &reading{Caller: caller, registry: r, variables: map[string]string{}}, text: text}
}

// Prepare reads a command, which has no effect. It gives nil for a text that is none, and so may be SQL.
// Every door comes through here, so this is where a user is refused, before any argument is looked at.
func (r *Registry) Prepare(caller Caller, text string) (*Call, error) {
	c, rest := r.find(unwrapped(text))
	if c == nil {
		return nil, nil
	}
	if err := r.admit(caller.User, c); err != nil {
		return nil, err
	}
	if caller.Depth++; caller.Depth > maxDepth {
		return nil, pgerr.New(pgerr.StatementTooComplex, "commands run within commands more than %d deep", maxDepth)
	}
	a := r.args(caller, rest)
	a.command = c
	call := c.Read(a)
	a.end()
	for _, o := range a.options {
		a.Fail(o.check())
	}
	if a.Failed() {
		return nil, a.command.withUsage(a.err)
	}
	if call.Command, call.Variables = c, a.variables; call.Changes && caller.ReadOnly {
		return nil, pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot run %q here, as it changes something", c.Title())
	}
	return r.guarded(caller.User, unwrapped(text), call), nil
}

// Require is Prepare for a text that must be a command.
func (r *Registry) Require(caller Caller, text string) (*Call, error) {
	call, err := r.Prepare(caller, text)
	if call == nil && err == nil {
		return nil, r.unknown(text)
	}
	return call, err
}

func (c *Command) withUsage(err error) error {
	e := *pgerr.From(err)
	if e.Hint == "" && (e.Code == pgerr.SyntaxError || e.Code == pgerr.InvalidParameterValue) {
		e.Hint = "Usage: " + c.Usage
	}
	return &e
}

// Title is the command's name, or its usage if it has none.
func (c *Command) Title() string {
	if c.Name == "" {
		title, _, _ := strings.Cut(c.Usage, "\n")
		return title
	}
	return c.Name
}
