package ledger

import (
	"cmp"
	"crypto/md5"
	"encoding/hex"
	"encoding/json"
	"strings"
)

// key names a policy through all its revisions.
type key struct{ kind, id string }

// typed is the body of a policy that Tributary itself acts on.
type typed interface {
	// id follows from the body, and is empty if that is not well formed. An entry
	// with any other id is a plain policy, whatever its type.
	id() string
	// fold brings the view's look-ups up to date with r, whose body this is.
	fold(v *View, r *record)
	// stands reports whether what the policy describes still exists.
	stands(v *View) bool
}

// record is an entry with what follows from it. It is never changed once shared.
type record struct {
	Entry
	hash Hash
	body typed // nil for a plain policy
	// place is nil unless the entry puts a node of the namespace.
	place *place
	// seals holds the revisions that Entry.Seals names.
	seals []*record
}

func newRecord(e Entry) *record {
	r := &record{Entry: e, hash: e.Hash(), place: placeOf(&e)}
	if body := emptyBody(e.Type); body != nil && json.Unmarshal([]byte(e.Body), body) == nil && e.ID != "" && body.id() == e.ID {
		r.body = body
	}
	return r
}

func emptyBody(kind string) typed {
	switch kind {
	case typeDatabase:
		return &databaseBody{}
	case typeTable:
		return &tableBody{}
	case typeView:
		return &viewBody{}
	case typePartition:
		return &ruleBody{}
	case typeDistribution:
		return &distributionBody{}
	case typeSerial:
		return &blockBody{}
	case typeUser:
		return &userBody{}
	case typeGrant:
		return &grantBody{}
	case typeRetired:
		return &retiredBody{}
	case typeCluster:
		return &clusterBody{}
	case string(Operator), string(Query), string(Publisher), string(Master):
		return &nodeBody{role: Role(kind)}
	}
	return nil
}

func (r *record) key() key { return key{r.Type, r.ID} }

// byClock is the one order of entries on every node.
func byClock(a, b *record) int {
	return cmp.Or(cmp.Compare(a.Clock, b.Clock), cmp.Compare(a.hash, b.hash))
}

// policyID is the MD5 of "type:key:value:…:", as AnyLog names a table.
func policyID(parts ...string) string {
	sum := md5.Sum([]byte(strings.Join(parts, ":") + ":"))
	return hex.EncodeToString(sum[:])
}

// uniqueID is a policyID that no choice of names with colons in them can make twice.
func uniqueID(parts ...string) string { return policyID(string(appendTexts(nil, parts...))) }
