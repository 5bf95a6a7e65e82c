package tree

import (
	"slices"

	"tributary/dialect/types"
)

// RelOp says what a relational operator does, and which of its fields count.
type RelOp string

// The operators. Sort's order lasts through Project, Filter, Expand and Limit.
const (
	Scan   RelOp = "scan"   // Columns, read from the Attrs of Table
	Input  RelOp = "input"  // Columns of rows that come from outside the tree, numbered Ref
	Values RelOp = "values" // Columns, and Rows of expressions

	Filter  RelOp = "filter"  // the input's rows for which Where is true
	Project RelOp = "project" // Items
	// Expand repeats each input row for each row of the set-returning Funcs, run side by
	// side and padded with NULL. It adds Columns, the last of which numbers them from 1.
	Expand RelOp = "expand"
	// Aggregate gives the group keys in Items, then Calls. With Sets, each of which
	// lists positions in Items, it groups once for each set.
	Aggregate RelOp = "aggregate"
	Window    RelOp = "window" // the input's columns, then Calls
	Sort      RelOp = "sort"   // by Order
	Limit     RelOp = "limit"  // at most Count rows after Offset; nil or NULL is no bound
	// First keeps, of the rows that agree on Keys, the first by Order: DISTINCT ON.
	First RelOp = "first"

	Join RelOp = "join" // two inputs, of kind Join, on Where; the right may refer to the left

	// The set operations match their inputs' columns by position, and give Columns.
	Union     RelOp = "union" // always keeps duplicates; two or more inputs
	Intersect RelOp = "intersect"
	Except    RelOp = "except"

	With      RelOp = "with"      // Inputs[1], in which Shared nodes with this Ref read Inputs[0], computed once
	Recursive RelOp = "recursive" // Inputs[0], then Inputs[1] repeatedly on its last rows, read by Shared; gives Columns
	Shared    RelOp = "shared"    // Columns of the With or Recursive numbered Ref

	// Exchange marks, only while a plan is being made, an input that is computed elsewhere.
	Exchange RelOp = "exchange"
)

// JoinKind says which unmatched rows a join keeps. A right join is a left join turned round.
type JoinKind string

// The kinds of join.
const (
	InnerJoin JoinKind = "inner"
	LeftJoin  JoinKind = "left"
	FullJoin  JoinKind = "full"
)

// Rel is a relational operator.
type Rel struct {
	Op      RelOp       `json:"op"`
	Inputs  []*Rel      `json:"inputs,omitempty"`
	Columns []Column    `json:"columns,omitempty"`
	Table   *TableRef   `json:"table,omitempty"`
	Attrs   []Attr      `json:"attrs,omitempty"`
	Ref     int         `json:"ref,omitempty"`
	Rows    [][]*Expr   `json:"rows,omitempty"`
	Where   *Expr       `json:"where,omitempty"`
	Items   []Item      `json:"items,omitempty"`
	Funcs   []*Expr     `json:"funcs,omitempty"`
	Calls   []GroupCall `json:"calls,omitempty"`
	Sets    [][]int     `json:"sets,omitempty"`
	Keys    []*Expr     `json:"keys,omitempty"`
	Order   []SortKey   `json:"order,omitempty"`
	Count   *Expr       `json:"count,omitempty"`
	Offset  *Expr       `json:"offset,omitempty"`
	Join    JoinKind    `json:"join,omitempty"`
	All     bool        `json:"all,omitempty"` // keep duplicates, in Intersect, Except and Recursive
}

// Column is one column of an operator's result. Its name is for people.
type Column struct {
	ID   ColumnID   `json:"id"`
	Name string     `json:"name,omitempty"`
	Type types.Type `json:"type"`
}

// Ref is the expression that reads c.
func (c Column) Ref() *Expr { return &Expr{Op: OpColumn, Type: c.Type, Column: c.ID} }

// Item is a computed column. One that passes a column through may keep its ID.
type Item struct {
	ID   ColumnID `json:"id"`
	Name string   `json:"name,omitempty"`
	Expr *Expr    `json:"expr"`
}

// Column describes the item's result.
func (i Item) Column() Column { return Column{ID: i.ID, Name: i.Name, Type: i.Expr.Type} }

