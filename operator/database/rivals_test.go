package database_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/database"
	"tributary/operator/partition"
	"tributary/operator/store/storetest"
)

// twins is two replicas of one table on different stores. The rows of first come before those of second.
type twins struct {
	*testing.T
	first, second *fixture
	def           *schema.Table
}

func newTwins(t *testing.T, def *schema.Table) *twins {
	t.Parallel()
	p := &twins{T: t, first: newFixture(t, "sqlite"), second: newFixture(t, "psql"), def: def}
	for _, f := range p.both() {
		f.db.KeepRows(true)
		must(t, f.db.Define(t.Context(), def))
		must(t, f.db.Empty(t.Context(), def.Generation))
	}
	if p.first.db.Written().Origin > p.second.db.Written().Origin {
		p.first, p.second = p.second, p.first
	}
	return p
}

func (p *twins) both() []*fixture { return []*fixture{p.first, p.second} }

func (p *twins) exchange() {
	p.Helper()
	for i, from := range p.both() {
		to := p.both()[1-i]
		var parts [][]byte
		_, err := from.db.Missing(p.Context(), to.db.Vector(), func(part []byte) error {
			parts = append(parts, slices.Clone(part))
			return nil
		})
		must(p, err)
		_, err = to.db.Apply(p.Context(), func(tree.Generation) (*schema.Table, error) { return p.def, nil }, inMemory(parts))
		must(p, err)
	}
}

func (p *twins) define(change func(*schema.Table)) {
	p.Helper()
	p.def = p.def.Clone()
	change(p.def)
	for _, f := range p.both() {
		must(p, f.db.Define(p.Context(), p.def))
	}
}

// converge has the replicas exchange their batches, and checks the rows of both. Those after a minus are set aside.
func (p *twins) converge(lines ...string) {
	p.Helper()
	p.exchange()
	var visible, aside []string
	for _, line := range lines {
		if rest, lost := strings.CutPrefix(line, "-"); lost {
			aside = append(aside, rest)
		} else {
			visible = append(visible, line)
		}
	}
	for _, f := range p.both() {
		f.expect(p.def, visible...)
		var losers []rows.Row
		for _, c := range f.conflicts() {
			if losers = append(losers, c.Row); c.Winner == nil {
				p.Errorf("nothing keeps %v out", c.Row)
			}
		}
		slices.SortFunc(losers, func(a, b rows.Row) int { return cmp.Compare(a[0].Int(), b[0].Int()) })
		storetest.Same(p, "rows set aside", losers, f.parse(p.def, aside...))
	}
}

func (f *fixture) conflicts() (all []database.Conflict) {
	s := f.snapshot()
	defer s.Close()
	must(f, s.Conflicts(func(some []database.Conflict) error {
		all = append(all, some...)
		return nil
	}))
	return all
}

// rewrite updates the visible row with that id, or deletes it if line is empty.
func (p *twins) rewrite(f *fixture, id int64, line string) {
	p.Helper()
	all := f.read(p.def)
	row := all[slices.IndexFunc(all, func(row rows.Row) bool { return row[0].Int() == id })]
	c := database.Change{Table: p.def, Removed: source(removalOf(row))}
	if line != "" {
		c.Added = source(append(f.parse(p.def, line)[0], row[len(row)-1]))
	}
	must(p, f.db.Commit(p.Context(), c))
}

func twoKeys() *schema.Table {
	t := table("t", column("id", types.Int4), column("a", types.Text), column("b", types.Int4))
	t.Indexes = []schema.Index{key("t_a", "a"), key("t_b", "b")}
	return t
}

func TestRivalsFollowTheLiveRows(t *testing.T) {
	p := newTwins(t, twoKeys())
	must(t, p.first.insert(p.def, nil, "1|x|1", "2||"))
	must(t, p.second.insert(p.def, nil, "3|x|2", "4||"))
	p.converge("1|x|1", "2||", "4||", "-3|x|2")
	if c := p.second.conflicts()[0]; c.Key.Name != "t_a" || c.Winner[0].Int() != 1 {
		t.Errorf("got the conflict %v", c)
	}
	_ = refused(t, p.second.insert(p.def, nil, "5|x|9"), pgerr.UniqueViolation)

	// A row that is set aside keeps nothing out, until it returns.
	must(t, p.second.insert(p.def, nil, "5|y|2"))
	p.converge("1|x|1", "2||", "4||", "5|y|2", "-3|x|2")
	p.rewrite(p.first, 1, "1|z|1")
	p.converge("1|z|1", "2||", "3|x|2", "4||", "-5|y|2")

	// Updates make a collision, and the loser is updated by a replica that still sees it.
	p.rewrite(p.first, 2, "2|q|")
	p.rewrite(p.second, 4, "4|q|7")
	p.converge("1|z|1", "2|q|", "3|x|2", "-4|q|7", "-5|y|2")
	p.rewrite(p.second, 2, "")
	p.second.expect(p.def, "1|z|1", "3|x|2", "4|q|7")
	p.rewrite(p.second, 4, "4|q|8")
	p.converge("1|z|1", "3|x|2", "4|q|8", "-5|y|2")

	count, err := p.first.db.DropConflicts(t.Context(), p.def.Generation)
	if must(t, err); count != 1 {
		t.Errorf("%d rows were dropped", count)
	}
	p.rewrite(p.second, 3, "")
	p.converge("1|z|1", "4|q|8")
}

