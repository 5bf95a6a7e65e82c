// Package functiontest checks a family of functions against a real PostgreSQL. It calls
// each entry on a grid of ordinary and extreme arguments, in Go and there, and compares
// the text or the SQLSTATE, and the type. It also checks what an entry claims: Safe,
// Refine and its Postgres form.
package functiontest

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Args lists sample texts by an argument's position, from 0. A text that is not of the
// argument's type is left out, so one list can serve several overloads.
type Args map[int][]string

// Suite is a family and what is special about testing it. The key of
// each map is an entry's signature or, for all its overloads, its name.
type Suite struct {
	Entries []*function.Function
	// Extra adds to an argument's usual Samples, and Only replaces them.
	Extra, Only map[string]Args
	// Zones are tried as well as UTC, for entries that take or give a timestamptz.
	Zones []string
	// Spelling gives the SQL, with $1, $2, …, for a call that PostgreSQL does not write
	// as name(…), and "" for any other. An Internal entry is compared only if it has one.
	Spelling func(f *function.Function, args int) string
	// Messages makes the wording of errors count as well as their SQLSTATEs.
	Messages bool
	// Excused allows a known difference, such as got.Refused().
	Excused func(c Case, want, got Outcome) bool
}

// Check tests each entry that has Eval or Rows, in a subtest named by its signature. Of one
// that is not Immutable it checks only the type. The test's TestMain must call pgtest.Main.
func Check(t *testing.T, s Suite) {
	oracles := map[string]*Oracle{}
	for _, zone := range append([]string{"UTC"}, s.Zones...) {
		oracles[zone] = NewOracle(t, zone)
	}
	for _, f := range s.Entries {
		if f.Eval == nil && f.Rows == nil {
			continue
		}
		t.Run(f.Signature(), func(t *testing.T) {
			c := checker{Suite: s, Complaints: Complaints{T: t}, utc: oracles["UTC"]}
			for _, zone := range s.ZonesFor(f) {
				for _, grid := range s.Grids(t, f, NewEnv(t, zone)) {
					c.checkGrid(grid, oracles[zone])
				}
			}
		})
	}
}

// ZonesFor lists the time zones in which to try an entry.
func (s Suite) ZonesFor(f *function.Function) []string {
	zoned := func(t types.Type) bool { return t.Kind == types.KindTimestamptz }
	if zoned(f.Result) || slices.ContainsFunc(f.Args, zoned) {
		return append([]string{"UTC"}, s.Zones...)
	}
	return []string{"UTC"}
}

// NewEnv is the environment of a statement in a time zone.
func NewEnv(t testing.TB, zone string) *function.Env {
	loaded, err := datetime.LoadZone(zone)
	if err != nil {
		t.Fatal(err)
	}
	return &function.Env{Context: t.Context(), Zone: loaded}
}

type checker struct {
	Suite
	Complaints
	utc *Oracle
}

func (c *checker) checkGrid(grid []Case, oracle *Oracle) {
	f, args := grid[0].Entry, grid[0].Shapes()[0]
	spelling, columns := c.spell(f, len(args)), grid[0].columns(args)
	if f.Volatility != function.Immutable {
		grid = grid[:1]
	}
	var wanted []Outcome
	if spelling != "" {
		queries := make([]Query, len(grid))
		for i, one := range grid {
			queries[i] = one.query(spelling)
		}
		wanted = oracle.Ask(queries...)
		if !slices.EqualFunc(columns, wanted[0].OIDs, func(t types.Type, oid uint32) bool { return t.OID() == oid }) {
			c.T.Fatalf("%s has the types %v; in PostgreSQL %v, giving %s", grid[0], columns, wanted[0].OIDs, wanted[0])
		}
	}
	if f.Volatility != function.Immutable {
		return
	}
	// One Call serves the whole grid, as it does a column, so that a stale Memo shows.
	call := &function.Call{Env: grid[0].Env, Args: grid[0].Types, Result: f.ResultFor(args)}
	var forms []formCase
	for i, one := range grid {
		values, err := one.run(call)
		got := one.outcome(values, err, columns)
		if wanted != nil && !c.acceptable(one, wanted[i], got) {
			c.Add("%s = %s, want %s", one, got, wanted[i])
		}
		if err != nil && f.Safe {
			c.Add("%s is called safe, but fails: %v", one, err)
		}
		if err == nil && f.Refine != nil {
			c.checkRefined(one, values)
		}
		if f.Postgres != nil && f.Eval != nil && !got.Refused() {
			forms = append(forms, one.postgresForms(spelling, values, err)...)
		}
	}
	c.checkForms(forms)
}

