package database_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/batch"
	"tributary/operator/database"
	"tributary/operator/partition"
)

// The simulation's tables: one without keys, one that gets two, and one with a key across its partitions.
const keyedTable, timedTable = 1, 2

func simulatedTables() []*schema.Table {
	var all []*schema.Table
	for _, name := range []string{"plain", "keyed", "timed"} {
		all = append(all, table(name, column("tag", types.Int8), column("ts", types.Timestamp), column("a", types.Int4), column("b", types.Int4)))
	}
	all[keyedTable].Indexes = []schema.Index{key("keyed_a", "a")}
	return all
}

// revise publishes a change to one of the tables.
func (s *simulation) revise() {
	tables, at := slices.Clone(s.revisions[len(s.revisions)-1]), s.IntN(3)
	t := tables[at].Clone()
	switch last := len(t.Columns) - 1; s.IntN(4) {
	case 0:
		added := column(fmt.Sprint("c", len(s.revisions)), types.Int4)
		if s.IntN(2) == 0 {
			added.Missing = types.NewInt(7)
		}
		t.Columns = append(t.Columns, added)
	case 1:
		if t.Columns[last].ID != "b" {
			t.Dropped, t.Columns = append(t.Dropped, t.Columns[last].ID), t.Columns[:last]
		}
	case 2:
		if c := &t.Columns[2+s.IntN(last-1)]; c.Type.Equal(types.Int4) {
			*c = c.Widened(types.Int8)
		}
	case 3:
		if at == keyedTable && len(t.Indexes) == 1 {
			t.Indexes = append(t.Indexes, key("keyed_b", "b"))
		} else if at == timedTable && len(t.Indexes) == 0 {
			t.Indexes = append(t.Indexes, key("timed_a", "ts", "a"))
		}
	}
	tables[at] = t
	s.revisions = append(s.revisions, tables)
}

// write is one batch in the making.
type write struct {
	*simulation
	at   *replica
	def  *schema.Table
	rule *schema.Partitioning
	event
}

func (s *simulation) begin(r *replica, table int) *write {
	w := &write{simulation: s, at: r, def: s.revisions[r.revision][table]}
	if w.table = w.def.Generation; table != keyedTable && s.IntN(8) > 0 {
		w.rule = daily
	}
	return w
}

// invent draws from few values, so that keys collide.
func (w *write) invent(tag int64) modelRow {
	day := fmt.Sprintf("2020-01-%02d", 1+w.IntN(3))
	row := modelRow{tag: tag, values: map[tree.AttrID]string{"tag": strconv.FormatInt(tag, 10), "ts": day}}
	for _, c := range w.def.Columns[2:] {
		if row.values[c.ID] = strconv.Itoa(w.IntN(8)); w.IntN(10) == 0 {
			row.values[c.ID] = ""
		}
	}
	if w.rule != nil {
		row.home = day
	}
	return row
}

func (w *write) inventSome() (some []modelRow) {
	for range 1 + w.IntN(3) {
		w.lastTag++
		some = append(some, w.invent(w.lastTag))
	}
	return some
}

func (w *write) values(row modelRow) rows.Row { return w.at.parse(w.def, row.line(w.def))[0] }

func (w *write) live() []modelRow { return w.model.live(w.table, w.at.db.Vector()) }

// commit enters the batch that do commits, if it commits one, in the model.
func (w *write) commit(what string, do func() error) {
	before := maps.Clone(w.at.db.Vector())
	must(w, do())
	for origin, sequence := range w.at.db.Vector() {
		if sequence > before[origin] {
			w.origin, w.sequence = origin, sequence
			w.model = append(w.model, w.event)
			w.note("%s: %s %+v", w.at.name, what, w.event)
		}
	}
}

// change inserts, updates and deletes. It must fail just if it would show two rows with one key.
func (w *write) change(inserts bool, updates, deletes int) {
	stored, shown := w.at.read(w.def), visible(w.def, w.live())
	w.Shuffle(len(stored), func(i, j int) { stored[i], stored[j] = stored[j], stored[i] })
	var removed, added []rows.Row
	for i, row := range stored[:min(updates+deletes, len(stored))] {
		tag := row[0].Int()
		removed, shown = append(removed, removalOf(row)), slices.DeleteFunc(shown, func(r modelRow) bool { return r.tag == tag })
		if i >= updates {
			w.removed = append(w.removed, tag)
			continue
		}
		w.updated = append(w.updated, w.invent(tag))
		added = append(added, append(w.values(w.updated[i]), row[len(row)-1]))
	}
	if inserts {
		w.added = w.inventSome()
	}
	for _, row := range w.added {
		added = append(added, append(w.values(row), types.Null))
	}
	after := slices.Concat(shown, w.updated, w.added)
	w.commit("change", func() error {
		err := w.at.db.Commit(w.Context(), database.Change{Table: w.def, Partitioning: w.rule, Removed: source(removed...), Added: source(added...)})
		if len(visible(w.def, after)) == len(after) {
			return err
		}
		_ = refused(w, err, pgerr.UniqueViolation)
		return nil
	})
}

func (w *write) removeAll(matches func(modelRow) bool) {
	for _, row := range w.live() {
		if matches(row) {
			w.removed = append(w.removed, row.tag)
		}
	}
}

func (w *write) truncate() {
	w.removeAll(func(modelRow) bool { return true })
	if w.def.Name == "timed" && w.IntN(2) == 0 { // it has no receipts, which the model would not forget
		w.commit("discard", func() error { return w.at.db.Discard(w.Context(), w.table) })
		return
	}
	w.commit("truncate", func() error { return w.at.db.Empty(w.Context(), w.table) })
}

func (w *write) dropPartition() {
	snapshot := w.at.snapshot()
	segments := snapshot.Segments(w.table)
	snapshot.Close()
	if len(segments) < 3 { // the last is the active one
		return
	}
	dropped := segments[1+w.IntN(len(segments)-2)]
	w.removeAll(func(row modelRow) bool { return row.home == dayOf(dropped) })
	w.commit("drop "+dropped.Name, func() error {
		_, err := w.at.db.DropPartitions(w.Context(), w.table, []partition.Key{dropped.Key})
		return err
	})
}

// ingest sends a door's next request or, as after an unknown outcome, its last one again, after which it takes a new source.
func (w *write) ingest() {
	d := &w.door
	again := d.Sequence > 0 && w.IntN(2) == 0
	if !again {
		if d.at != w.at.db {
			*d = door{Receipt: batch.Receipt{Source: fmt.Sprint("source", w.lastTag), Lasting: w.IntN(2) == 0}, at: w.at.db}
		}
		d.Sequence++
	} else {
		d.at = nil
	}
	w.added, w.request = w.inventSome(), fmt.Sprint(d.Source, "/", d.Sequence)
	var given []rows.Row
	for i, row := range w.added {
		given = append(given, append(w.values(row), types.NewInt(int64(i+1))))
	}
	shown := visible(w.def, w.live())
	w.added = visible(w.def, slices.Concat(shown, w.added))[len(shown):]
	w.commit("ingest", func() error {
		taken, err := w.at.db.Ingest(w.Context(), database.Intake{Table: w.def, Partitioning: w.rule, Rows: source(given...), Receipt: d.Receipt})
		taken.Duplicates.Close()
		return err
	})
}

// door is the one sender of receipts. Its source lasts for as long as it talks to the same database.
type door struct {
	batch.Receipt
	at *database.Database
}
