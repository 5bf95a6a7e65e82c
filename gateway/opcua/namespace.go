package opcua

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"

	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/gateway/opcua/remote"
	"tributary/gateway/session"
	"tributary/ledger/uns"
)

// nodesAtOnce is how many go into one change of the ledger. Parents come first, so none brings many more with it.
const nodesAtOnce = 2000

// pathOf is a node's place in the namespace, and its tag.
func (s settings) pathOf(n remote.Node) uns.Path {
	if n.Path == "" {
		return s.Namespace
	}
	return s.Namespace + "/" + uns.Path(n.Path)
}

func selecting(tag uns.Path) string { return tagColumn + " = " + identifier.QuoteLiteral(string(tag)) }

// publish makes the table, and then the nodes that the namespace lacks.
func (s settings) publish(ctx context.Context, g *session.Gateway, found []remote.Node, notify func(format string, args ...any)) error {
	for _, n := range found {
		if _, err := uns.ParsePath(string(s.pathOf(n))); err != nil {
			return pgerr.New(pgerr.ProgramLimitExceeded, "the node %q does not fit in the namespace: %s", n.ID, pgerr.From(err).Message).
				WithHint("Take less with node or depth.")
		}
	}
	if _, err := s.table(ctx, g); err != nil {
		return err
	}
	lacking, taken := s.lacking(g.View().Namespace(), found)
	if len(taken) > 0 {
		notify("other data keeps its tie to %s, such as %q; the readings are stored only in table %q", english.Plural(len(taken), "path", ""), taken[0], s.Table)
	}
	for some := range slices.Chunk(lacking, nodesAtOnce) {
		if err := g.Publish(ctx, access.ExtendNamespace(s.Owner, some...)); err != nil {
			return err
		}
	}
	return nil
}

// lacking undoes nothing that a person did: a path keeps another tie, and a branch that was moved is not made again.
func (s settings) lacking(tree *uns.Tree, found []remote.Node) (lacking []uns.Node, taken []uns.Path) {
	placed := map[uns.Tie]uns.Path{}
	for _, n := range tree.Branch(uns.Root, uns.MaxDepth) {
		if n.Tie != nil {
			placed[*n.Tie] = n.Path
		}
	}
	moved := false
	for _, n := range found {
		path := s.pathOf(n)
		present, exists := tree.Node(path)
		tie := uns.Tie{Database: s.Database, Table: s.Table, Where: selecting(path)}
		switch at, tied := placed[tie]; {
		case !n.Variable && !exists:
			lacking = append(lacking, uns.Node{Path: path})
		case !n.Variable:
		case tied:
			moved = moved || at != path && !exists
		case present.Tie != nil:
			taken = append(taken, path)
		default:
			lacking = append(lacking, uns.Node{Path: path, Tie: &tie})
		}
	}
	if moved {
		lacking = slices.DeleteFunc(lacking, func(n uns.Node) bool { return n.Tie == nil })
	}
	return lacking, taken
}
