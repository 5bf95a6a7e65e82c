package schema

import "tributary/dialect/tree"

// View is a named query. As in PostgreSQL it is bound when it is created, so it
// follows its tables through renamed columns and does not see added ones.
type View struct {
	Database string `json:"database"`
	Name     string `json:"name"`
	// Query names the view's columns in its output. A view that it reads is a Scan without a generation.
	Query *tree.Rel `json:"query"`
	// Text is the query as SQL, to show.
	Text string `json:"text"`
}
