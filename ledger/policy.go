package ledger

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/ledger/uns"
)

// AnyType asks Policies for those of every type.
const AnyType = "*"

// Policy is a JSON object of some type, as users publish and look it up.
type Policy struct {
	Type string
	ID   string
	// Date and Author are those of the entry that gave the policy its present form.
	Date   time.Time
	Author string
	// Fields is a JSON object: all but id, date and ledger, in the order given.
	Fields json.RawMessage
	// Kept is nil unless the network itself acts on the policy.
	Kept *Subject

	record *record
}

// Subject is what a policy that the network keeps is about. What does not apply is empty.
type Subject struct {
	Table         *schema.Table
	View          *schema.View
	Node, Cluster string
}

// Standing says whether a policy has been sealed. Whoever knows the other nodes decides that.
type Standing string

// The standings of a policy.
const (
	Local  Standing = "local"
	Global Standing = "global"
)

// JSON is the policy in AnyLog's form: {"type": {…, "id", "date", "ledger"}}. An empty standing is left out.
func (p Policy) JSON(standing Standing) json.RawMessage {
	fields, _ := splitObject(p.Fields)
	fields = append(fields,
		textField("id", p.ID),
		textField("date", p.Date.UTC().Format("2006-01-02T15:04:05.000000Z")))
	if standing != "" {
		fields = append(fields, textField("ledger", string(standing)))
	}
	return joinObject([]field{{p.Type, joinObject(fields)}})
}

// Field is the JSON of one of the policy's fields, or nil.
func (p Policy) Field(name string) json.RawMessage {
	fields, _ := splitObject(p.Fields)
	if at := slices.IndexFunc(fields, func(f field) bool { return f.name == name }); at >= 0 {
		return fields[at].value
	}
	return nil
}

// With is the policy with a field set to a string.
func (p Policy) With(name, text string) Policy {
	fields, _ := splitObject(p.Fields)
	p.Fields = joinObject(withField(fields, textField(name, text)))
	return p
}

// Without is the policy less a field.
func (p Policy) Without(name string) Policy {
	fields, _ := splitObject(p.Fields)
	p.Fields = joinObject(without(fields, func(f field) bool { return f.name == name }))
	return p
}

// Same reports whether two policies have one type and the same fields, in whatever order.
func (p Policy) Same(o Policy) bool {
	return p.Type == o.Type && canonicalJSON(p.Fields) == canonicalJSON(o.Fields)
}

// ParsePolicy reads an object with one root key, its type. A policy that gives no id gets one from its contents,
// and a table's from its name.
func ParsePolicy(text []byte) (Policy, error) {
	root, err := splitObject(text)
	if err != nil {
		return Policy{}, badPolicy("%v", err)
	}
	if len(root) != 1 || root[0].name == "" || root[0].name == AnyType {
		return Policy{}, badPolicy("it must have exactly one root key, which names its type")
	}
	p := Policy{Type: root[0].name}
	fields, err := splitObject(root[0].value)
	if err != nil {
		return Policy{}, badPolicy("the value of %q must be an object", p.Type)
	}
	seen := map[string]bool{}
	for _, f := range fields {
		if seen[f.name] {
			return Policy{}, badPolicy("it has the key %q twice", f.name)
		}
		seen[f.name] = true
		if f.name == "id" && (json.Unmarshal(f.value, &p.ID) != nil || p.ID == "") {
			return Policy{}, badPolicy("its id must be a string that is not empty")
		}
	}
	p.Fields = joinObject(without(fields, func(f field) bool { return f.name == "id" || f.name == "date" || f.name == "ledger" }))
	var name, dbms string
	switch {
	case p.ID != "":
	case p.Type == typeTable && json.Unmarshal(p.Field("name"), &name) == nil && json.Unmarshal(p.Field("dbms"), &dbms) == nil:
		p.ID = tableID(dbms, name)
	default:
		p.ID = p.contentID()
	}
	return p, nil
}

func (p Policy) contentID() string { return policyID(p.Type, canonicalJSON(p.Fields)) }

func badPolicy(format string, args ...any) error {
	return pgerr.New(pgerr.InvalidParameterValue, "invalid policy: "+format, args...)
}

// Policies lists those of a type, or of AnyType, in the order of their last change.
func (v *View) Policies(kind string) []Policy {
	var nodes []uns.Node
	if kind == AnyType || kind == TypeNamespace {
		nodes = v.Namespace().Branch(uns.Root, uns.MaxDepth)
	}
	return v.policies(nodes, kind, func(string) bool { return true })
}

// policies lists those of the nodes, and those outside the namespace that have that type and a wanted id.
func (v *View) policies(nodes []uns.Node, kind string, wanted func(id string) bool) (policies []Policy) {
	for _, n := range nodes {
		policies = append(policies, v.folded().policy(n))
	}
	for k, live := range v.revisions {
		// A table's policy has another id than its entries.
		if kind != AnyType && kind != k.kind || k.kind != typeTable && !wanted(k.id) {
			continue
		}
		if r := live[len(live)-1]; r.place == nil && (r.body == nil || r.body.stands(v)) {
			if p := v.policy(r); wanted(p.ID) {
				policies = append(policies, p)
			}
		}
	}
	slices.SortFunc(policies, func(a, b Policy) int { return cmp.Or(byClock(a.record, b.record), cmp.Compare(a.ID, b.ID)) })
	return policies
}

func (r *record) policy() Policy {
	return Policy{Type: r.Type, ID: r.ID, Date: time.UnixMicro(r.Time).UTC(), Author: r.Author, Fields: json.RawMessage(r.Body), record: r}
}

func (v *View) policy(r *record) Policy {
	p := r.policy()
	if len(v.typedRevisions(r.key())) > 0 {
		p.Kept = &Subject{}
	}
	switch body := r.body.(type) {
	case *tableBody:
		state := v.tables[body.Schema.Generation]
		p.Kept.Table, p.Fields = state.Schema, state.fields()
		if v.Table(state.Database, state.Name) == state.Schema {
			p.ID = state.policyID()
		}
	case *viewBody:
		p.Kept.View, p.Fields = body.Schema, joinObject([]field{textField("dbms", body.Database), textField("name", body.Name)})
	case *userBody:
		u := v.users[body.ID]
		p.Fields = joinObject([]field{textField("name", u.Name), {"superuser", []byte(asJSON(u.Superuser))}, {"login", []byte(asJSON(u.Login))}})
	case *grantBody:
		p.Fields = body.fields(v)
	case *nodeBody:
		p.Kept.Node, p.Kept.Cluster = body.Name, body.ClusterName
	case *clusterBody:
		if p.Kept.Cluster = body.Name; len(body.Table) > 0 {
			p.Kept.Table = v.TableOf(body.Table[0].Generation)
			p.Fields = json.RawMessage(asJSON(hosting(p.Kept.Table, body.Name)))
		}
	}
	return p
}

// PoliciesWithID finds policies of any type by their id. Only sites that were cut off from each other can have made several.
func (v *View) PoliciesWithID(id string) []Policy {
	var nodes []uns.Node
	if n, ok := v.Namespace().WithID(id); ok {
		nodes = append(nodes, n)
	}
	return v.policies(nodes, AnyType, func(other string) bool { return other == id })
}
