package opcua

import (
	"context"
	"slices"

	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/gateway/ingest"
	"tributary/gateway/session"
	"tributary/ledger"
)

const timeColumn, tagColumn, valueColumn, textColumn, statusColumn = "timestamp", "tag", "value", "text_value", "status"

// columns are those that a client's table has beside the ones of any table that arriving data makes.
var columns = []types.Field{{Name: tagColumn, Type: types.Text}, {Name: valueColumn, Type: types.Float8},
	{Name: textColumn, Type: types.Text}, {Name: statusColumn, Type: types.Text}}

// table gives the client's table, which it makes if need be.
func (s settings) table(ctx context.Context, g *session.Gateway) (*schema.Table, error) {
	view := g.View()
	if err := ingest.Admit(view, s.Owner, s.Database, s.Table); err != nil {
		return nil, err
	}
	t := view.Table(s.Database, s.Table)
	if t == nil {
		err := g.Publish(ctx, s.creation(view)...)
		// Another client may have made it, or its database, meanwhile.
		if now := g.View(); err != nil && now.HasDatabase(s.Database) != view.HasDatabase(s.Database) {
			return s.table(ctx, g)
		} else if t = now.Table(s.Database, s.Table); t == nil && err != nil {
			return nil, err
		} else if t == nil {
			return nil, pgerr.New(pgerr.SerializationFailure, "table %q was dropped as it was made", s.Table)
		}
	}
	for _, wanted := range append(slices.Clone(columns), types.Field{Name: timeColumn, Type: types.Timestamp}) {
		if at := t.Named(wanted.Name); at < 0 || !t.Columns[at].Type.Equal(wanted.Type) {
			return nil, pgerr.New(pgerr.DatatypeMismatch, "table %q has no column %q of type %s", s.Table, wanted.Name, wanted.Type).
				WithHint("Name a table that does not exist yet, and the client makes it.")
		}
	}
	return t, t.Changeable()
}

// creation is the same on every site, so that those which make the table at once make one.
func (s settings) creation(view *ledger.View) (changes []ledger.Change) {
	t := ingest.NewTable(view, s.Database, s.Table)
	for _, c := range columns {
		t.Columns = append(t.Columns, schema.Column{ID: t.NewColumnID(c.Name), Name: c.Name, Type: c.Type})
	}
	const suffix = "_tag_timestamp_idx"
	name := schema.FreeName(identifier.Clip(s.Table, identifier.MaxBytes-len(suffix))+suffix, func(name string) bool {
		return name == s.Table || ingest.NameTaken(view, s.Database, name)
	})
	t.Indexes = append(t.Indexes, schema.Index{Name: name,
		Columns: []schema.IndexColumn{{ID: t.Columns[t.Named(tagColumn)].ID}, {ID: t.Columns[t.Named(timeColumn)].ID}}})
	t.Generation = view.NewGeneration(t)
	if !view.HasDatabase(s.Database) {
		changes = append(changes, ledger.CreateDatabase(s.Database))
	}
	changes = append(changes, view.PutTable(t))
	return append(changes, access.Owning(view.With(changes...), s.Owner, t)...)
}
