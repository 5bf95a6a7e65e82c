package sqlite

import (
	"context"
	"slices"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/render"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/store"
)

func (s *session) Relations() ([]string, error) {
	found, err := s.ask(`SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name`, oneText)
	return store.Texts(found), err
}

// SQLite is blind to the case of names, so they are given as SQL folds them. A primary key
// without an index is the rowid, which is never NULL; any other may be.
const (
	columnsOf = `SELECT lower(name), upper(type), "notnull",
			pk > 0 AND NOT EXISTS (SELECT 1 FROM pragma_index_list(?1) WHERE origin = 'pk')
		FROM pragma_table_xinfo(?1) WHERE hidden <> 1 ORDER BY cid`
	keysOf = `SELECT l.name, l.origin = 'pk', coalesce(lower(c.name), '') FROM pragma_index_list(?1) AS l, pragma_index_info(l.name) AS c
		WHERE l."unique" AND NOT l.partial ORDER BY l.name, c.seqno`
)

func (s *session) Describe(table string) (*store.Description, error) {
	columns, err := s.ask(columnsOf, []types.Type{types.Text, types.Text, types.Bool, types.Bool}, text(table))
	if len(columns) == 0 {
		return nil, err
	}
	d, spelt := &store.Description{}, map[string]bool{}
	for _, row := range columns {
		c := store.DescribedColumn{Name: row[0].Str(), Declared: row[1].Str(), NotNull: row[2].Bool() || row[3].Bool()}
		c.Type, c.Known = declaredType(c.Declared)
		// Values of the other types can be equal and yet be spelt in ways that an index tells apart.
		spelt[c.Name] = c.Type.Is(types.KindInt8, types.KindText, types.KindBytea)
		if d.Columns = append(d.Columns, c); row[3].Bool() {
			d.Keys = append(d.Keys, store.Key{Columns: []string{c.Name}, Primary: true})
		}
	}
	keys, err := s.ask(keysOf, []types.Type{types.Text, types.Bool, types.Text}, text(table))
	for _, key := range store.KeysOf(keys) {
		if !slices.ContainsFunc(key.Columns, func(name string) bool { return !spelt[name] }) {
			d.Keys = append(d.Keys, key)
		}
	}
	return d, err
}

// declaredType goes by the usual names, and then by SQLite's rules of affinity. It drops lengths, which SQLite does not enforce.
func declaredType(declared string) (t types.Type, known bool) {
	name, _, _ := strings.Cut(declared, "(")
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(declared, part) })
	}
	switch name = strings.TrimSpace(name); {
	case name == "BOOL", name == "BOOLEAN", name == "BIT":
		return types.Bool, true
	case name == "TIMESTAMPTZ", strings.HasPrefix(name, "TIMESTAMP") && has("WITH TIME ZONE"):
		return types.Timestamptz, true
	case has("TIMESTAMP", "DATETIME"):
		return types.Timestamp, true
	case name == "DATE":
		return types.Date, true
	case name == "TIME":
		return types.Time, true
	case name == "UUID":
		return types.UUID, true
	case name == "JSON", name == "JSONB":
		return types.JSONB, true
	case name == "NUMERIC", name == "DECIMAL", name == "NUMBER":
		return types.Numeric, true
	case has("INT") && !has("INTERVAL", "POINT"):
		return types.Int8, true
	case has("CHAR", "CLOB", "TEXT"):
		return types.Text, true
	case has("BLOB"):
		return types.Bytea, true
	case has("REAL", "FLOA", "DOUB"):
		return types.Float8, true
	}
	return t, false
}

func (s *session) QueryForeign(q *tree.Rel, zone *datetime.Zone) (rows.Reader, string, error) {
	return s.query(q, zone, newLaxDecoder)
}

// Vacate goes past the watcher, whose books it removes.
func (f *file) Vacate(ctx context.Context, tables []string) error {
	f.writing.Lock()
	defer f.writing.Unlock()
	if f.writer == nil {
		return store.ErrClosed
	}
	s := newSession(ctx, f.writer)
	defer func() { _ = s.end("ROLLBACK") }()
	if err := s.exec("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	for _, name := range tables {
		if err := s.exec("DROP TABLE IF EXISTS " + render.Quote(name)); err != nil {
			return err
		}
	}
	return s.end("COMMIT")
}
