package ledger

import (
	"cmp"
	"sync"

	"tributary/ledger/uns"
)

// TypeNamespace is the type of the policies that make up the unified namespace.
const TypeNamespace = "uns"

// namespace is what the uns policies add up to. Views share one for as long as those stay the same.
type namespace struct {
	built sync.Once
	tree  *uns.Tree
	// claims holds the policies that name each path, the winner last. Only cut-off sites can have made several.
	claims map[uns.Path][]*record
}

// Namespace is the tree of all uns policies. A node whose parent was dropped at another site keeps it, untied.
func (v *View) Namespace() *uns.Tree { return v.folded().tree }

// touch has the tree built anew, when it is next wanted, if r bears on it.
func (v *View) touch(r *record) {
	if r.Type == TypeNamespace {
		v.namespace = new(namespace)
	}
}

func (v *View) folded() *namespace {
	ns := v.namespace
	ns.built.Do(func() {
		ns.claims = make(map[uns.Path][]*record, len(v.revisions))
		for _, live := range v.revisions {
			if r := live[len(live)-1]; r.place != nil {
				ns.claims[r.place.Path] = inserted(ns.claims[r.place.Path], r, func(a, b *record) int { return cmp.Or(tiedLast(a, b), byClock(a, b)) })
			}
		}
		nodes := make([]uns.Node, 0, len(ns.claims))
		for _, rivals := range ns.claims {
			nodes = append(nodes, rivals[len(rivals)-1].place.Node)
		}
		ns.tree = uns.NewTree(nodes)
	})
	return ns
}

// tiedLast lets a tie beat a rival that only made the path, on its way to a node beneath.
func tiedLast(a, b *record) int {
	tied := func(r *record) int {
		if r.place == nil || r.place.Tie == nil {
			return 0
		}
		return 1
	}
	return cmp.Compare(tied(a), tied(b))
}

// winner is the revision that makes the node at p, or nil if only the nodes beneath it do.
func (ns *namespace) winner(p uns.Path) *record {
	if rivals := ns.claims[p]; len(rivals) > 0 {
		return rivals[len(rivals)-1]
	}
	return nil
}

// policy is that of a node, with the id of its parent in the tree, so that whoever follows the ids walks the same tree.
func (ns *namespace) policy(n uns.Node) Policy {
	parent, _ := ns.tree.Node(n.Path.Parent())
	r := ns.winner(n.Path)
	if r == nil {
		// A node with no revision of its own takes the date and the standing of its first child.
		p := ns.policy(ns.tree.Children(n.Path)[0])
		p.ID, p.Fields = n.ID, nodeFields{}.at(n.Path, parent.ID).onto(Policy{}).Fields
		return p
	}
	if r.place.parent != parent.ID {
		return r.policy().With("parent", parent.ID)
	}
	return r.policy()
}
