package ledger

import (
	"encoding/json"

	"tributary/ledger/uns"
)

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

// at is f for the node at p.
func (f nodeFields) at(p uns.Path, parent string) nodeFields {
	return nodeFields{p.Name(), string(p), parent, f.tie}
}

// place is what a revision says of a node.
type place struct {
	nodeFields
	uns.Node
}

// placeOf is nil unless the entry puts a node.
func placeOf(e *Entry) *place {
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
	return &place{f, f.node(e.ID)}
}
