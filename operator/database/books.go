package database

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/format"
	"tributary/operator/store"
)

// formatVersion is that of the books, of all that lies in them, and of the stored forms of values.
const formatVersion = 1

// The books are our own tables. A row's identity is 1 in the first, and then the ID of the table, segment
// or counter, the origin's slot, or the position in the log.
var (
	databaseBook = book("database", integer("format"), text("owner"), integer("catalog_version"), integer("last_id"))
	tableBook    = book("tables", text("generation"), text("description"))
	segmentBook  = book("segments", text("generation"), text("description"))
	counterBook  = book("counters", text("generation"), text("column_id"), integer("next"))
	originBook   = book("origins", text("origin"), integer("sequence"), integer("last_row"), integer("floor"), integer("changed"))
	logBook      = book("log", integer("origin_slot"), integer("sequence"), integer("stamp"), text("effects"))

	versionQuery = func() *tree.Rel {
		scan := databaseBook.Scan()
		return scan.Projected(tree.Pass(scan.Columns[2:4])).Limited(tree.Int8(1), nil)
	}()

	errNoHead = pgerr.New(pgerr.DataCorrupted, "the store's table %s is empty", databaseBook.Name)
)

func book(name string, columns ...store.Column) store.Table {
	return store.Table{Name: store.OwnPrefix + name, Columns: columns}
}

func integer(name string) store.Column { return store.Column{Name: name, Type: types.Int8} }
func text(name string) store.Column    { return store.Column{Name: name, Type: types.Text} }
func binary(name string) store.Column  { return store.Column{Name: name, Type: types.Bytea} }

func identity(whole rows.Row) int64 { return whole[len(whole)-1].Int() }

// claim makes the books of a new database, or checks that those of an old one are this node's.
func claim(w store.Writer, owner string) error {
	exists, err := w.Taken(databaseBook.Name)
	if err != nil {
		return err
	}
	if !exists {
		for _, t := range []store.Table{databaseBook, tableBook, segmentBook, counterBook, originBook, logBook, partBook, versionBook, receiptBook,
			asideBook, store.CapturedBook, store.UnreadableBook} {
			if err := w.CreateTable(t); err != nil {
				return err
			}
		}
		if err := w.CreateIndex(receiptBook.Name, receiptIndex); err != nil {
			return err
		}
		if err := w.CreateIndex(partBook.Name, partKey); err != nil {
			return err
		}
		if err := w.CreateIndex(asideBook.Name, asideIndex); err != nil {
			return err
		}
		return saveHead(w, owner, &catalog{})
	}
	return checkHead(w, owner)
}

// CheckFormat fails if a later release wrote a store, which it calls what. It changes nothing.
func CheckFormat(ctx context.Context, s store.Store, what string) error {
	reader, err := s.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer reader.Close()
	names, err := reader.Relations()
	if slices.Contains(names, databaseBook.Name) {
		_, err = readOwner(reader, what)
	}
	return err
}

// readOwner checks the format too. Every format is to keep these two columns.
func readOwner(r store.Reader, what string) (string, error) {
	found, err := store.Collect(r, store.Table{Name: databaseBook.Name, Columns: databaseBook.Columns[:2]}.Scan())
	switch {
	case err != nil:
		return "", err
	case len(found) == 0:
		return "", errNoHead
	}
	return found[0][1].Str(), format.Check(what, int(found[0][0].Int()), formatVersion)
}

func checkHead(r store.Reader, owner string) error {
	switch found, err := readOwner(r, "the store"); {
	case err != nil:
		return err
	case found != owner:
		return pgerr.New(pgerr.ObjectInUse, "the database belongs to another node").
			WithDetail("Its owner is %s, and this node is %s.", found, owner).
			WithHint("Give each operator a store of its own.")
	}
	return nil
}

func saveHead(w store.Writer, owner string, c *catalog) error {
	return w.Put(databaseBook, rows.Row{
		types.NewInt(formatVersion), types.NewStr(owner), types.NewInt(c.version), types.NewInt(c.lastID), types.NewInt(1),
	})
}

func describe[T table | segment](w store.Writer, in store.Table, id int64, g tree.Generation, what *T) error {
	description, err := json.Marshal(what)
	if err != nil {
		return err
	}
	return w.Put(in, rows.Row{types.NewStr(string(g)), types.NewStr(string(description)), types.NewInt(id)})
}

// readCatalog gives the catalog that r sees, which is cached if that has its version.
func readCatalog(r store.Reader, cached *catalog) (*catalog, error) {
	head, err := store.Collect(r, versionQuery)
	switch {
	case err != nil:
		return nil, err
	case len(head) == 0:
		return nil, errNoHead
	case cached != nil && cached.version == head[0][0].Int():
		return cached, nil
	}
	c := &catalog{version: head[0][0].Int(), lastID: head[0][1].Int(), tables: map[tree.Generation]*table{}}
	err = eachDescription(r, tableBook, func(id int64, g tree.Generation, t *table) bool {
		t.id, c.tables[g] = id, t
		return t.Definition != nil && len(t.Names) == len(t.Definition.Columns)
	})
	if err != nil {
		return nil, err
	}
	err = eachDescription(r, segmentBook, func(id int64, g tree.Generation, s *segment) bool {
		t := c.tables[g]
		if t != nil {
			s.id, t.segments = id, append(t.segments, s)
		}
		return t != nil
	})
	for _, t := range c.tables {
		if slices.SortFunc(t.segments, compareSegments); len(t.segments) == 0 {
			err = errors.Join(err, damaged(tableBook, t.id))
		}
	}
	return c, err
}

func eachDescription[T table | segment](r store.Reader, in store.Table, accept func(int64, tree.Generation, *T) bool) error {
	found, err := store.Collect(r, in.Scan())
	for _, row := range found {
		what := new(T)
		if json.Unmarshal([]byte(row[1].Str()), what) != nil || !accept(identity(row), tree.Generation(row[0].Str()), what) {
			return damaged(in, identity(row))
		}
	}
	return err
}

func damaged(in store.Table, id int64) error {
	return pgerr.New(pgerr.DataCorrupted, "row %d of the store's table %s is damaged", id, in.Name)
}

// erase removes a generation's rows from a book.
func erase(w store.Writer, from store.Table, g tree.Generation) error {
	found, err := w.Find(from, []int{0}, []rows.Row{{types.NewStr(string(g))}})
	if err != nil {
		return err
	}
	_, err = w.Delete(from, identities(found))
	return err
}

func identities(whole []rows.Row) []int64 {
	ids := make([]int64, len(whole))
	for i, row := range whole {
		ids[i] = identity(row)
	}
	return ids
}
