package writeset

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
)

func init() { _ = flag.Set("rapid.seed", "1") }

var (
	keyColumn = schema.Column{ID: "1:k", Type: types.Int8}
	tagColumn = schema.Column{ID: "1:tag", Type: types.Text}
	newColumn = schema.Column{ID: "1:new", Type: types.Int8, Missing: types.NewInt(7)}
	narrow    = &schema.Table{Generation: "g", Columns: []schema.Column{keyColumn, tagColumn}}
	wide      = &schema.Table{Generation: "g", Columns: []schema.Column{keyColumn, tagColumn, newColumn}}
)

// added is a row as the model has it: under the wide definition, and with what it replaces.
type added struct{ key, tag, extra, origin types.Value }

// model is what a write set should hold.
type model struct {
	added     map[int64]added
	removed   []int64
	truncated bool
}

func (m model) clone() model { return model{maps.Clone(m.added), slices.Clone(m.removed), m.truncated} }

type machine struct {
	set    *Set
	model  model
	marks  []Mark
	saved  []model
	serial int
}

const storedRows = 200

func (m *machine) begin(t *rapid.T) (*Table, func() (rows.Row, added)) {
	def := rapid.SampledFrom([]*schema.Table{narrow, wide}).Draw(t, "definition")
	base := rapid.Int64Range(0, 9).Draw(t, "key")
	return m.set.Write(def), func() (rows.Row, added) {
		m.serial++
		a := added{key: types.NewInt((base + int64(m.serial)) % 10), tag: types.NewStr(fmt.Sprint(m.serial)), extra: newColumn.Missing}
		if def == wide {
			a.extra = types.NewInt(int64(m.serial))
		}
		return rows.Row{a.key, a.tag, a.extra}[:len(def.Columns)], a
	}
}

func (m *machine) Insert(t *rapid.T) {
	table, next := m.begin(t)
	chunk := make([]rows.Row, rapid.SampledFrom([]int{1, 2, blockRows, 150}).Draw(t, "count"))
	for i := range chunk {
		chunk[i], m.model.added[table.Next().Row+int64(i)] = next()
	}
	must(t, table.Insert(chunk))
}

func (m *machine) UpdateOrDelete(t *rapid.T) {
	table, next := m.begin(t)
	for range rapid.IntRange(1, 80).Draw(t, "count") {
		place := Place{1, rapid.Int64Range(0, storedRows-1).Draw(t, "row")}
		visible, want := !m.model.truncated && !slices.Contains(m.model.removed, place.Row), types.NewInt(place.Row)
		if rapid.Bool().Draw(t, "pending") {
			var a added
			a, visible = m.model.added[place.Row]
			place.Segment, want = Pending, a.origin
		}
		if table.Shows(place) != visible {
			t.Fatalf("Shows(%v) is %v", place, !visible)
		}
		if !visible {
			continue
		}
		row, a := next()
		origin, err := table.Remove(place, row)
		if must(t, err); origin != want {
			t.Fatalf("the origin of %v is %v, not %v", place, origin, want)
		}
		if place.Segment == Pending {
			delete(m.model.added, place.Row)
		} else {
			m.model.removed = append(m.model.removed, place.Row)
		}
		if a.origin = origin; rapid.Bool().Draw(t, "update") {
			m.model.added[table.Next().Row] = a
			must(t, table.Put(row, origin))
		}
	}
}

func (m *machine) Truncate(*rapid.T) {
	m.set.Truncate(narrow)
	m.model = model{added: map[int64]added{}, truncated: true}
}

func (m *machine) Savepoint(*rapid.T) {
	m.marks, m.saved = append(m.marks, m.set.Mark()), append(m.saved, m.model.clone())
}

func (m *machine) Rollback(t *rapid.T) {
	at := rapid.IntRange(0, len(m.marks)-1).Draw(t, "savepoint")
	must(t, m.set.RollbackTo(m.marks[at]))
	m.marks, m.saved, m.model = m.marks[:at+1], m.saved[:at+1], m.saved[at].clone()
}

