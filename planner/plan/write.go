package plan

import (
	"tributary/dialect/schema"
	"tributary/dialect/tree"
)

// WriteKind says what is done with the rows of a write's query.
type WriteKind string

// The kinds of write, each with the columns that its query gives. "The row" is one column for each of the table's.
const (
	Insert WriteKind = "INSERT" // the new row
	Update WriteKind = "UPDATE" // segment, row ID, the old row, the new row, any others for Returning
	Delete WriteKind = "DELETE" // segment, row ID, the old row, any others for Returning
)

// The inputs that no fetch supplies.
const (
	// Copied is the rows that the client sends to a COPY.
	Copied = -1
	// Written is the rows that a write stored or deleted, each followed by the other columns of its query.
	Written = -2
)

// Write tells an operator what to do with the rows of a query. A row that an
// update or a delete names twice, as a join may, is written once.
type Write struct {
	Kind  WriteKind     `json:"kind"`
	Table *schema.Table `json:"table"`
	// Number lists the positions of the serial columns in which a NULL stands for the next number.
	Number   []int     `json:"number,omitempty"`
	Conflict *Conflict `json:"conflict,omitempty"`
	// Returning reads the input Written. It is computed before the commit, so that its failure stores nothing.
	Returning *tree.Rel `json:"returning,omitempty"`
}

// Conflict is ON CONFLICT. Its expressions hold no subquery.
type Conflict struct {
	// Keys names the unique indexes on which a clash is no error.
	Keys []string `json:"keys"`
	// Named says that the statement chose them.
	Named bool `json:"named,omitempty"`
	// Existing and Excluded are the stored row and the proposed one, as Update and Where read them.
	Existing []tree.Column `json:"existing,omitempty"`
	Excluded []tree.Column `json:"excluded,omitempty"`
	// Update computes the whole new row. It is nil for DO NOTHING.
	Update []*tree.Expr `json:"update,omitempty"`
	Where  *tree.Expr   `json:"where,omitempty"`
}

// InsertInto is the plain insert of the rows of a query, which has the table's columns.
func InsertInto(t *schema.Table, query *tree.Rel) *Modify {
	return &Modify{Query: query, Write: &Write{Kind: Insert, Table: t}}
}
