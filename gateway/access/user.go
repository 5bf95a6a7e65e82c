// Package access decides who may do what. Every door asks it, with the ledger as it is at that moment,
// so a change of rights needs no notice to open connections. What it does not know, it refuses.
package access

import (
	"tributary/dialect/pgerr"
	"tributary/ledger"
)

// User is on whose behalf something is done. Its rights are looked up at each use. The zero User has none.
type User struct {
	Name string `json:"name"`
	// ID is that of a ledger.User, or the administrator's.
	ID string `json:"id"`
}

// adminID cannot be that of a user in the ledger, which is random.
const adminID = "admin"

// Admin is the administrator, whom every node has and the ledger does not list.
var Admin = AdminNamed("admin")

// AdminNamed is the administrator under the name that a client gave to a node with no password.
func AdminNamed(name string) User { return User{Name: name, ID: adminID} }

// IsBuiltIn reports whether u is the administrator itself, and no user of the ledger.
func (u User) IsBuiltIn() bool { return u.ID == adminID }

// Lookup finds a user of the ledger. The verifier is empty for one who cannot log in, for want of a password or of LOGIN.
func Lookup(view *ledger.View, name string) (user User, verifier string, found bool) {
	u, found := view.User(name)
	if u.Login {
		verifier = u.Verifier
	}
	return User{Name: u.Name, ID: u.ID}, verifier, found
}

// IsAdmin reports whether the user is the administrator or a SUPERUSER.
func IsAdmin(view *ledger.View, user User) bool {
	if user.ID == adminID {
		return true
	}
	u, _ := view.UserOf(user.ID)
	return u.Superuser
}

// Exists is false once the user has been dropped.
func Exists(view *ledger.View, user User) bool {
	_, ok := view.UserOf(user.ID)
	return ok || user.ID == adminID
}

// RequireExisting refuses a user who has been dropped.
func RequireExisting(view *ledger.View, user User) error {
	if Exists(view, user) {
		return nil
	}
	return denied(`permission denied: role "%s" no longer exists`, user.Name)
}

// RequireAdmin refuses anybody else with "permission denied to " and what, such as "create database".
func RequireAdmin(view *ledger.View, user User, what string) error {
	if IsAdmin(view, user) {
		return nil
	}
	return denied("permission denied to %s", what)
}

func denied(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InsufficientPrivilege, format, args...)
}
