package uns

import (
	"cmp"
	"slices"
)

// Tie says where a node's readings are. All but Database and Table may be empty.
type Tie struct {
	Database, Table string
	// Where is a condition on the table's rows, in SQL.
	Where                   string
	TimeColumn, ValueColumn string
}

// Node is one place in the namespace.
type Node struct {
	Path Path
	// ID is that of the node's policy. Publishing ignores it.
	ID string
	// Tie is nil for a node that has no readings of its own.
	Tie *Tie
}

// Tree is a namespace at one moment. It never changes. Its lists have each
// node before those beneath it, and siblings in the byte order of their names.
type Tree struct{ branches map[Path]*branch }

type branch struct {
	Node
	children []*branch
}

// NewTree holds the nodes, whose paths are distinct, and an untied node for each parent that they lack.
func NewTree(nodes []Node) *Tree {
	t := &Tree{make(map[Path]*branch, len(nodes)+1)}
	t.branches[Root] = &branch{}
	given := make([]branch, len(nodes))
	for i, n := range nodes {
		given[i].Node = n
		t.branches[n.Path] = &given[i]
	}
	for i := range given {
		t.attach(&given[i])
	}
	t.branches[Root].sort()
	return t
}

func (t *Tree) attach(b *branch) {
	above := b.Path.Parent()
	parent := t.branches[above]
	if parent == nil {
		parent = &branch{Node: Node{Path: above, ID: above.ID()}}
		t.branches[above] = parent
		t.attach(parent)
	}
	parent.children = append(parent.children, b)
}

func (b *branch) sort() {
	slices.SortFunc(b.children, func(x, y *branch) int { return cmp.Compare(x.Path, y.Path) })
	for _, child := range b.children {
		child.sort()
	}
}

// Node finds the node at p.
func (t *Tree) Node(p Path) (n Node, ok bool) {
	if b := t.branches[p]; b != nil && p != Root {
		return b.Node, true
	}
	return n, false
}

// WithID finds a node by its policy's id. It looks at every node.
func (t *Tree) WithID(id string) (found Node, ok bool) {
	for p, b := range t.branches {
		if b.ID == id && p != Root && (!ok || p < found.Path) {
			found, ok = b.Node, true
		}
	}
	return found, ok
}

// Leaf reports whether nothing lies beneath p.
func (t *Tree) Leaf(p Path) bool {
	b := t.branches[p]
	return b == nil || len(b.children) == 0
}

// Children lists the nodes just beneath p, which may be Root.
func (t *Tree) Children(p Path) []Node {
	return slices.DeleteFunc(t.Branch(p, 1), func(n Node) bool { return n.Path == p })
}

// Branch lists the node at p, unless that is Root, and those up to depth levels beneath it. MaxDepth gives them all.
func (t *Tree) Branch(p Path, depth int) []Node {
	if b := t.branches[p]; b != nil {
		return b.collect(nil, depth)
	}
	return nil
}

func (b *branch) collect(nodes []Node, depth int) []Node {
	if b.Path != Root {
		nodes = append(nodes, b.Node)
	}
	if depth > 0 {
		for _, child := range b.children {
			nodes = child.collect(nodes, depth-1)
		}
	}
	return nodes
}

// TiedTo lists the nodes that are tied to a table.
func (t *Tree) TiedTo(database, table string) []Node {
	return slices.DeleteFunc(t.Branch(Root, MaxDepth), func(n Node) bool { return n.Tie == nil || n.Tie.Database != database || n.Tie.Table != table })
}

// Match lists the nodes that f selects, tied or not.
func (t *Tree) Match(f Filter) []Node { return t.match(nil, t.branches[Root], f.levels) }

func (t *Tree) match(nodes []Node, b *branch, levels []string) []Node {
	switch {
	case b == nil:
		return nodes
	case len(levels) == 0:
		return b.collect(nodes, 0)
	case levels[0] == "#":
		return b.collect(nodes, MaxDepth)
	case levels[0] != "+":
		return t.match(nodes, t.branches[b.Path.Join(levels[0])], levels[1:])
	}
	for _, child := range b.children {
		nodes = t.match(nodes, child, levels[1:])
	}
	return nodes
}
