package ledger

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/types"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// site is a ledger whose clock stands still, so that of two sites' rival entries the earlier site's come first.
type site struct {
	*Ledger
	t *testing.T
}

func newSite(t *testing.T, name string, second int64) *site {
	return openSite(t, Config{
		Path: filepath.Join(t.TempDir(), "odd ?#% name.db"),
		Node: name,
		Now:  func() time.Time { return time.Unix(second, 0) },
	})
}

func openSite(t *testing.T, config Config) *site {
	t.Helper()
	l, err := Open(config)
	must(t, err)
	s := &site{l, t}
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func (s *site) restart() {
	s.t.Helper()
	must(s.t, s.Close())
	l, err := Open(s.config)
	must(s.t, err)
	s.Ledger = l
}

func (s *site) publish(changes ...Change) {
	s.t.Helper()
	must(s.t, s.Publish(changes...))
}

func (s *site) pull(from *site) {
	s.t.Helper()
	for entries := from.Missing(s.View().Heads()); len(entries) > 0; entries = from.Missing(s.View().Heads()) {
		must(s.t, s.Receive(entries))
	}
}

func level(a, b *site) {
	a.t.Helper()
	a.pull(b)
	b.pull(a)
	equal(a.t, describe(a.View()), describe(b.View()))
}

// newTable takes columns as "name kind".
func newTable(v *View, db, name string, columns ...string) *schema.Table {
	t := &schema.Table{Database: db, Name: name}
	for _, column := range columns {
		addColumn(t, column)
	}
	t.Generation = v.NewGeneration(t)
	return t
}

func addColumn(t *schema.Table, column string) {
	name, kind, _ := strings.Cut(column, " ")
	t.Columns = append(t.Columns, schema.Column{ID: t.NewColumnID(name), Name: name, Type: types.Type{Kind: types.Kind(kind)}})
}

func dropColumn(t *schema.Table, at int) {
	id := t.Columns[at].ID
	t.Dropped, t.Columns = append(t.Dropped, id), slices.Delete(t.Columns, at, at+1)
	t.Indexes = without(t.Indexes, func(x schema.Index) bool { return x.Has(id) })
}

func addIndex(t *schema.Table, name string, at int) {
	t.Indexes = append(t.Indexes, schema.Index{Name: name, Columns: []schema.IndexColumn{{ID: t.Columns[at].ID}}})
}

func (s *site) create(name string, columns ...string) *schema.Table {
	s.t.Helper()
	t := newTable(s.View(), DefaultDatabase, name, columns...)
	s.publish(s.View().PutTable(t))
	return t
}

func (s *site) alter(name string, change func(*schema.Table)) {
	s.t.Helper()
	t := s.table(name).Clone()
	change(t)
	s.publish(s.View().PutTable(t))
}

func (s *site) table(name string) *schema.Table { return s.View().Table(DefaultDatabase, name) }

func shape(t *schema.Table) string {
	var parts []string
	for _, c := range t.Columns {
		parts = append(parts, c.Name+" "+string(c.Type.Kind))
	}
	for _, x := range t.Indexes {
		parts = append(parts, "index "+x.Name)
	}
	return t.Name + "(" + strings.Join(parts, ", ") + ")"
}

// describe spells out what every look-up gives.
func describe(v *View) string {
	var sealed []bool
	for _, p := range v.Policies(AnyType) {
		sealed = append(sealed, v.Sealed(p))
	}
	return asJSON([]any{v.Digest(), v.Heads(), sealed}) + definitions(v)
}

// definitions is the part of describe that says what there is.
func definitions(v *View) string {
	all := map[string]any{"nodes": v.Nodes(), "masters": v.Masters(), "users": v.Users()}
	for g := range v.grants {
		all["grant "+asJSON(g)] = v.Granted(g)
	}
	for _, db := range v.Databases() {
		all["database "+db] = []any{v.Tables(db), v.Views(db), rulesOf(v, db), newTable(v, db, "a").Generation}
	}
	for g := range v.tables {
		all["table "+string(g)] = []any{v.TableOf(g), v.Dropped(g), v.Hosts(g), v.Conflict(g), v.Blocks(g, "1:id", "n0")}
	}
	for _, cluster := range v.Clusters() {
		all["cluster "+cluster] = v.Operators(cluster)
	}
	for i, p := range v.Policies(AnyType) {
		all["policy "+asJSON(i)] = p.JSON(Local)
	}
	return asJSON(all)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !sameJSON(got, want) {
		t.Fatalf("got  %s\nwant %s", asJSON(got), asJSON(want))
	}
}

func fails(t *testing.T, err error, code pgerr.Code, text string) {
	t.Helper()
	if !pgerr.Is(err, code) || !strings.Contains(err.Error()+pgerr.From(err).Detail, text) {
		t.Fatalf("got %v, want %s with %q", err, code, text)
	}
}

func rulesOf(v *View, db string) []schema.PartitionRule {
	return slices.DeleteFunc(v.PartitionRules(), func(rule schema.PartitionRule) bool { return rule.Database != db })
}