func (c *checker) acceptable(one Case, want, got Outcome) bool {
	notFinite := func(text string) bool { return text == "NaN" || text == "Infinity" || text == "-Infinity" }
	return got.Matches(want) || !c.Messages && got.Agrees(want) ||
		got.Refused() && want.OIDs[0] == types.Numeric.OID() && slices.ContainsFunc(want.Values, notFinite) ||
		c.Excused != nil && c.Excused(one, want, got)
}

func (c *checker) spell(f *function.Function, args int) string {
	if c.Spelling != nil {
		if spelling := c.Spelling(f, args); spelling != "" {
			return spelling
		}
	}
	if f.Internal {
		return ""
	}
	plain := function.AsInPostgres(&function.Function{Name: f.Name, Args: make([]types.Type, args)})[0]
	return plain.Postgres(nil, f.Result, nil)
}

func (c Case) query(call string) Query {
	if len(c.Entry.Columns) > 1 {
		call = "* from " + call
	}
	return Query{SQL: fmt.Sprintf("select %s limit %d", call, maxRows), Types: c.Types, Args: c.Texts()}
}

// checkRefined finds a value that storing in its supposed type would change.
func (c *checker) checkRefined(one Case, values []types.Value) {
	for _, args := range one.Shapes() {
		claimed := one.Entry.Refine(args)
		for _, v := range values {
			if v.IsNull() || !claimed.Sized {
				continue
			}
			if stored, err := types.Caster(claimed.Bare(), claimed, false)(v, one.Env.Types()); err != nil || stored != v {
				c.Add("%s = %s, which is no %s (arguments %v)", one, show(claimed, v, one.Env.Types()), claimed, tree.TypesOf(args))
			}
		}
	}
}

// formCase is a call's Postgres form and what it should give.
type formCase struct {
	Case
	query Query
	want  Outcome
}

// postgresForms leaves out a form that is the very call already compared. A store's session is in UTC.
func (c Case) postgresForms(spelling string, values []types.Value, err error) (forms []formCase) {
	seen := []string{""}
	if c.Env.Zone.Name() == "UTC" {
		seen = append(seen, spelling)
	}
	inUTC := c
	inUTC.Env = &function.Env{Zone: datetime.UTC}
	for _, args := range c.Shapes() {
		if form := c.Entry.Postgres(args, c.Entry.ResultFor(args), c.Env.Zone); !slices.Contains(seen, form) {
			seen = append(seen, form)
			forms = append(forms, formCase{c, inUTC.query(form), inUTC.outcome(values, err, c.columns(args))})
		}
	}
	return forms
}

func (c *checker) checkForms(forms []formCase) {
	slices.SortStableFunc(forms, func(a, b formCase) int { return cmp.Compare(a.query.SQL, b.query.SQL) })
	queries := make([]Query, len(forms))
	for i, form := range forms {
		queries[i] = form.query
	}
	for i, got := range c.utc.Ask(queries...) {
		if form := forms[i]; !got.Agrees(form.want) && (c.Excused == nil || !c.Excused(form.Case, got, form.want)) {
			c.Add("%s = %s, but its Postgres form %q gives %s", form.Case, form.want, form.query.SQL, got)
		}
	}
}
