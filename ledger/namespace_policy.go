package ledger

import (
	"strings"

	"tributary/dialect/pgerr"
	"tributary/ledger/uns"
)

// CompleteNode checks a uns policy from ParsePolicy against the tree. It fills in whichever
// of name, namespace and parent the others imply, and the node's id if the policy gave none.
func (v *View) CompleteNode(p Policy) (Policy, uns.Node, error) {
	f, err := readNodeFields(p.Fields)
	if err != nil {
		return p, uns.Node{}, err
	}
	if f, err = v.placed(f, p.ID); err != nil {
		return p, uns.Node{}, err
	}
	path := uns.Path(f.namespace)
	switch old, exists := v.Namespace().Node(path); {
	case p.ID == p.contentID() && exists:
		p.ID = old.ID
	case p.ID == p.contentID():
		p.ID = v.freeNodeID(path)
	case exists && old.ID != p.ID:
		return p, uns.Node{}, pgerr.New(pgerr.DuplicateObject, "the namespace already has a node %q, with the id %q", path, old.ID).
			WithHint("Leave the id out, or give that one.")
	}
	if f.tie != (uns.Tie{Database: f.tie.Database}) {
		err = v.checkTie(f.tie)
	}
	return f.onto(p), f.node(p.ID), err
}

// placed gives the fields of the policy with that id the name, the path and the parent that they agree on.
func (v *View) placed(f nodeFields, id string) (nodeFields, error) {
	tree := v.Namespace()
	self, known := tree.WithID(id)
	parent, found := tree.WithID(f.parent)
	switch {
	case f.name == "" && f.namespace == "":
		return f, badPolicy(`a uns policy needs a "name" or a "namespace"`)
	case strings.Contains(f.name, "/"):
		return f, badPolicy("the name %q is more than one level", f.name)
	case f.parent == id:
		return f, pgerr.New(pgerr.InvalidRecursion, "a node cannot be its own parent, as that would make a cycle")
	case f.parent != "" && !found:
		return f, pgerr.New(pgerr.UndefinedObject, "the parent is missing: the namespace has no node with the id %q", f.parent)
	case known && parent.Path.Within(self.Path):
		return f, cycle(self.Path, parent.Path)
	case f.namespace == "":
		f.namespace = string(parent.Path.Join(f.name))
	}
	path, err := uns.ParsePath(f.namespace)
	above, exists := tree.Node(path.Parent())
	switch {
	case err != nil:
		return f, err
	case f.name != "" && f.name != path.Name():
		return f, badPolicy("its namespace %q does not end in its name %q", path, f.name)
	case found && parent.Path != path.Parent():
		return f, badPolicy("its namespace %q is not just beneath that of its parent, %q", path, parent.Path)
	case !exists && path.Parent() != uns.Root:
		return f, missingParent(path)
	case known && self.Path != path:
		return f, pgerr.New(pgerr.DuplicateObject, "the id %q is that of the node %q", id, self.Path).WithHint("Use move uns to change a node's path.")
	}
	return f.at(path, above.ID), nil
}

func (v *View) putNodePolicy(p Policy) ([]edit, error) {
	p, node, err := v.CompleteNode(p)
	if err != nil {
		return nil, err
	}
	d := v.draftNamespace()
	n := d.reach(node.Path)
	n.policy, n.changed = p, true
	n.fields, _ = readNodeFields(p.Fields)
	return d.edits(), nil
}

func dropNodePolicy(p Policy) Change {
	f, _ := readNodeFields(p.Fields)
	path := uns.Path(f.namespace)
	return Decided(func(v *View) (Change, error) {
		if !v.Namespace().Leaf(path) {
			return Change{}, pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop the namespace node %q, which has children", path).
				WithHint("Use drop uns to drop the whole branch.")
		}
		return DropNamespace(path, 1), nil
	})
}