// SortKey is one term of an ORDER BY.
type SortKey struct {
	Expr       *Expr `json:"expr"`
	Descending bool  `json:"descending,omitempty"`
	NullsFirst bool  `json:"nulls_first,omitempty"`
}

// GroupCall is a call of an aggregate or, with Over, of a window function. An
// ordered-set aggregate has its direct arguments and then its sorted one in Args,
// and the latter again in Order.
type GroupCall struct {
	Column
	Func     string    `json:"func"`
	Args     []*Expr   `json:"args,omitempty"`
	Distinct bool      `json:"distinct,omitempty"`
	Filter   *Expr     `json:"filter,omitempty"`
	Order    []SortKey `json:"order,omitempty"`
	Over     *Over     `json:"over,omitempty"`
}

// Grouping is the Func of GROUPING(…), whose Args are an Aggregate's key columns.
const Grouping = "grouping"

// Over is a window and its frame.
type Over struct {
	Partition []*Expr   `json:"partition,omitempty"`
	Order     []SortKey `json:"order,omitempty"`
	Unit      FrameUnit `json:"unit"`
	Start     Bound     `json:"start"`
	End       Bound     `json:"end"`
	Exclude   Exclusion `json:"exclude,omitempty"`
}

// Bound is one end of a frame. Without an Offset, preceding and following are unbounded.
type Bound struct {
	Side   Side  `json:"side"`
	Offset *Expr `json:"offset,omitempty"`
}

// The parts of a frame are spelt as in SQL.
type (
	FrameUnit string
	Side      string
	Exclusion string
)

// The units, sides and exclusions of a frame.
const (
	FrameRows   FrameUnit = "ROWS"
	FrameRange  FrameUnit = "RANGE"
	FrameGroups FrameUnit = "GROUPS"

	Preceding  Side = "PRECEDING"
	CurrentRow Side = "CURRENT ROW"
	Following  Side = "FOLLOWING"

	ExcludeCurrentRow Exclusion = "CURRENT ROW"
	ExcludeGroup      Exclusion = "GROUP"
	ExcludeTies       Exclusion = "TIES"
)

// Generation names one life of a table, from CREATE to DROP, across the network.
type Generation string

// TableRef names a logical table, or a system catalog, which has a schema and no generation.
type TableRef struct {
	Database   string     `json:"database"`
	Schema     string     `json:"schema,omitempty"`
	Name       string     `json:"name"`
	Generation Generation `json:"generation,omitempty"`
}

// AttrID names a table's column for as long as it lives, through any renaming.
type AttrID string

// The attributes that every table has without declaring them.
const (
	AttrCluster AttrID = "$cluster" // text
	AttrNode    AttrID = "$node"    // text
	// AttrSegment and AttrRow, both bigint, say where a row lies on the operator that read it.
	AttrSegment AttrID = "$segment"
	AttrRow     AttrID = "$row"
)

// Attr is a column that a Scan reads.
type Attr struct {
	ID AttrID `json:"id"`
	// Missing is its value in rows that were stored before the column was added.
	Missing types.Value `json:"missing,omitzero"`
}

// In is the input of an operator that has one.
func (r *Rel) In() *Rel { return r.Inputs[0] }

// Output lists the columns of r's result.
func (r *Rel) Output() []Column {
	switch r.Op {
	case Filter, Sort, Limit, First, Exchange:
		return r.In().Output()
	case With:
		return r.Inputs[1].Output()
	case Join:
		return slices.Concat(r.In().Output(), r.Inputs[1].Output())
	case Expand, Window:
		return slices.Concat(r.In().Output(), r.defines())
	}
	return r.defines()
}

// defines lists the columns that r itself computes or reads.
func (r *Rel) defines() []Column {
	if len(r.Items)+len(r.Calls) == 0 {
		return r.Columns
	}
	columns := make([]Column, 0, len(r.Items)+len(r.Calls))
	for _, item := range r.Items {
		columns = append(columns, item.Column())
	}
	for _, call := range r.Calls {
		columns = append(columns, call.Column)
	}
	return columns
}

// Types lists the types of columns.
func Types(columns []Column) []types.Type {
	list := make([]types.Type, len(columns))
	for i, c := range columns {
		list[i] = c.Type
	}
	return list
}
