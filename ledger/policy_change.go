package ledger

import (
	"bytes"
	"encoding/json"
	"slices"

	"tributary/dialect/pgerr"
)

// keptTypes are those of which no policy can be plain JSON.
var keptTypes = []string{typeDatabase, typeTable, typeView, typePartition, typeDistribution, typeSerial, typeUser, typeGrant}

// PutPolicy publishes a policy from ParsePolicy, replacing any of that type and id.
// What Tributary itself acts on has its own changes, which check it, and is refused here.
func PutPolicy(p Policy) Change {
	return Change{func(v *View, _ int64) ([]edit, error) {
		k := key{p.Type, p.ID}
		if slices.Contains(keptTypes, p.Type) || len(v.typedRevisions(k)) > 0 {
			return nil, pgerr.New(pgerr.ReservedName, "this %q policy is kept by the network, and cannot be published as plain JSON", p.Type)
		}
		var fields bytes.Buffer
		if json.Compact(&fields, p.Fields) != nil || fields.Bytes()[0] != '{' || p.Type == "" || p.ID == "" {
			return nil, badPolicy("it needs a type, an id and an object of fields")
		}
		if p.Type == TypeNamespace {
			return v.putNodePolicy(p)
		}
		return []edit{{op: Put, key: k, plain: fields.Bytes()}}, nil
	}}
}

// DropPolicy drops a policy that Policies listed. For a table or a database that is DROP.
func (v *View) DropPolicy(p Policy) Change {
	if p.record.place != nil {
		return dropNodePolicy(p)
	}
	switch body := p.record.body.(type) {
	case *databaseBody:
		return DropDatabase(body.Name)
	case *tableBody:
		return v.DropTable(body.Schema)
	case *userBody, *grantBody:
		return Change{func(*View, int64) ([]edit, error) {
			return nil, pgerr.New(pgerr.ReservedName, "this %q policy is kept by the network", p.Type).WithHint("Use DROP USER or REVOKE.")
		}}
	}
	return Change{func(*View, int64) ([]edit, error) {
		return []edit{{op: Drop, key: p.record.key(), typed: p.record.body}}, nil
	}}
}

// Decided is the change, if not the zero one, that decide gives for the view that it is about to apply to, so
// that nothing is published between a check and its change. decide must not call the ledger.
func Decided(decide func(*View) (Change, error)) Change {
	return Change{func(v *View, clock int64) ([]edit, error) {
		change, err := decide(v)
		if err != nil || change.edits == nil {
			return nil, err
		}
		return change.edits(v, clock)
	}}
}
