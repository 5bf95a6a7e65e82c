package ledger

import (
	"fmt"
	"math/rand/v2"

	"tributary/dialect/schema"
)

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

func randomChange(r *rand.Rand, s *site) Change {
	v, db, name := s.View(), pick(r, "postgres", "postgres", "d"), pick(r, "a", "b", "c", "e")
	policies := v.Policies(AnyType)
	switch n := r.IntN(30); {
	case n >= 24:
		return randomRightsChange(r, v, db, name)
	case n == 0 && v.HasDatabase("d"):
		return DropDatabase("d")
	case n < 3 && !v.HasDatabase("d"):
		return CreateDatabase("d")
	case n == 3:
		return Register(Node{Name: s.config.Node, Port: r.IntN(3), Roles: Roles[r.IntN(2) : 2+r.IntN(3)], Cluster: name})
	case n == 4:
		return v.PutView(&schema.View{Database: db, Name: pick(r, "e", "v"), Text: name})
	case n == 5:
		return PutPartitionRule(schema.PartitionRule{Database: db, Table: pick(r, name, "*"), Count: r.IntN(3)})
	case n == 6:
		return PutPolicy(Policy{Type: "note", ID: name, Fields: fmt.Appendf(nil, `{"n":%d}`, r.IntN(9))})
	case n == 7 && len(policies) > 0:
		return v.DropPolicy(pick(r, policies...))
	case v.Table(db, name) == nil:
		return v.PutTable(newTable(v, db, name, "id int4", pick(r, "x int4", "x int4", "x text")))
	}
	return randomTableChange(r, s, v.Table(db, name).Clone())
}

func randomRightsChange(r *rand.Rand, v *View, db, table string) Change {
	name := pick(r, "ann", "bob")
	u, exists := v.User(name)
	grant := Grant{User: pick(r, u.ID, u.ID, Public), Privilege: "SELECT", Object: v.DatabaseObject(db)}
	if t := v.Table(db, table); t != nil && r.IntN(2) == 0 {
		grant.Object = v.TableObject(t)
	}
	switch n := r.IntN(10); {
	case !exists:
		return CreateUser(User{ID: fmt.Sprint(r.Uint64()), Name: name})
	case n == 0:
		return DropUser(u)
	case n < 4:
		return v.AlterUser(User{u.ID, name, pick(r, u.Verifier, "x", "y"), r.IntN(2) == 0, r.IntN(2) == 0})
	case n < 6:
		return RevokeGrant(grant)
	}
	return PutGrant(grant)
}

func randomTableChange(r *rand.Rand, s *site, t *schema.Table) Change {
	at, name := r.IntN(len(t.Columns)), pick(r, "p", "q", "r", "s")
	switch n := r.IntN(16); {
	case n == 0:
		return s.View().DropTable(t)
	case n < 3:
		return Host(t, name)
	case n == 3:
		return Unhost(t, name)
	case n == 4:
		return ClaimBlock(t, "1:id", s.config.Node)
	case n == 5:
		t.Name = pick(r, "a", "b", "c")
	case n == 6 && at > 0:
		dropColumn(t, at)
	case n < 10:
		if t.Indexes = without(t.Indexes, func(x schema.Index) bool { return x.Name == name }); n > 7 {
			addIndex(t, name, at)
		}
	case t.Named(name) >= 0:
		t.Columns[at].NotNull = !t.Columns[at].NotNull
	case n == 10:
		t.Columns[at].Name = name
	default:
		addColumn(t, name+pick(r, " int4", " int8", " float8", " text"))
	}
	return s.View().PutTable(t)
}
