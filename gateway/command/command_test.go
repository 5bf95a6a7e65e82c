package command

import (
	"context"
	"slices"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/ledger"
)

// draftNode publishes to a draft of the ledger.
type draftNode struct{ view *ledger.View }

func (n *draftNode) View() *ledger.View { return n.view }

func (n *draftNode) Publish(_ context.Context, changes ...ledger.Change) error {
	n.view = n.view.With(changes...)
	return n.view.Err()
}

func withKeyedTable() *draftNode {
	view := ledger.Empty()
	t := &schema.Table{Database: "postgres", Name: "keyed",
		Columns: []schema.Column{{ID: "1:id", Name: "id", Type: types.Int4}, {ID: "1:ts", Name: "ts", Type: types.Timestamp}},
		Indexes: []schema.Index{{Name: "keyed_pkey", Unique: true, Columns: []schema.IndexColumn{{ID: "1:id"}}}}}
	t.Generation = view.NewGeneration(t)
	return &draftNode{view.With(view.PutTable(t))}
}

func run(t *testing.T, node Node, text string) error {
	call, err := Parse(text)
	if err == nil {
		_, err = call.Run(t.Context(), node)
	}
	return err
}

func TestPartitionPublishesItsRule(t *testing.T) {
	for text, want := range map[string]schema.PartitionRule{
		"partition postgres t using ts by 1 day":                    {Table: "t", Column: "ts", Count: 1, Unit: schema.Day},
		"PARTITION postgres * USING Ts BY 12 Hours;":                {Table: "*", Column: "ts", Count: 12, Unit: schema.Hour},
		"-- why\n partition postgres \"A b\" using ts by week # no": {Table: "A b", Column: "ts", Count: 1, Unit: schema.Week},
	} {
		node := withKeyedTable()
		want.Database = "postgres"
		if err := run(t, node, text); err != nil || !slices.Equal(node.view.PartitionRules("postgres"), []schema.PartitionRule{want}) {
			t.Errorf("%q gives %v and %v", text, node.view.PartitionRules("postgres"), err)
		}
	}
}

func TestABadPartitionChangesNothing(t *testing.T) {
	for text, code := range map[string]pgerr.Code{
		"partition":                                      pgerr.SyntaxError,
		"partition postgres t by day":                    pgerr.SyntaxError,
		"partition postgres t using ts by fortnight":     pgerr.SyntaxError,
		"partition postgres 't using ts by day":          pgerr.SyntaxError,
		"partition postgres t using ts by day; select 1": pgerr.SyntaxError,
		"partition postgres t using ts by 0 days":        pgerr.InvalidParameterValue,
		"partition postgres t using ts by 25 hours":      pgerr.InvalidParameterValue,
		"partition postgres keyed using ts by day":       pgerr.FeatureNotSupported,
		"partition postgres keyed using id by day":       pgerr.DatatypeMismatch,
		"partition postgres keyed using other by day":    pgerr.UndefinedColumn,
	} {
		node := withKeyedTable()
		if err := run(t, node, text); !pgerr.Is(err, code) || len(node.view.PartitionRules("postgres")) > 0 {
			t.Errorf("%q gives %v, want %s and no rule", text, err, code)
		}
	}
}

func TestSQLIsNoCommand(t *testing.T) {
	for _, text := range []string{"", "select 'partition", "partitions", `"partition" a`} {
		if call, err := Parse(text); call != nil || err != nil {
			t.Errorf("%q gives %v and %v", text, call, err)
		}
	}
}

func TestLines(t *testing.T) {
	lines, err := Lines("# a comment\n\none\r\n<two\n three>\nfour")
	if want := []Line{{3, "one"}, {4, "two\n three"}, {6, "four"}}; err != nil || !slices.Equal(lines, want) {
		t.Errorf("got %+v and %v", lines, err)
	}
	if _, err := Lines("<one\ntwo"); !pgerr.Is(err, pgerr.SyntaxError) {
		t.Errorf("an open < gives %v", err)
	}
}
