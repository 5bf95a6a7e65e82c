package writeset

import (
	"cmp"
	"slices"
	"sync"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// The columns that a log adds to a table's own.
var (
	segmentColumn = schema.Column{ID: tree.AttrSegment, Type: types.Int8}
	rowColumn     = schema.Column{ID: tree.AttrRow, Type: types.Int8}
	// originColumn is the AttrRow of the stored row of which an added row is the new form.
	originColumn = schema.Column{ID: "$origin", Type: types.Int8}
)

// Placed is columns and then the two that say where a row lies.
func Placed(columns []schema.Column) []schema.Column {
	return slices.Concat(columns, []schema.Column{segmentColumn, rowColumn})
}

func withOrigin(columns []schema.Column) []schema.Column {
	return slices.Concat(columns, []schema.Column{originColumn})
}

// Table is a transaction's writes to one table.
type Table struct {
	def                *schema.Table
	placed, withOrigin []schema.Column
	truncated          bool
	// gone holds the stored rows in removed and the added rows in killed.
	gone places

	// mu guards what reading changes too: the logs' open blocks and the indexes.
	mu             sync.Mutex
	added, removed log
	// killed lists the numbers of the added rows that were removed again.
	killed  buffer
	indexes []*index
}

type state struct {
	def                    *schema.Table
	added, removed, killed int64
}

func newTable(def *schema.Table, scratch Scratch) *Table {
	empty := buffer{scratch: scratch}
	t := &Table{gone: places{}, added: log{packed: empty}, removed: log{packed: empty}, killed: empty}
	t.define(def)
	return t
}

func (t *Table) define(def *schema.Table) {
	if t.def == nil || !sameLayout(t.def.Columns, def.Columns) {
		t.placed, t.withOrigin = Placed(def.Columns), withOrigin(def.Columns)
	}
	t.def = def
}

// Definition is the one under which the table was last written.
func (t *Table) Definition() *schema.Table { return t.def }

// Truncated reports whether no stored row is left.
func (t *Table) Truncated() bool { return t.truncated }

// Adds reports whether any added row is left.
func (t *Table) Adds() bool { return t.added.len() > t.killed.words() }

// Removes reports whether any stored row was removed or replaced, other than by truncation.
func (t *Table) Removes() bool { return t.removed.len() > 0 }

// Shows reports whether the row that lay at p is still there.
func (t *Table) Shows(p Place) bool {
	if p.Segment == Pending {
		return t.live(p.Row)
	}
	return !t.truncated && !t.gone.has(p)
}

// Next is where the next added row will lie.
func (t *Table) Next() Place { return Place{Pending, t.added.len()} }

// Insert adds new rows.
func (t *Table) Insert(chunk []rows.Row) error { return t.added.append(t.def.Columns, chunk) }

// Put adds one row: the new form of a row for which Remove gave origin, or with NULL a new one.
func (t *Table) Put(row rows.Row, origin types.Value) error {
	return t.added.append(t.withOrigin, []rows.Row{slices.Concat(row, rows.Row{origin})})
}

// Remove removes a row that is visible, of which old are the values that were read.
func (t *Table) Remove(p Place, old rows.Row) (origin types.Value, err error) {
	t.gone.add(p)
	if p.Segment != Pending {
		origin = types.NewInt(p.Row)
		return origin, t.removed.append(t.placed, []rows.Row{slices.Concat(old, rows.Row{types.NewInt(p.Segment), origin})})
	}
	t.killed.setWord(t.killed.words(), p.Row)
	r, err := t.added.from(p.Row)
	if last := len(r.columns) - 1; last >= 0 && r.columns[last].ID == originColumn.ID {
		origin = r.rows[0][last]
	}
	return origin, cmp.Or(err, t.killed.err)
}

func (t *Table) live(n int64) bool {
	return n >= 0 && n < t.added.len() && !t.gone.has(Place{Pending, n})
}

func (t *Table) state() state {
	return state{t.def, t.added.len(), t.removed.len(), t.killed.words()}
}

func (t *Table) restore(to state) error {
	t.define(to.def)
	for n := to.removed; n < t.removed.len(); {
		r, err := t.removed.from(n)
		if err != nil {
			return err
		}
		for _, row := range r.rows {
			t.gone.remove(PlaceOf(row))
		}
		n = r.end()
	}
	if err := cmp.Or(t.removed.cut(to.removed), t.added.cut(to.added)); err != nil {
		return err
	}
	for _, x := range t.indexes {
		x.upTo = min(x.upTo, to.added)
	}
	for i := to.killed; i < t.killed.words() && t.killed.err == nil; i++ {
		n := t.killed.word(i)
		t.gone.remove(Place{Pending, n})
		for _, x := range t.indexes {
			if err := t.list(x, n, min(n+1, x.upTo)); err != nil {
				return err
			}
		}
	}
	t.killed.resize(to.killed * wordSize)
	return t.killed.err
}

// PlaceOf reads the last two values of a row of Placed columns.
func PlaceOf(row rows.Row) Place { return Place{row[len(row)-2].Int(), row[len(row)-1].Int()} }

func (t *Table) close() {
	t.added.packed.close()
	t.removed.packed.close()
	t.killed.close()
	for _, x := range t.indexes {
		x.close()
	}
}
