package sqlite

import (
	"math/rand/v2"
	"slices"

	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/operator/store"
)

// watcher is a writer that unlists the ranges that it changes. Triggers do that for other
// programs, and are off on our own connection, where they would slow every insert.
type watcher struct{ *writer }

// watched runs change, and keeps the ranges true. version is that of the schema after our last
// commit, and the result is what it will be after this one.
func watched(w watcher, version int64, change func(store.Writer) error) (int64, error) {
	before, err := w.schemaVersion()
	if err != nil {
		return 0, err
	}
	if (version == 0 || before != version) && !w.vouchesFor(before) {
		if err := w.forgetAll(); err != nil {
			return 0, err
		}
	}
	if err := change(w); err != nil {
		return 0, err
	}
	after, err := w.schemaVersion()
	if err == nil && after != version {
		_, err = w.ask("INSERT OR REPLACE INTO "+versionBook+" VALUES (1, ?)", nil, number(after))
	}
	return after, err
}

func (w watcher) forgetAll() error {
	for _, sql := range append(slices.Clip(rangeBooks), "DELETE FROM "+rangeBook) {
		if err := w.exec(sql); err != nil {
			return err
		}
	}
	return w.dropTriggers("")
}

// forget stops watching a table, and then makes a change that its ranges or its triggers would not survive.
func (w watcher) forget(table string, change func() error) error {
	if _, err := w.ask("DELETE FROM "+rangeBook+" WHERE name = ?", nil, text(table)); err != nil {
		return err
	}
	if err := w.dropTriggers(table); err != nil {
		return err
	}
	return change()
}

// List implements store.RangeWriter.
func (w watcher) List(table string, s store.Span, note string) (int64, error) {
	if err := w.createTriggers(table); err != nil {
		return 0, err
	}
	if _, err := w.ask("DELETE FROM "+rangeBook+" WHERE name = ? AND last >= ? AND first <= ?", nil, text(table), number(s.First), number(s.Last)); err != nil {
		return 0, err
	}
	id := rand.Int64() | 1 // a counter would begin again if another program dropped the book
	_, err := w.ask("INSERT INTO "+rangeBook+" VALUES (?, ?, ?, ?, ?)", nil, number(id), text(table), number(s.First), number(s.Last), text(note))
	return id, err
}

// Unlist implements store.RangeWriter.
func (w watcher) Unlist(id int64) (bool, error) {
	found, err := w.ask("DELETE FROM "+rangeBook+" WHERE id = ? RETURNING id", oneNumber, number(id))
	return len(found) > 0, err
}

// touch unlists the ranges that hold one of count identities.
func (w watcher) touch(table string, count int, identity func(i int) int64) error {
	least := store.Everything.Last
	for i := range count {
		least = min(least, identity(i))
	}
	ranges, err := w.rangesFrom(table, least)
	if err != nil {
		return err
	}
	for _, r := range ranges {
		for i := range count {
			if id := identity(i); id >= r.First && id <= r.Last {
				if _, err := w.Unlist(r.ID); err != nil {
					return err
				}
				break
			}
		}
	}
	return nil
}

func (w watcher) Insert(t store.Table, chunk []rows.Row) error {
	if err := w.touch(t.Name, len(chunk), func(i int) int64 { return chunk[i][len(t.Columns)].Int() }); err != nil {
		return err
	}
	return w.writer.Insert(t, chunk)
}

func (w watcher) Put(t store.Table, row rows.Row) error {
	if err := w.touch(t.Name, 1, func(int) int64 { return row[len(t.Columns)].Int() }); err != nil {
		return err
	}
	return w.writer.Put(t, row)
}

func (w watcher) Delete(t store.Table, ids []int64) ([]rows.Row, error) {
	if err := w.touch(t.Name, len(ids), func(i int) int64 { return ids[i] }); err != nil {
		return nil, err
	}
	return w.writer.Delete(t, ids)
}

func (w watcher) Clear(table string) error {
	return w.forget(table, func() error { return w.writer.Clear(table) })
}

func (w watcher) RenameTable(from, to string) error {
	return w.forget(from, func() error { return w.writer.RenameTable(from, to) })
}

func (w watcher) DropTable(name string) error {
	return w.forget(name, func() error { return w.writer.DropTable(name) })
}

func (w watcher) RetypeColumn(table string, c store.Column, to types.Type) error {
	return w.forget(table, func() error { return w.writer.RetypeColumn(table, c, to) })
}

func (w watcher) DropColumn(table, name string) error {
	return w.forget(table, func() error { return w.writer.DropColumn(table, name) })
}

// CreateIndex and DropIndex forget the table because its triggers know its keys, and its copies are sorted by an index.
func (w watcher) CreateIndex(table string, x store.Index) error {
	return w.forget(table, func() error { return w.writer.CreateIndex(table, x) })
}

func (w watcher) DropIndex(name string) error {
	found, err := w.ask("SELECT tbl_name FROM sqlite_schema WHERE type = 'index' AND name = ?", oneText, text(name))
	if len(found) == 0 {
		return err
	}
	return w.forget(found[0][0].Str(), func() error { return w.writer.DropIndex(name) })
}
