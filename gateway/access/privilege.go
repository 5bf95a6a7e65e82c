package access

import (
	"tributary/dialect/schema"
	"tributary/ledger"
)

// Privilege is something that a user may do.
type Privilege = ledger.Privilege

// The privileges. One on a database holds for each of its tables and views too.
const (
	Select   Privilege = "SELECT"
	Insert   Privilege = "INSERT"
	Update   Privilege = "UPDATE"
	Delete   Privilege = "DELETE"
	Truncate Privilege = "TRUNCATE"
	// References and Trigger are kept and shown, though no statement needs them.
	References Privilege = "REFERENCES"
	Trigger    Privilege = "TRIGGER"
	// Create lets a user make tables and views in a database, and lets the data that the user sends add and widen a table's columns.
	Create Privilege = "CREATE"
	// Own is had by whoever made a table or a view, and includes all the others.
	Own Privilege = "OWNER"
)

// Holds reports whether the user has a privilege on an object, in any way.
func Holds(view *ledger.View, user User, privilege Privilege, on ledger.Object) bool {
	if IsAdmin(view, user) {
		return true
	}
	return Exists(view, user) && (granted(view, user.ID, Own, on) || granted(view, user.ID, privilege, on) || PublicHolds(view, privilege, on))
}

// PublicHolds reports whether every user has a privilege on an object.
func PublicHolds(view *ledger.View, privilege Privilege, on ledger.Object) bool {
	return granted(view, ledger.Public, privilege, on)
}

func granted(view *ledger.View, id string, privilege Privilege, on ledger.Object) bool {
	return view.Granted(ledger.Grant{User: id, Privilege: privilege, Object: on}) ||
		view.Granted(ledger.Grant{User: id, Privilege: privilege, Object: ledger.Object{Database: on.Database, Life: on.Life}})
}

// Require refuses a user who lacks a privilege on a table or a view. If none has that name, as none has "",
// the privilege must be on the database.
func Require(view *ledger.View, user User, privilege Privilege, db, table string) error {
	on, kind, name := view.DatabaseObject(db), "database", db
	if t := view.Table(db, table); t != nil {
		on, kind, name = view.TableObject(t), "table", table
	} else if v := view.View(db, table); v != nil {
		on, kind, name = view.ViewObject(v), "view", table
	}
	if Holds(view, user, privilege, on) {
		return nil
	}
	return denied("permission denied for %s %s", kind, name)
}

// MayRead reports whether Require would allow SELECT.
func MayRead(view *ledger.View, user User, db, table string) bool {
	return Require(view, user, Select, db, table) == nil
}

// Owning is what to publish with a new table, so that the user who makes it owns it. For the administrator it is nothing.
func Owning(view *ledger.View, user User, t *schema.Table) []ledger.Change {
	return owning(user, view.TableObject(t))
}

// OwningView is Owning for a new view.
func OwningView(view *ledger.View, user User, v *schema.View) []ledger.Change {
	return owning(user, view.ViewObject(v))
}

func owning(user User, object ledger.Object) []ledger.Change {
	if user.ID == adminID {
		return nil
	}
	return []ledger.Change{ledger.PutGrant(ledger.Grant{User: user.ID, Privilege: Own, Object: object})}
}
