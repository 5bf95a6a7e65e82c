package ledger

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"tributary/dialect/pgerr"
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

	record *record
}

// Standing says whether a policy has been sealed. Whoever knows the other nodes decides that.
type Standing string

// The standings of a policy.
const (
	Local  Standing = "local"
	Global Standing = "global"
)

// JSON is the policy in AnyLog's form: {"type": {…, "id", "date", "ledger"}}.
func (p Policy) JSON(standing Standing) json.RawMessage {
	fields, _ := splitObject(p.Fields)
	fields = append(fields,
		textField("id", p.ID),
		textField("date", p.Date.UTC().Format("2006-01-02T15:04:05.000000Z")),
		textField("ledger", string(standing)))
	return joinObject([]field{{p.Type, joinObject(fields)}})
}

// ParsePolicy reads an object with one root key, its type. A policy that gives no id gets one from its contents.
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
	for _, f := range fields {
		if f.name == "id" && (json.Unmarshal(f.value, &p.ID) != nil || p.ID == "") {
			return Policy{}, badPolicy("its id must be a string that is not empty")
		}
	}
	p.Fields = joinObject(without(fields, func(f field) bool { return f.name == "id" || f.name == "date" || f.name == "ledger" }))
	if p.ID == "" {
		p.ID = policyID(p.Type, string(p.Fields))
	}
	return p, nil
}

func badPolicy(format string, args ...any) error {
	return pgerr.New(pgerr.InvalidParameterValue, "invalid policy: "+format, args...)
}

// Policies lists those of a type, or of AnyType, in the order of their last change.
func (v *View) Policies(kind string) []Policy {
	var policies []Policy
	for k, live := range v.revisions {
		if kind != AnyType && kind != k.kind {
			continue
		}
		if r := live[len(live)-1]; r.body == nil || r.body.stands(v) {
			policies = append(policies, v.policy(r))
		}
	}
	slices.SortFunc(policies, func(a, b Policy) int { return byClock(a.record, b.record) })
	return policies
}

func (v *View) policy(r *record) Policy {
	p := Policy{Type: r.Type, ID: r.ID, Date: time.UnixMicro(r.Time).UTC(), Author: r.Author, Fields: json.RawMessage(r.Body), record: r}
	switch body := r.body.(type) {
	case *tableBody:
		merged := v.tables[body.Schema.Generation].tableBody
		p.Fields = json.RawMessage(asJSON(merged))
		if v.Table(merged.Database, merged.Name) == merged.Schema {
			p.ID = policyID(typeTable, "name", merged.Name, "dbms", merged.Database)
		}
	case *clusterBody:
		if len(body.Table) > 0 {
			p.Fields = json.RawMessage(asJSON(hosting(v.TableOf(body.Table[0].Generation), body.Name)))
		}
	}
	return p
}

// PutPolicy publishes a policy from ParsePolicy, replacing any of that type and id.
// What Tributary itself acts on has its own changes, which check it, and is refused here.
func PutPolicy(p Policy) Change {
	return Change{func(v *View, _ int64) ([]edit, error) {
		k := key{p.Type, p.ID}
		if slices.Contains([]string{typeDatabase, typeTable, typeView, typePartition, typeSerial}, p.Type) || len(v.typedRevisions(k)) > 0 {
			return nil, pgerr.New(pgerr.ReservedName, "this %q policy is kept by the network, and cannot be published as plain JSON", p.Type)
		}
		var fields bytes.Buffer
		if json.Compact(&fields, p.Fields) != nil || fields.Bytes()[0] != '{' || p.Type == "" || p.ID == "" {
			return nil, badPolicy("it needs a type, an id and an object of fields")
		}
		return []edit{{op: Put, key: k, plain: fields.Bytes()}}, nil
	}}
}

// DropPolicy drops a policy that Policies listed. For a table or a database that is DROP.
func (v *View) DropPolicy(p Policy) Change {
	switch body := p.record.body.(type) {
	case *databaseBody:
		return DropDatabase(body.Name)
	case *tableBody:
		return v.DropTable(body.Schema)
	}
	return Change{func(*View, int64) ([]edit, error) {
		return []edit{{op: Drop, key: p.record.key(), typed: p.record.body}}, nil
	}}
}