func (m *machine) Find(t *rapid.T) {
	table, key := m.set.Table("g"), types.NewInt(rapid.Int64Range(0, 9).Draw(t, "key"))
	if table == nil {
		return
	}
	found, complete, err := table.Finder([]schema.Column{keyColumn}, Placed(nil)).Find(rows.Row{key}, 1<<20)
	must(t, err)
	var want []rows.Row
	for _, n := range slices.Sorted(maps.Keys(m.model.added)) {
		if m.model.added[n].key == key {
			want = append(want, rows.Row{types.NewInt(Pending), types.NewInt(n)})
		}
	}
	if !complete || !slices.EqualFunc(found, want, slices.Equal) {
		t.Fatalf("found %v, want %v", found, want)
	}
}

func (m *machine) Check(t *rapid.T) {
	var additions []added
	var removals []int64
	table := m.set.Table("g")
	if table != nil {
		all, err := rows.Collect(table.Additions(wide.Columns))
		must(t, err)
		for _, row := range all {
			row = append(slices.Clone(row), types.Null)
			additions = append(additions, added{row[0], row[1], row[2], row[3]})
		}
		all, err = rows.Collect(table.Removals(wide.Columns))
		must(t, err)
		for _, row := range all {
			removals = append(removals, PlaceOf(row).Row)
		}
	}
	var want []added
	for _, n := range slices.Sorted(maps.Keys(m.model.added)) {
		want = append(want, m.model.added[n])
	}
	switch {
	case !slices.Equal(additions, want):
		t.Fatalf("added %v, want %v", additions, want)
	case !slices.Equal(removals, m.model.removed):
		t.Fatalf("removed %v, want %v", removals, m.model.removed)
	case (table != nil && table.Truncated()) != m.model.truncated, (table != nil && table.Adds()) != (len(want) > 0):
		t.Fatal("Truncated or Adds is wrong")
	}
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSetAgreesWithModel(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		memory := rapid.SampledFrom([]int64{0, 0, 3000}).Draw(t, "memory")
		m := &machine{set: New(Scratch{dir, memory}), model: model{added: map[int64]added{}}}
		defer m.set.Clear()
		m.Savepoint(t)
		t.Repeat(rapid.StateMachineActions(m))
	})
}

func TestRowUpdatedOftenKeepsAShortChain(t *testing.T) {
	set := New(Scratch{Dir: t.TempDir()})
	defer set.Clear()
	row := rows.Row{types.NewInt(1), types.NewStr("a")}
	must(t, set.Write(narrow).Insert([]rows.Row{row}))
	finder := set.Table("g").Finder([]schema.Column{keyColumn}, Placed(nil))
	for i := range 3000 {
		mark, table := set.Mark(), set.Write(narrow)
		found, _, err := finder.Find(row[:1], 1)
		if must(t, err); len(found) != 1 {
			t.Fatalf("update %d found %v", i, found)
		}
		origin, err := table.Remove(PlaceOf(found[0]), row)
		must(t, err)
		if must(t, table.Put(row, origin)); i%3 == 0 {
			must(t, set.RollbackTo(mark))
		}
	}
	key, _ := appendKey(nil, []schema.Column{keyColumn}, row)
	x, length := finder.index, 0
	for link := x.heads.word(x.bucket(hashOf(key))); link != 0; link = x.nodes.word((link-1)*nodeWords + nodeNext) {
		length++
	}
	if length > 3 {
		t.Errorf("the key's chain has %d nodes", length)
	}
}

func TestUnwritableScratchIsAnError(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	set := New(Scratch{Dir: file, Memory: 1})
	defer set.Clear()
	if err := set.Write(narrow).Insert(rows.NewChunk(blockRows, 2)); !pgerr.Is(err, pgerr.IOError) {
		t.Errorf("got %v, want 58030", err)
	}
}
