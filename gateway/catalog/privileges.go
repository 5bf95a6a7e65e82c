package catalog

import (
	"regexp"
	"slices"
	"strings"

	"tributary/dialect/function"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/ledger"
)

// The privileges in the order of an aclitem, with their letters there.
var (
	tablePrivileges    = []access.Privilege{access.Insert, access.Select, access.Update, access.Delete, access.Truncate, access.References, access.Trigger}
	databasePrivileges = append(slices.Clone(tablePrivileges), access.Create)
)

const privilegeLetters = "arwdDxtC"

// everyone is PUBLIC.
var everyone = &role{User: ledger.User{ID: ledger.Public}}

// objectOf gives what a relation's grants are on. The system's relations have none.
func (s *Snapshot) objectOf(r *relation) (ledger.Object, bool) {
	switch {
	case r.owner != nil:
		return s.objectOf(r.owner)
	case r.table != nil:
		return s.view.TableObject(r.table), true
	case r.view != nil:
		return s.view.ViewObject(r.view), true
	}
	return ledger.Object{}, false
}

// holding is the privileges that one role was given on one object.
type holding struct {
	*role
	privileges []access.Privilege
}

func (s *Snapshot) holdings(on ledger.Object, among []access.Privilege, owner *role) (list []holding) {
	for _, r := range append(slices.Clone(s.objects().users), everyone) {
		given := slices.DeleteFunc(slices.Clone(among), func(p access.Privilege) bool {
			return !s.view.Granted(ledger.Grant{User: r.ID, Privilege: p, Object: on})
		})
		if len(given) > 0 && r != owner {
			list = append(list, holding{r, given})
		}
	}
	return list
}

// holdersOf lists a table's or a view's owner, and then those who were given privileges on it.
func (s *Snapshot) holdersOf(r *relation) []holding {
	list := []holding{{s.ownerOf(r), tablePrivileges}}
	if on, ok := s.objectOf(r); ok && r.hasRows() {
		list = append(list, s.holdings(on, tablePrivileges, list[0].role)...)
	}
	return list
}

var bareInACL = regexp.MustCompile(`^\w*$`)

func (h holding) item(grantor *role, more string) aclitem {
	spelt := func(r *role) string {
		return either(bareInACL.MatchString(r.Name), r.Name, `"`+strings.ReplaceAll(r.Name, `"`, `""`)+`"`)
	}
	letters := each(h.privileges, func(p access.Privilege) byte { return privilegeLetters[slices.Index(databasePrivileges, p)] })
	return aclitem(spelt(h.role) + "=" + string(letters) + more + "/" + spelt(grantor))
}

// relationACL is NULL, as in PostgreSQL, where nothing has been granted.
func (s *Snapshot) relationACL(r *relation) []aclitem {
	holders := s.holdersOf(r)
	if len(holders) == 1 {
		return nil
	}
	return each(holders, func(h holding) aclitem { return h.item(holders[0].role, "") })
}

func (s *Snapshot) databaseACL(d *database) []aclitem {
	admin := s.administrator()
	given := s.holdings(s.view.DatabaseObject(string(d.name)), databasePrivileges, admin)
	if len(given) == 0 {
		return nil
	}
	all := holding{role: everyone}
	if last := len(given) - 1; given[last].role == everyone {
		all, given = given[last], given[:last]
	}
	return append([]aclitem{all.item(admin, "Tc"), holding{role: admin}.item(admin, "CTc")},
		each(given, func(h holding) aclitem { return h.item(admin, "") })...)
}

// accessible lists those relations of the kinds on which the session has some privilege, as information_schema does.
func (s *Snapshot) accessible(kinds ...char) []*relation {
	return slices.DeleteFunc(s.relationsOf(kinds...), func(r *relation) bool {
		on, ok := s.objectOf(r)
		return ok && !slices.ContainsFunc(tablePrivileges, func(p access.Privilege) bool { return access.Holds(s.view, s.asker, p, on) })
	})
}

// Allows answers has_table_privilege and its kin.
func (s *Snapshot) Allows(q function.Inquiry) bool {
	user := s.asker
	if q.Role != nil {
		if user = (access.User{}); s.roleByOID(oid(*q.Role)) != nil {
			user = s.roleByOID(oid(*q.Role)).user()
		}
	}
	if access.IsAdmin(s.view, user) {
		return true
	}
	privilege := either(q.Grantable, access.Own, access.Privilege(q.Privilege))
	holds := func(on ledger.Object) bool {
		return access.Holds(s.view, user, privilege, on) || access.PublicHolds(s.view, privilege, on)
	}
	switch q.Kind {
	case types.KindRegclass:
		r := s.objects().relationByOID[oid(q.Object)]
		on, ok := s.objectOf(r)
		if !ok {
			system := findSystem(string(r.in.name), string(r.name))
			return privilege == access.Select && (system == nil || !system.holdsVerifiers())
		}
		if privilege == "USAGE" {
			privilege = access.Insert
		}
		return holds(on)
	case types.KindRegrole:
		return !q.Grantable && s.roleByOID(oid(q.Object)).ID == user.ID
	case types.KindRegnamespace:
		return privilege == "USAGE" || oid(q.Object) == public.oid && holds(s.view.DatabaseObject(string(s.database)))
	case "":
		db, _ := s.DatabaseName(q.Database, q.Object)
		return !q.Grantable && (!slices.Contains(databasePrivileges, privilege) || holds(s.view.DatabaseObject(db)))
	}
	return !q.Grantable
}
