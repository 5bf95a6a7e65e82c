package operator

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/ledger"
	"tributary/operator/store"
)

// RegisterTable publishes a table that another program made in a database's store, and that this cluster hosts it.
func (o *Operator) RegisterTable(ctx context.Context, database, name string) (def *schema.Table, err error) {
	c := &o.config
	h, err := o.databases.find(ctx, database)
	switch {
	case err != nil:
		return nil, err
	case !c.Ledger.View().HasDatabase(database):
		return nil, pgerr.From(noDatabase(database)).WithHint("Run connect dbms first.")
	case h == nil:
		return nil, pgerr.New(pgerr.UndefinedTable, "node %q has no store for database %q", c.Node.Name, database).WithHint("Run connect dbms first.")
	case o.databases.entry(database).Memory:
		return nil, pgerr.New(pgerr.UndefinedTable, "database %q is in memory, where no other program has tables", database)
	}
	err = h.use(ctx, func(ctx context.Context) error {
		if err := h.defining.take(ctx); err != nil {
			return err
		}
		defer h.defining.give()
		view := c.Ledger.View()
		if err := h.dropTables(ctx, view); err != nil {
			return err
		}
		if def, err = h.foreign(ctx, view, database, name); err != nil {
			return err
		}
		changes := []ledger.Change{ledger.Host(def, c.Node.Cluster)}
		if view.TableOf(def.Generation) == nil {
			changes = slices.Insert(changes, 0, view.PutTable(def))
		}
		if err := view.With(changes...).Err(); err != nil {
			return err
		}
		if err := h.db.Register(ctx, def); err != nil {
			return err
		}
		return c.Gossip.Publish(ctx, changes...)
	})
	return def, err
}

// foreign gives the definition under which a table of the store is, or is to be, published.
func (h *handle) foreign(ctx context.Context, view *ledger.View, database, name string) (*schema.Table, error) {
	published := view.Table(database, name)
	if published != nil && !published.Registered {
		return nil, pgerr.New(pgerr.DuplicateTable, "relation %q already exists", name).WithDetail("It is an ordinary table of the network, not a registered one.")
	}
	snapshot, err := h.db.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	if published != nil && h.config.hosts(view, published.Generation) && h.stores(published.Generation) {
		return published, snapshot.CheckRegistered(published)
	}
	found, err := snapshot.Foreign(name)
	if err != nil {
		return nil, err
	}
	def, err := definitionOf(database, name, found)
	switch {
	case err != nil:
		return nil, err
	case published == nil:
		def.Generation = view.NewGeneration(def)
		return def, nil
	case outline(def) != outline(published):
		return nil, pgerr.New(pgerr.DuplicateTable, "table %q is already registered with another definition", name).
			WithDetail("The network has (%s), and this store has (%s).", outline(published), outline(def))
	}
	return published, nil
}

// definitionOf names and orders the keys by their columns alone, so that sites with the same table agree.
func definitionOf(database, name string, found *store.Description) (*schema.Table, error) {
	def := &schema.Table{Database: database, Name: name, Registered: true}
	for _, c := range found.Columns {
		refuse := func(format string, args ...any) error {
			return pgerr.New(pgerr.FeatureNotSupported, "cannot register table %q: column %q %s", name, c.Name, fmt.Sprintf(format, args...)).
				WithHint("Register a view that leaves the column out or changes it.")
		}
		switch {
		case c.Declared == "":
			return nil, refuse("has no declared type")
		case !c.Known:
			return nil, refuse("has the type %s, which is not supported", c.Declared)
		case c.Name == "" || c.Name == "_cluster" || c.Name == "_node" || len(c.Name) > identifier.MaxBytes:
			return nil, refuse("has a name that is reserved or too long")
		}
		def.Columns = append(def.Columns, schema.Column{ID: def.NewColumnID(c.Name), Name: c.Name, Type: c.Type, NotNull: c.NotNull})
	}
	for _, key := range found.Keys {
		x := schema.Index{Name: name + "_" + strings.Join(key.Columns, "_") + "_key", Unique: true, Primary: key.Primary, Constraint: true}
		sound := true
		for _, column := range key.Columns {
			c := def.Columns[def.Named(column)]
			x.Columns, x.Primary, sound = append(x.Columns, schema.IndexColumn{ID: c.ID}), x.Primary && c.NotNull, sound && schema.Keyable(c.Type)
		}
		if x.Primary {
			x.Name = name + "_pkey"
		}
		if sound {
			def.Indexes = append(def.Indexes, x)
		}
	}
	slices.SortFunc(def.Indexes, func(a, b schema.Index) int { return cmp.Compare(a.Name, b.Name) })
	def.Indexes = slices.CompactFunc(def.Indexes, func(a, b schema.Index) bool { return a.Name == b.Name })
	return def, nil
}

// outline spells all that two sites' registered tables must share.
func outline(def *schema.Table) string {
	var parts []string
	for _, c := range def.Columns {
		part := fmt.Sprintf("%s %s", c.Name, c.Type)
		if c.NotNull {
			part += " NOT NULL"
		}
		parts = append(parts, part)
	}
	for _, x := range def.Indexes {
		kind := "UNIQUE"
		if x.Primary {
			kind = "PRIMARY KEY"
		}
		parts = append(parts, kind+" ("+store.List(def.Positions(x), func(at int) string { return def.Columns[at].Name })+")")
	}
	return strings.Join(parts, ", ")
}
