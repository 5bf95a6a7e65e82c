package session

import (
	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/ledger"
	"tributary/planner/plan"
)

// grant is GRANT or REVOKE.
func (x *execution) grant(st *plan.Grant) (tag string, err error) {
	tag, change := "GRANT", ledger.PutGrant
	if st.Revoke {
		tag, change = "REVOKE", ledger.RevokeGrant
	}
	if err := x.refuseIfReadOnly(tag); err != nil {
		return "", err
	}
	objects, err := x.objectsOf(st)
	if err != nil {
		return "", err
	}
	var changes []ledger.Change
	for _, role := range st.Roles {
		user := access.User{Name: role.Name, ID: ledger.Public}
		if !role.Public {
			if user, err = x.user(role); err != nil {
				return "", err
			}
		}
		if user.IsBuiltIn() {
			continue
		}
		for _, privilege := range st.Privileges {
			for _, object := range objects {
				changes = append(changes, change(ledger.Grant{User: user.ID, Privilege: access.Privilege(privilege), Object: object}))
			}
			if st.Revoke && len(st.Databases) == 0 {
				x.warnOfWiderGrant(user, access.Privilege(privilege))
			}
		}
	}
	return tag, x.draftChanges(changes...)
}

func (x *execution) objectsOf(st *plan.Grant) (objects []ledger.Object, err error) {
	for _, db := range st.Databases {
		if err := ledger.RefuseLocal(db); err != nil {
			return nil, err
		}
		if !x.against.HasDatabase(db) {
			return nil, ledger.NoDatabase(db)
		}
		objects = append(objects, x.against.DatabaseObject(db))
	}
	for _, t := range st.Tables {
		objects = append(objects, x.against.TableObject(t))
	}
	for _, v := range st.Views {
		objects = append(objects, x.against.ViewObject(v))
	}
	return objects, nil
}

// warnOfWiderGrant says that a REVOKE on a table has left the user what the whole database gives.
func (x *execution) warnOfWiderGrant(user access.User, privilege access.Privilege) {
	db := x.identity.database
	if x.against.Granted(ledger.Grant{User: user.ID, Privilege: privilege, Object: x.against.DatabaseObject(db)}) {
		x.notify(Warning, pgerr.New(pgerr.PrivilegeNotRevoked, `role "%s" still has %s on all of database "%s"`, user.Name, privilege, db))
	}
}
