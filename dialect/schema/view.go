package schema

import "tributary/dialect/tree"

// View is a named query. As in PostgreSQL it is bound when it is created, so it
// follows its tables through renamed columns and does not see added ones.
type View struct {
	Database string `json:"database"`
	Name     string `json:"name"`
	// ID is what grants name. It lasts through OR REPLACE.
	ID string `json:"id,omitempty"`
	// Maker is the ID of the user with whose rights the view reads.
	Maker string `json:"maker,omitempty"`
	// Query names the view's columns in its output. A view that it reads is a Scan without a generation.
	Query *tree.Rel `json:"query"`
	// Text is the query as it was written, to show.
	Text string `json:"text"`
	// Sources has an entry for each name in Text's FROM clauses, in the order of the text.
	Sources []ViewSource `json:"sources,omitempty"`
}

// ViewSource is what a name stood for when a view was created. It is empty for a WITH query or a system catalog.
type ViewSource struct {
	// Generation is empty for another view, whose columns have their positions as IDs.
	Generation tree.Generation `json:"generation,omitempty"`
	Columns    []SourceColumn  `json:"columns,omitempty"`
}

// SourceColumn is a column under the name that it had then.
type SourceColumn struct {
	ID   tree.AttrID `json:"id"`
	Name string      `json:"name"`
}
