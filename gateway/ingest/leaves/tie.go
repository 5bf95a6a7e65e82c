package leaves

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"tributary/gateway/access"
	"tributary/ledger"
	"tributary/ledger/uns"
)

const (
	// leavesAtOnce keeps the deepest paths, with all their parents, within what can be published at once.
	leavesAtOnce = 128
	mendPause    = 2 * time.Second
)

// Tie gives a node to each leaf whose table exists, unless its path is tied, its table is tied elsewhere because
// it was moved, or the user lacks the right. It asks nothing of the ledger for leaves that are in place.
func (b *Book) Tie(ctx context.Context, user access.User, list []Leaf) error {
	view := b.config.View()
	var nodes []uns.Node
	var settled []Leaf
	for _, leaf := range list {
		n := uns.Node{Path: leaf.Path, Tie: &uns.Tie{Database: leaf.Database, Table: uns.TableName(leaf.Path)}}
		if view.Table(n.Tie.Database, n.Tie.Table) == nil {
			continue
		}
		if settled = append(settled, leaf); b.admits(view, user, n) {
			nodes = append(nodes, n)
		}
	}
	for some := range slices.Chunk(nodes, leavesAtOnce) {
		// Checked again as it is published, so as not to undo what a person did just before.
		change := ledger.Decided(func(now *ledger.View) (ledger.Change, error) {
			return ledger.PutNamespace(slices.DeleteFunc(slices.Clone(some), func(n uns.Node) bool { return !b.admits(now, user, n) })...), nil
		})
		if err := b.config.Publish(ctx, change); err != nil {
			return err
		}
	}
	return b.settle(settled)
}

func (b *Book) admits(view *ledger.View, user access.User, n uns.Node) bool {
	return b.lacks(view.Namespace(), n) && view.Table(n.Tie.Database, n.Tie.Table) != nil && access.RequireNamespace(view, user, n) == nil
}

// settle notes that no node is owed for these leaves.
func (b *Book) settle(list []Leaf) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if list = slices.DeleteFunc(list, func(leaf Leaf) bool { return b.claims[leaf].Maker == nil }); len(list) == 0 {
		return nil
	}
	claims := maps.Clone(b.claims)
	for _, leaf := range list {
		c := claims[leaf]
		c.Maker = nil
		claims[leaf] = c
	}
	return b.replace(claims)
}

// Mend publishes the nodes that are owed as their tables appear, until ctx ends.
func (b *Book) Mend(ctx context.Context) {
	for {
		view := b.config.View()
		var again <-chan time.Time
		for user, list := range b.owed(view) {
			if err := b.Tie(ctx, user, list); err != nil && ctx.Err() == nil {
				b.config.Log.Error("could not put tables in the namespace, and will try again", "error", err)
				again = time.After(mendPause)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-view.Replaced():
		case <-b.released:
		case <-again:
		}
	}
}

// owed lists, by maker, the leaves that have a table and that no request is about to tie.
func (b *Book) owed(view *ledger.View) map[access.User][]Leaf {
	b.mu.Lock()
	defer b.mu.Unlock()
	owed := map[access.User][]Leaf{}
	for leaf, c := range b.claims {
		if c.Maker != nil && b.busy[leaf] == 0 && c.made(view) {
			owed[*c.Maker] = append(owed[*c.Maker], leaf)
		}
	}
	return owed
}

// placed is what is known of leaves that are not at their own paths.
type placed struct {
	sync.Mutex
	// tables are those that a node of tree is tied to.
	tree   *uns.Tree
	tables map[uns.Tie]bool
	// reported are the paths that the log has named as taken.
	reported map[uns.Path]bool
}

func tableOf(tie *uns.Tie) uns.Tie { return uns.Tie{Database: tie.Database, Table: tie.Table} }

// lacks reports whether the tree has room for n, and nothing in its stead.
func (b *Book) lacks(tree *uns.Tree, n uns.Node) bool {
	present, _ := tree.Node(n.Path)
	if present.Tie != nil && tableOf(present.Tie) == *n.Tie {
		return false
	}
	p := &b.placed
	p.Lock()
	defer p.Unlock()
	if p.tree != tree {
		p.tree, p.tables = tree, map[uns.Tie]bool{}
		for _, other := range tree.Branch(uns.Root, uns.MaxDepth) {
			if other.Tie != nil {
				p.tables[tableOf(other.Tie)] = true
			}
		}
	}
	if present.Tie != nil && !p.tables[*n.Tie] && !p.reported[n.Path] {
		p.reported[n.Path] = true
		b.config.Log.Error("a topic's path is tied to another table, so its own table is not in the namespace",
			"path", n.Path, "dbms", n.Tie.Database, "table", n.Tie.Table)
	}
	return present.Tie == nil && !p.tables[*n.Tie]
}
