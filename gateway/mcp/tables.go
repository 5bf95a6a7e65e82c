package mcp

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/ledger"
)

type listing struct {
	Database string `json:"database,omitempty" jsonschema:"List only this database. By default, all."`
	Limit    int    `json:"limit,omitempty" jsonschema:"The most tables to give: 200 by default, at most 1000."`
	After    string `json:"after,omitempty" jsonschema:"The value of next in the page before."`
}

type tablePage struct {
	Next   string     `json:"next,omitempty" jsonschema:"Present only if there are more. Pass it as after."`
	Tables []relation `json:"tables"`
}

type relation struct {
	Database string `json:"database"`
	Name     string `json:"name"`
	Kind     string `json:"kind" jsonschema:"table or view"`
}

// place orders tables across databases, so that a page goes on rightly whatever has been made or dropped since the last.
func (r relation) place() string { return url.PathEscape(r.Database) + "/" + r.Name }

func (c caller) listTables(_ context.Context, in listing) (page tablePage, err error) {
	limit, err := pageSize.of(in.Limit)
	if err != nil {
		return page, err
	}
	view := c.gateway.View()
	databases := view.Databases()
	if in.Database != "" {
		if err := requireDatabase(view, in.Database); err != nil {
			return page, err
		}
		databases = []string{in.Database}
	}
	page.Tables = []relation{}
	add := func(r relation) {
		if r.place() > in.After && access.MayRead(view, c.user, r.Database, r.Name) {
			page.Tables = append(page.Tables, r)
		}
	}
	for _, database := range databases {
		for _, t := range view.Tables(database) {
			add(relation{database, t.Name, "table"})
		}
		for _, v := range view.Views(database) {
			add(relation{database, v.Name, "view"})
		}
	}
	slices.SortFunc(page.Tables, func(a, b relation) int { return cmp.Compare(a.place(), b.place()) })
	if len(page.Tables) > limit {
		page.Tables, page.Next = page.Tables[:limit], page.Tables[limit-1].place()
	}
	return page, nil
}

const listHint = "list_tables gives the names, which are case-sensitive."

func requireDatabase(view *ledger.View, name string) error {
	if view.HasDatabase(name) {
		return nil
	}
	return ledger.NoDatabase(name).WithHint(listHint)
}

type tableName struct {
	Database string `json:"database"`
	Table    string `json:"table" jsonschema:"A table or a view, as list_tables gives it: without quotes or a schema."`
}

type description struct {
	relation
	Columns         []column `json:"columns"`
	PrimaryKey      []string `json:"primary_key,omitempty" jsonschema:"Unique within each cluster only."`
	PartitionColumn string   `json:"partition_column,omitempty" jsonschema:"A condition on this time column makes a query read less."`
	Clusters        []string `json:"clusters,omitempty" jsonschema:"The sites that hold the table's rows: the values of its hidden column _cluster."`
}

type column struct {
	Name    string `json:"name"`
	Type    string `json:"type" jsonschema:"A PostgreSQL type."`
	NotNull bool   `json:"not_null,omitempty"`
}

func (c caller) describeTable(_ context.Context, in tableName) (d description, err error) {
	view := c.gateway.View()
	if err := requireDatabase(view, in.Database); err != nil {
		return d, err
	}
	t, v := view.Table(in.Database, in.Table), view.View(in.Database, in.Table)
	if t == nil && v == nil {
		return d, pgerr.New(pgerr.UndefinedTable, "relation %q does not exist in database %q", in.Table, in.Database).WithHint(listHint)
	}
	if err := access.Require(view, c.user, access.Select, in.Database, in.Table); err != nil {
		return d, err
	}
	d = description{relation: relation{in.Database, in.Table, "view"}, Columns: []column{}}
	if t == nil {
		for _, output := range v.Query.Output() {
			d.Columns = append(d.Columns, column{Name: output.Name, Type: output.Type.String()})
		}
		return d, nil
	}
	d.Kind, d.Clusters = "table", view.Hosts(t.Generation)
	for _, stored := range t.Columns {
		d.Columns = append(d.Columns, column{stored.Name, stored.Type.String(), stored.NotNull})
	}
	for _, key := range t.Keys() {
		for _, at := range t.Positions(key) {
			if key.Primary {
				d.PrimaryKey = append(d.PrimaryKey, t.Columns[at].Name)
			}
		}
	}
	if partitioning := view.Partitioning(t); partitioning != nil {
		d.PartitionColumn = t.Columns[t.Position(partitioning.Column)].Name
	}
	return d, nil
}
