package ledger

import (
	"cmp"
	"encoding/json"

	"tributary/dialect/schema"
)

// declaration is a table's policy as a user published it. Later revisions of the table carry it along.
type declaration struct {
	// ID is empty unless the user chose one.
	ID string `json:"id,omitempty"`
	// Fields is a JSON object, held as text so that no encoder respells it.
	Fields string `json:"fields"`
	// Defines is the fingerprint of the definition that the CREATE text in Fields gives.
	Defines string `json:"defines"`
	// Revision counts declarations, so that a table altered meanwhile does not bring back an older one.
	Revision int `json:"revision"`
}

func tableID(db, name string) string { return policyID(typeTable, "name", name, "dbms", db) }

func fingerprint(t *schema.Table) string { return policyID(asJSON(canonical(t))) }

// lastDeclared takes revisions by clock.
func lastDeclared(revisions []*record) (last *declaration) {
	for _, r := range revisions {
		if d := r.body.(*tableBody).Declared; d != nil && (last == nil || d.Revision >= last.Revision) {
			last = d
		}
	}
	return last
}

func (s tableState) policyID() string {
	return cmp.Or(cmp.Or(s.declared, &declaration{}).ID, tableID(s.Database, s.Name))
}

// fields are those of the table's policy. They have a CREATE text only while the published one is true.
func (s tableState) fields() json.RawMessage {
	var p Policy
	if s.declared != nil {
		if p.Fields = json.RawMessage(s.declared.Fields); s.declared.Defines == fingerprint(s.Schema) {
			return p.Fields
		}
	}
	return p.With("dbms", s.Database).With("name", s.Name).Without("create").Fields
}

// DeclareTable is PutTable that also keeps p, whose CREATE text must define t, to show as the table's policy.
func (v *View) DeclareTable(t *schema.Table, p Policy) Change {
	change := v.PutTable(t)
	return Change{func(now *View, clock int64) ([]edit, error) {
		edits, err := change.edits(now, clock)
		if err != nil {
			return nil, err
		}
		body := edits[0].typed.(*tableBody)
		old := cmp.Or(body.Declared, &declaration{})
		declared := declaration{Fields: string(p.Fields), Defines: fingerprint(t), Revision: old.Revision}
		if p.ID != tableID(t.Database, t.Name) {
			declared.ID = p.ID
		}
		if declared != *old {
			declared.Revision++
		}
		body.Declared = &declared
		return edits, nil
	}}
}
