package catalog

import (
	"slices"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/ledger"
)

const hiddenPassword = "********"

// role is a user of the ledger, or the administrator.
type role struct {
	oid oid
	ledger.User
}

func (r *role) user() access.User { return access.User{Name: r.Name, ID: r.ID} }

type pgAuthid struct {
	Oid                                                                                         oid
	Rolname                                                                                     name
	Rolsuper, Rolinherit, Rolcreaterole, Rolcreatedb, Rolcanlogin, Rolreplication, Rolbypassrls bool
	Rolconnlimit                                                                                int32
	Rolpassword                                                                                 string
	Rolvaliduntil                                                                               *timestamptz
}

// administrator has the name that the session gave it, if the session is its own.
func (s *Snapshot) administrator() *role {
	user := either(s.asker.IsBuiltIn(), s.asker, access.Admin)
	return &role{ownerOID, ledger.User{ID: user.ID, Name: user.Name, Superuser: true, Login: true}}
}

func (s *Snapshot) roles() []*role { return append([]*role{s.administrator()}, s.objects().users...) }

// findRole gives nil if no role passes the test.
func (s *Snapshot) findRole(test func(*role) bool) *role {
	roles := s.roles()
	if at := slices.IndexFunc(roles, test); at >= 0 {
		return roles[at]
	}
	return nil
}

func (s *Snapshot) roleByOID(id oid) *role {
	return s.findRole(func(r *role) bool { return r.oid == id })
}

func (s *Snapshot) roleNamed(n qualifiedName) (oid, error) {
	if r := s.findRole(func(r *role) bool { return n == qualifiedName{name: name(r.Name)} }); r != nil {
		return r.oid, nil
	}
	if n == (qualifiedName{name: name(access.Admin.Name)}) {
		return ownerOID, nil
	}
	return 0, pgerr.New(pgerr.UndefinedObject, `role "%s" does not exist`, n)
}

// ownerOf is whoever made a relation, or else the administrator.
func (s *Snapshot) ownerOf(r *relation) *role {
	if on, ok := s.objectOf(r); ok {
		for _, u := range s.objects().users {
			if s.view.Granted(ledger.Grant{User: u.ID, Privilege: access.Own, Object: on}) {
				return u
			}
		}
	}
	return s.administrator()
}

// holdsVerifiers reports whether only administrators may read r.
func (r *systemRelation) holdsVerifiers() bool {
	return r.table.Name == "pg_authid" || r.table.Name == "pg_shadow"
}

func (s *Snapshot) pgAuthid(*function.Env) []pgAuthid {
	return each(s.roles(), func(r *role) pgAuthid {
		first := r.oid == ownerOID
		return pgAuthid{Oid: r.oid, Rolname: name(r.Name), Rolsuper: r.Superuser, Rolinherit: true, Rolcreaterole: first, Rolcreatedb: first,
			Rolcanlogin: r.Login, Rolreplication: first, Rolbypassrls: first, Rolconnlimit: -1, Rolpassword: r.Verifier}
	})
}

func (s *Snapshot) pgRoles(env *function.Env) []pgRoles {
	return each(s.pgAuthid(env), func(r pgAuthid) pgRoles {
		return pgRoles{Oid: r.Oid, Rolname: r.Rolname, Rolsuper: r.Rolsuper, Rolinherit: r.Rolinherit, Rolcreaterole: r.Rolcreaterole,
			Rolcreatedb: r.Rolcreatedb, Rolcanlogin: r.Rolcanlogin, Rolreplication: r.Rolreplication, Rolconnlimit: r.Rolconnlimit,
			Rolpassword: hiddenPassword, Rolbypassrls: r.Rolbypassrls}
	})
}

func (s *Snapshot) pgShadow(env *function.Env) []pgUser {
	return each(slices.DeleteFunc(s.pgAuthid(env), func(r pgAuthid) bool { return !r.Rolcanlogin }), func(r pgAuthid) pgUser {
		return pgUser{Usename: r.Rolname, Usesysid: r.Oid, Usecreatedb: r.Rolcreatedb, Usesuper: r.Rolsuper,
			Userepl: r.Rolreplication, Usebypassrls: r.Rolbypassrls, Passwd: r.Rolpassword}
	})
}

func (s *Snapshot) pgUser(env *function.Env) []pgUser {
	return each(s.pgShadow(env), func(u pgUser) pgUser {
		u.Passwd = hiddenPassword
		return u
	})
}
