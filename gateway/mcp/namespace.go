package mcp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/command"
	"tributary/ledger/uns"
)

var depthBound = bound{"depth", 1, uns.MaxDepth}

type browsing struct {
	Path  string `json:"path,omitempty" jsonschema:"The node to start from, such as acme/line1, without wildcards. By default, the top."`
	Depth int    `json:"depth,omitempty" jsonschema:"How many levels to go down: 1 by default, at most 64."`
	Limit int    `json:"limit,omitempty" jsonschema:"The most nodes to give: 200 by default, at most 1000."`
	After string `json:"after,omitempty" jsonschema:"The value of next in the page before."`
}

type nodePage struct {
	Next  string `json:"next,omitempty" jsonschema:"Present only if there are more. Pass it as after."`
	Nodes []node `json:"nodes"`
}

type node struct {
	placement
	Children int `json:"children" jsonschema:"How many nodes lie just beneath it."`
}

// placement is a path, and where its readings are.
type placement struct {
	Path        string `json:"path" jsonschema:"Levels joined by /, such as acme/line1/temperature. A level is not empty, and has no + or #."`
	Database    string `json:"database,omitempty" jsonschema:"The table's database."`
	Table       string `json:"table,omitempty" jsonschema:"The table that holds the path's readings. It goes with database."`
	Filter      string `json:"filter,omitempty" jsonschema:"A SQL condition that chooses the path's rows of the table, such as device = 'a1'. It has no subquery. By default, all rows."`
	TimeColumn  string `json:"time_column,omitempty" jsonschema:"By default the column timestamp, else the partition column or the only time column."`
	ValueColumn string `json:"value_column,omitempty" jsonschema:"By default the column value. Without one, each numeric column gives readings as path/column."`
}

func shown(tree *uns.Tree, n uns.Node) node {
	out := node{placement{Path: string(n.Path)}, len(tree.Children(n.Path))}
	if t := n.Tie; t != nil {
		out.placement = placement{string(n.Path), t.Database, t.Table, t.Where, t.TimeColumn, t.ValueColumn}
	}
	return out
}

func (c caller) browseNamespace(_ context.Context, in browsing) (page nodePage, err error) {
	limit, limitErr := pageSize.of(in.Limit)
	depth, depthErr := depthBound.of(in.Depth)
	if err := cmp.Or(limitErr, depthErr); err != nil {
		return page, err
	}
	tree, start := c.gateway.View().Namespace(), uns.Root
	if in.Path != "" {
		if start, err = uns.ParsePath(in.Path); err != nil {
			return page, err
		}
		if _, ok := tree.Node(start); !ok {
			return page, pgerr.New(pgerr.UndefinedObject, "the namespace has no node %q", start).WithHint("Leave out the path to start from the top.")
		}
	}
	// The tree's order is that of the lists of levels, so a page goes on rightly even if the last node of the one before has gone.
	nodes := tree.Branch(start, depth)
	first, found := slices.BinarySearchFunc(nodes, strings.Split(in.After, "/"), func(n uns.Node, after []string) int {
		return slices.Compare(strings.Split(string(n.Path), "/"), after)
	})
	if found {
		first++
	}
	if nodes = nodes[first:]; len(nodes) > limit {
		nodes, page.Next = nodes[:limit], string(nodes[limit-1].Path)
	}
	page.Nodes = make([]node, len(nodes))
	for i, n := range nodes {
		page.Nodes[i] = shown(tree, n)
	}
	return page, nil
}

// extendNamespace runs create uns, which checks the rights and the tie as at every other door.
func (c caller) extendNamespace(ctx context.Context, in placement) (out node, err error) {
	path, err := uns.ParsePath(in.Path)
	if err != nil {
		return out, err
	}
	text, joint := "create uns "+quoted(in.Path), " where "
	for _, option := range [][2]string{{"dbms", in.Database}, {"table", in.Table}, {"filter", in.Filter}, {"time_column", in.TimeColumn}, {"value_column", in.ValueColumn}} {
		if option[1] != "" {
			text, joint = text+joint+option[0]+" = "+quoted(option[1]), " and "
		}
	}
	if in != (placement{Path: in.Path}) && (in.Database == "" || in.Table == "") {
		return out, pgerr.New(pgerr.InvalidParameterValue, "a tie needs both database and table")
	}
	if err := types.CheckEncoding(text); err != nil {
		return out, err
	}
	call, err := c.gateway.Commands.Require(command.Caller{User: c.user}, text)
	if err != nil {
		return out, err
	}
	reply, err := call.Run(ctx)
	if err == nil {
		err = rows.Each(reply, func([]rows.Row) error { return nil })
	}
	if err != nil {
		return out, err
	}
	tree := c.gateway.View().Namespace()
	made, ok := tree.Node(path)
	if !ok {
		return out, pgerr.New(pgerr.SerializationFailure, "%q was made, and has since been moved or dropped", path)
	}
	return shown(tree, made), nil
}

// quoted is one word of a command, in which nothing is a variable, a keyword or a comment.
func quoted(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }
