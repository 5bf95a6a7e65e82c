package plan

import (
	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Bound is a statement with every name resolved and every type known.
type Bound struct {
	Statement Statement
	Params    []types.Type
	// Columns describes the rows of a Select, or of a Modify that has RETURNING.
	Columns []types.Field
	// Origins has an element for each column.
	Origins []Origin
	// Views lists the views that the statement itself names and has replaced by their queries.
	// FromViews holds the tables of the scans that came in with those.
	Views     []*schema.View
	FromViews map[*tree.TableRef]bool
	// Unfinished says that its tables depend on its arguments or its session. It can
	// be described, but must be bound again each time that it starts.
	Unfinished bool
}

// Origin is the column of a table or a view that a result's column repeats. It is zero for a computed one.
type Origin struct {
	Schema, Relation string
	// Number counts from 1.
	Number int16
}

// Statement is one of the types below, or of those in session.go and rights.go.
type Statement interface{ statement() }

// Select is a query.
type Select struct{ Query *tree.Rel }

// Modify is an INSERT, an UPDATE or a DELETE. Write says what the columns of Query are.
type Modify struct {
	Query *tree.Rel
	Write *Write
}

// Truncate empties tables.
type Truncate struct {
	Tables          []*schema.Table
	RestartIdentity bool
}

// CopyFrom is COPY FROM STDIN: an insert whose query reads the client's rows as the input Copied.
type CopyFrom struct {
	Insert *Modify
	Fields []types.Field
	Format CopyFormat
	// Filtered says that a WHERE may leave rows out, so that a row's ordinal does not give its line.
	Filtered bool
}

// CopyTo is COPY TO STDOUT.
type CopyTo struct {
	Query  *tree.Rel
	Format CopyFormat
}

// Explain shows the plan of a Select or a Modify, which Analyze also runs.
type Explain struct {
	Statement Statement
	Analyze   bool
}

// CreateDatabase is CREATE DATABASE.
type CreateDatabase struct{ Name string }

// DropDatabase is DROP DATABASE.
type DropDatabase struct {
	Name            string
	IfExists, Force bool
}

// Define changes the tables, indexes and views of a database, all at once. One
// that IF EXISTS or IF NOT EXISTS made idle has only its Tag and Notices.
type Define struct {
	Tag     string
	Notices []*pgerr.Error
	// Verify must pass before anything changes.
	Verify []Verification

	// Create has no generation yet.
	Create *schema.Table
	// Alter holds new revisions, each of the table that has its generation.
	Alter      []*schema.Table
	DropTables []*schema.Table
	PutViews   []*schema.View
	DropViews  []*schema.View
	// Cascaded counts the last of DropViews, which go only because they depend on something else that does.
	Cascaded int

	// Fill gives the rows of CREATE TABLE AS, one column for each of Create's.
	Fill *tree.Rel
}

// Verification fails with Failure if Query has a row.
type Verification struct {
	Query   *tree.Rel
	Failure *pgerr.Error
}

func (*Select) statement()         {}
func (*Modify) statement()         {}
func (*Truncate) statement()       {}
func (*CopyFrom) statement()       {}
func (*CopyTo) statement()         {}
func (*Explain) statement()        {}
func (*CreateDatabase) statement() {}
func (*DropDatabase) statement()   {}
func (*Define) statement()         {}

// Fields gives the names and types of a result's columns.
func Fields(columns []tree.Column) []types.Field {
	fields := make([]types.Field, len(columns))
	for i, c := range columns {
		fields[i] = types.Field{Name: c.Name, Type: c.Type}
	}
	return fields
}
