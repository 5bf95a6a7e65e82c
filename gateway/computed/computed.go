// Package computed holds the tables whose rows a gateway works out when they are read: the views
// of schema tributary, which every database has, and the tables of the node-local databases.
//
// To the planner they are system catalogs. They are read whole at the gateway before a
// statement gives its first row, and then join like any table. None can be written.
package computed

import (
	"context"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/ledger"
)

// The schemas in which computed tables stand.
const (
	ViewSchema  = "tributary"
	LocalSchema = "public"
)

// Asker is the session that reads a table, and the ledger as its statement sees it.
type Asker struct {
	User     access.User
	Database string
	View     *ledger.View
}

// IsAdmin reports whether the asker may see everything.
func (a Asker) IsAdmin() bool { return access.IsAdmin(a.View, a.User) }

// Sees reports whether the asker may see what a user has left behind: its statements, its refused rows and its kept results.
func (a Asker) Sees(user access.User) bool { return user.ID == a.User.ID || a.IsAdmin() }

// MayRead reports whether the asker may see what tells of a table's rows.
func (a Asker) MayRead(t *schema.Table) bool {
	return access.Holds(a.View, a.User, access.Select, a.View.TableObject(t))
}

// Request is one reading of a table.
type Request struct {
	Asker
	// Warn tells the client that rows are missing. Any goroutine may call it until the rows have been read.
	Warn func(*pgerr.Error)

	columns []types.Field
}

// Wants reports whether a column will be read. One that will not may hold anything, so a costly one can be left out.
func (r Request) Wants(column string) bool {
	return slices.ContainsFunc(r.columns, func(c types.Field) bool { return c.Name == column })
}

// Table is a computed table. It is never changed once added.
type Table struct {
	// Database is one of ledger.LocalDatabases, or empty for a view of schema tributary.
	Database string
	Name     string
	Columns  []types.Field
	// Public lets every user read it, and leaves to Rows what each may see. Any other is for administrators.
	Public bool
	Rows   func(context.Context, Request) (rows.Reader, error)
}

// Schema is the one that t stands in.
func (t *Table) Schema() string {
	if t.Database == "" {
		return ViewSchema
	}
	return LocalSchema
}

// Definition is t as the binder and the catalogs take it. A column's ID is its name.
func (t *Table) Definition() *schema.Table {
	definition := &schema.Table{Name: t.Name}
	for _, c := range t.Columns {
		definition.Columns = append(definition.Columns, schema.Column{ID: tree.AttrID(c.Name), Name: c.Name, Type: c.Type})
	}
	return definition
}

// Read gives some of t's columns. Those who ask may know another t: a stored view, or a node of another version.
func (t *Table) Read(ctx context.Context, request Request, columns []types.Field) (rows.Reader, error) {
	if !t.Public {
		if err := access.RequireAdmin(request.View, request.User, "read "+t.Schema()+"."+t.Name); err != nil {
			return nil, err
		}
	}
	positions := make([]int, len(columns))
	for i, wanted := range columns {
		positions[i] = slices.IndexFunc(t.Columns, func(c types.Field) bool { return c.Name == wanted.Name && c.Type.Equal(wanted.Type) })
		if positions[i] < 0 {
			return nil, pgerr.New(pgerr.UndefinedColumn, "%s.%s has no column %q of type %s", t.Schema(), t.Name, wanted.Name, wanted.Type)
		}
	}
	request.columns = columns
	whole, err := t.Rows(ctx, request)
	if err != nil {
		return nil, err
	}
	return rows.Map(whole, func(chunk []rows.Row) ([]rows.Row, error) {
		picked := rows.NewChunk(len(chunk), len(positions))
		for i, row := range chunk {
			for j, at := range positions {
				picked[i][j] = row[at]
			}
		}
		return picked, ctx.Err()
	}), nil
}
