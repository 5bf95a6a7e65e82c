package ledger

import (
	"strings"
	"testing"

	"tributary/dialect/pgerr"
)

func (s *site) alterUser(name string, change func(*User)) {
	s.t.Helper()
	u, _ := s.View().User(name)
	change(&u)
	s.publish(s.View().AlterUser(u))
}

func TestRivalChangesOfRights(t *testing.T) {
	ann := User{ID: "1", Name: "ann", Verifier: "first", Superuser: true, Login: true}
	// Whichever site's clock is the later, the more careful change holds.
	for _, clocks := range [][2]int64{{1, 9}, {9, 1}} {
		careful, other := newSite(t, "careful", clocks[0]), newSite(t, "other", clocks[1])
		grant := Grant{User: ann.ID, Privilege: "SELECT", Object: careful.View().TableObject(careful.create("t", "n int4"))}
		careful.publish(CreateUser(ann), RevokeGrant(grant))
		level(careful, other)

		careful.publish(RevokeGrant(grant))
		careful.alterUser("ann", func(u *User) { u.Verifier, u.Superuser = "second", false })
		other.publish(PutGrant(grant))
		other.alterUser("ann", func(u *User) { u.Login = false })
		level(careful, other)
		equal(t, other.View().Granted(grant), false)
		equal(t, other.View().Users(), []User{{ID: "1", Name: "ann", Verifier: "second"}})

		other.publish(PutGrant(grant))
		level(careful, other)
		equal(t, careful.View().Granted(grant), true)

		careful.publish(DropUser(ann))
		other.alterUser("ann", func(u *User) { u.Superuser = true })
		level(careful, other)
		equal(t, len(other.View().Users())+len(other.View().Policies(typeUser))+len(other.View().Policies(typeGrant)), 0)
		equal(t, other.View().Granted(grant), false)
	}
}

func TestRivalUsersOfOneName(t *testing.T) {
	early, late := newSite(t, "early", 1), newSite(t, "late", 9)
	first, second := User{ID: "2", Name: "ann"}, User{ID: "1", Name: "ann"}
	grant := Grant{User: second.ID, Privilege: "SELECT", Object: late.View().DatabaseObject(DefaultDatabase)}
	early.publish(CreateUser(first))
	late.publish(CreateUser(second), PutGrant(grant))
	level(early, late)
	equal(t, late.View().Users(), []User{first})
	equal(t, late.View().Granted(grant), false)
	late.publish(DropUser(first))
	equal(t, len(late.View().Users()), 0)
}

func TestRightsAreNoPlainPolicies(t *testing.T) {
	s := newSite(t, "a", 1)
	s.publish(CreateUser(User{ID: "1", Name: "ann", Verifier: "hidden"}), PutGrant(Grant{"1", "SELECT", s.View().DatabaseObject(DefaultDatabase)}))
	equal(t, strings.Contains(asJSON(s.View().Policies(AnyType)), "hidden"), false)
	for _, kind := range []string{typeUser, typeGrant} {
		fails(t, s.Publish(PutPolicy(Policy{Type: kind, ID: "x", Fields: []byte(`{"name": "eve"}`)})), pgerr.ReservedName, kind)
		fails(t, s.Publish(s.View().DropPolicy(s.View().Policies(kind)[0])), pgerr.ReservedName, kind)
	}
}
