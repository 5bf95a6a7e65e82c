package ledger

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"tributary/dialect/schema"
	"tributary/dialect/tree"
)

const typeGrant = "grant"

// Public stands for every user in a grant.
const Public = "public"

// Privilege is something that a user may do, as GRANT spells it.
type Privilege string

// Object is what a grant is on: one life of a database, or a table or a view in it.
// What is dropped and made again under the same name is another object.
type Object struct {
	Database string          `json:"dbms"`
	Life     int             `json:"life"`
	Table    tree.Generation `json:"generation,omitempty"`
	View     string          `json:"view,omitempty"`
}

// DatabaseObject is the database as an object of grants.
func (v *View) DatabaseObject(db string) Object { return Object{Database: db, Life: v.Life(db)} }

// TableObject is the table as an object of grants.
func (v *View) TableObject(t *schema.Table) Object {
	return Object{Database: t.Database, Life: v.Life(t.Database), Table: t.Generation}
}

// ViewObject is the SQL view as an object of grants.
func (v *View) ViewObject(view *schema.View) Object {
	return Object{Database: view.Database, Life: v.Life(view.Database), View: view.ID}
}

// nameOf gives the present name of a table or a view, or none for a database, and whether the object still exists.
func (v *View) nameOf(o Object) (name string, exists bool) {
	switch {
	case !v.HasDatabase(o.Database) || o.Life != v.Life(o.Database):
		return "", false
	case o.Table != "":
		if t := v.TableOf(o.Table); t != nil {
			return t.Name, true
		}
		return "", false
	case o.View != "":
		for n, view := range v.views {
			if view.ID == o.View && v.View(o.Database, n.Name) == view {
				return view.Name, true
			}
		}
		return "", false
	}
	return "", true
}

// Grant is one privilege of one user on one object.
type Grant struct {
	// User is an ID, or Public.
	User      string    `json:"uid"`
	Privilege Privilege `json:"privilege"`
	Object
}

// grantBody gives or takes a privilege. Taking is a revision too, so that it can meet and beat a rival that gives.
type grantBody struct {
	Grant
	// Revoked is the clock of a REVOKE, which makes each one a new revision.
	Revoked int64 `json:"revoked,omitempty"`
}

func (b *grantBody) id() string {
	if b.User == "" || b.Privilege == "" || b.Database == "" {
		return ""
	}
	return uniqueID(typeGrant, b.User, string(b.Privilege), b.Database, strconv.Itoa(b.Life), string(b.Table), b.View)
}

func (b *grantBody) fold(v *View, r *record) {
	live := v.typedRevisions(r.key())
	if len(live) == 0 || slices.ContainsFunc(live, func(r *record) bool { return r.body.(*grantBody).Revoked != 0 }) {
		delete(v.grants, b.Grant)
	} else {
		v.grants[b.Grant] = true
	}
}

func (b *grantBody) stands(v *View) bool {
	if !v.Granted(b.Grant) {
		return false
	}
	_, exists := v.nameOf(b.Object)
	return exists
}

// fields are those of the grant's policy, with names in place of IDs.
func (b *grantBody) fields(v *View) json.RawMessage {
	u, _ := v.UserOf(b.User)
	fields := []field{textField("user", cmp.Or(u.Name, Public)), textField("privilege", string(b.Privilege)), textField("dbms", b.Database)}
	if name, _ := v.nameOf(b.Object); name != "" {
		fields = append(fields, textField("table", name))
	}
	return joinObject(fields)
}

// Granted reports whether exactly this grant is in force, and its user exists.
func (v *View) Granted(g Grant) bool {
	if !v.grants[g] {
		return false
	}
	_, exists := v.UserOf(g.User)
	return exists || g.User == Public
}

// PutGrant gives a privilege. It has no effect once its user or its object is dropped.
func PutGrant(g Grant) Change {
	return Change{func(*View, int64) ([]edit, error) { return []edit{put(typeGrant, &grantBody{Grant: g})}, nil }}
}

// RevokeGrant takes a privilege away, even one that another site is giving at the same time.
func RevokeGrant(g Grant) Change {
	return Change{func(_ *View, clock int64) ([]edit, error) {
		return []edit{put(typeGrant, &grantBody{g, clock})}, nil
	}}
}
