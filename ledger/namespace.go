package ledger

import (
	"cmp"
	"encoding/json"
	"sync"

	"tributary/ledger/uns"
)

// TypeNamespace is the type of the policies that make up the unified namespace.
const TypeNamespace = "uns"

// namespace is what the uns policies add up to. Views share one for as long as those stay the same.
type namespace struct {
	built sync.Once
	tree  *uns.Tree
	// claims holds the revisions that name each path, the winner last.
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
			for _, r := range live {
				if r.place != nil {
					ns.claims[r.place.Path] = inserted(ns.claims[r.place.Path], r, v.tiedLast)
				}
			}
		}
		nodes := make([]uns.Node, 0, len(ns.claims))
		for _, rivals := range ns.claims {
			nodes = append(nodes, *rivals[len(rivals)-1].place)
		}
		ns.tree = uns.NewTree(nodes)
	})
	return ns
}

// tiedLast lets a tie beat a rival that only made the path, on its way to a node beneath.
func (v *View) tiedLast(a, b *record) int {
	tied := func(r *record) int {
		if r.place.Tie == nil {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(tied(a), tied(b)), v.winnerLast(a, b))
}

// nodeFields are the fields of a uns policy that have a meaning to the network.
type nodeFields struct {
	name, namespace, parent string
	tie                     uns.Tie
}

type textSlot struct {
	name string
	text *string
}

func (f *nodeFields) slots() []textSlot {
	return []textSlot{{"name", &f.name}, {"namespace", &f.namespace}, {"parent", &f.parent},
		{"dbms", &f.tie.Database}, {"table", &f.tie.Table}, {"where", &f.tie.Where},
		{"time_column", &f.tie.TimeColumn}, {"value_column", &f.tie.ValueColumn}}
}

func readNodeFields(object []byte) (f nodeFields, err error) {
	// A map, since a struct would also take a user's own "Table" or "Name".
	var members map[string]json.RawMessage
	if err := json.Unmarshal(object, &members); err != nil {
		return f, badPolicy("%v", err)
	}
	for _, slot := range f.slots() {
		if value, given := members[slot.name]; given && json.Unmarshal(value, slot.text) != nil {
			return f, badPolicy("its %q must be a string", slot.name)
		}
	}
	return f, nil
}

// onto is p with these fields, less the empty ones.
func (f nodeFields) onto(p Policy) Policy {
	fields, _ := splitObject(p.Fields)
	for _, slot := range f.slots() {
		if *slot.text == "" {
			fields = without(fields, func(old field) bool { return old.name == slot.name })
		} else {
			fields = withField(fields, textField(slot.name, *slot.text))
		}
	}
	p.Fields = joinObject(fields)
	return p
}

func (f nodeFields) node(id string) uns.Node {
	n := uns.Node{Path: uns.Path(f.namespace), ID: id}
	if tie := f.tie; tie.Table != "" {
		n.Tie = &tie
	}
	return n
}

// placeOf is the node that an entry puts, or nil.
func placeOf(e *Entry) *uns.Node {
	if e.Type != TypeNamespace || e.Op != Put {
		return nil
	}
	f, err := readNodeFields([]byte(e.Body))
	if err != nil {
		return nil
	}
	if _, err := uns.ParsePath(f.namespace); err != nil {
		return nil
	}
	n := f.node(e.ID)
	return &n
}
