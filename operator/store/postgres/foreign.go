package postgres

import (
	"context"

	"tributary/dialect/datetime"
	"tributary/dialect/identifier"
	dialect "tributary/dialect/postgres"
	"tributary/dialect/render"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/store"
)

// readable is the condition that c of pg_class has rows.
const readable = "c.relkind IN ('r', 'p', 'v', 'm', 'f')"

// ask runs a query of our own, whose result is small and has these types.
func (s *session) ask(sql string, result ...types.Type) (found []rows.Row, err error) {
	columns := make([]store.Column, len(result))
	for i, t := range result {
		columns[i].Type = t
	}
	err = s.do(func() (err error) {
		found, err = s.collect(sql, "pg_class", columns, 1)
		return err
	})
	return found, err
}

// Relations puts its schema before the name of one that is not in ours.
func (s *session) Relations() ([]string, error) {
	found, err := s.ask(`SELECT concat(nullif(n.nspname, '`+dialect.Schema+`') || '.', c.relname)
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE `+readable+` AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema' ORDER BY 1`, types.Text)
	return store.Texts(found), err
}

func (s *session) Describe(table string) (*store.Description, error) {
	relation := "(SELECT c.oid FROM pg_class c WHERE " + readable + " AND c.relnamespace = '" + dialect.Schema +
		"'::regnamespace AND c.relname = " + identifier.QuoteLiteral(table) + ")"
	columns, err := s.ask(`SELECT attname::text, format_type(atttypid, atttypmod), atttypid::int8, atttypmod, attnotnull
		FROM pg_attribute WHERE attrelid = `+relation+` AND attnum > 0 AND NOT attisdropped ORDER BY attnum`,
		types.Text, types.Text, types.Int8, types.Int4, types.Bool)
	if len(columns) == 0 {
		return nil, err
	}
	d := &store.Description{}
	for _, row := range columns {
		c := store.DescribedColumn{Name: row[0].Str(), Declared: row[1].Str(), NotNull: row[4].Bool()}
		if bare, ok := types.ByOID(uint32(row[2].Int())); ok && render.Storable(bare) {
			sized, err := bare.WithModifier(int32(row[3].Int()))
			c.Type, c.Known = sized, err == nil
		}
		d.Columns = append(d.Columns, c)
	}
	// A key does not cover the rows of tables that inherit, though it does those of partitions.
	keys, err := s.ask(`SELECT i.indexrelid::text, i.indisprimary, a.attname::text
		FROM pg_index i JOIN pg_class c ON c.oid = i.indrelid, unnest(i.indkey) WITH ORDINALITY k (number, place), pg_attribute a
		WHERE i.indrelid = `+relation+` AND i.indisunique AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
			AND (c.relkind = 'p' OR NOT c.relhassubclass) AND k.place <= i.indnkeyatts AND a.attrelid = c.oid AND a.attnum = k.number
		ORDER BY 1, k.place`, types.Text, types.Bool, types.Text)
	d.Keys = store.KeysOf(keys)
	return d, err
}

func (s *session) QueryForeign(q *tree.Rel, zone *datetime.Zone) (rows.Reader, string, error) {
	return s.query(foreignDialect{}, q, zone)
}

// foreignDialect gives strings the collation that those of our own tables have.
type foreignDialect struct{ dialect.Dialect }

func (d foreignDialect) Stored(column string, t types.Type) string {
	if t.Element().IsString() {
		return "(" + column + ` COLLATE "C")`
	}
	return column
}

func (d *database) Vacate(ctx context.Context, tables []string) error {
	return d.Write(ctx, func(w store.Writer) error {
		for _, name := range tables {
			if err := w.DropTable(name); err != nil {
				return err
			}
		}
		if err := w.(*writer).exec("DROP FUNCTION IF EXISTS " + captureFunction); err != nil {
			return err
		}
		return w.(*writer).exec("DROP SEQUENCE IF EXISTS " + qualified(rowSequence))
	})
}