func TestRivalsFollowTheDefinition(t *testing.T) {
	def := twoKeys()
	def.Indexes = nil
	p := newTwins(t, def)
	must(t, p.first.insert(p.def, nil, "1|x|1"))
	must(t, p.second.insert(p.def, nil, "2|x|2", "3|y|3", "4|y|4", "5||5", "6||6"))
	p.define(func(t *schema.Table) { t.Indexes = []schema.Index{key("t_a", "a")} })
	p.converge("1|x|1", "3|y|3", "5||5", "6||6", "-2|x|2", "-4|y|4")

	p.define(func(t *schema.Table) {
		t.Columns, t.Dropped = append(t.Columns[:2], column("c", types.Int4)), []tree.AttrID{"b"}
		t.Columns[0].Type, t.Columns[1].Name, t.Columns[2].Missing = types.Int8, "renamed", types.NewInt(7)
	})
	p.first.restart()
	p.first.db.KeepRows(true)
	p.converge("1|x|7", "3|y|7", "5||7", "6||7", "-2|x|7", "-4|y|7")
	p.define(func(t *schema.Table) {
		t.Columns, t.Dropped, t.Indexes = slices.Delete(t.Columns, 1, 2), append(t.Dropped, "a"), nil
	})
	p.converge("1|7", "2|7", "3|7", "4|7", "5|7", "6|7")
}

func TestRivalsAcrossPartitions(t *testing.T) {
	p := newTwins(t, readings(key("t_key", "ts", "v")))
	must(t, p.first.insert(p.def, daily, "1|2020-01-01|x", "2|2020-01-02|x", "3|2020-03-01|x"))
	must(t, p.second.insert(p.def, monthly, "4|2020-01-01|x", "5|2020-01-02|x"))
	must(t, p.second.insert(p.def, daily, "6|2020-03-01|x", "7|2020-04-01|x"))
	p.converge("1|2020-01-01|x", "2|2020-01-02|x", "3|2020-03-01|x", "7|2020-04-01|x", "-4|2020-01-01|x", "-5|2020-01-02|x", "-6|2020-03-01|x")

	var keys []partition.Key
	for _, row := range p.first.parse(p.def, "|2020-01-01", "|2020-03-01") {
		day, _ := partition.Of(*daily, types.Timestamp, row[1])
		keys = append(keys, partition.Key{Column: "ts", Range: day})
	}
	_, err := p.second.db.DropPartitions(t.Context(), p.def.Generation, keys)
	must(t, err)
	p.converge("2|2020-01-02|x", "4|2020-01-01|x", "7|2020-04-01|x", "-5|2020-01-02|x")

	// TRUNCATE takes the rows that it has seen, and so promotes one that it has not.
	must(t, p.first.insert(p.def, nil, "8|2020-05-01|x"))
	must(t, p.second.insert(p.def, nil, "9|2020-05-01|x"))
	must(t, p.first.db.Empty(t.Context(), p.def.Generation))
	p.converge("9|2020-05-01|x")
}

func TestManyRivals(t *testing.T) {
	p := newTwins(t, twoKeys())
	var winners, losers, all []string
	for i := range rows.ChunkSize + 10 {
		winners, losers = append(winners, fmt.Sprintf("%d||%[1]d", i)), append(losers, fmt.Sprintf("%d|x%[1]d|%[1]d", i))
		all = append(all, winners[i], "-"+losers[i])
	}
	must(t, p.first.insert(p.def, nil, winners...))
	must(t, p.second.insert(p.def, nil, losers...))
	p.converge(all...)
	var removals []rows.Row
	for _, row := range p.first.read(p.def) {
		removals = append(removals, removalOf(row))
	}
	must(t, p.first.db.Commit(t.Context(), database.Change{Table: p.def, Removed: source(removals...)}))
	p.converge(losers...)
}
