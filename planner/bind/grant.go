package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/planner/plan"
)

// grantable says what GRANT may name on one sort of object.
type grantable struct {
	what string
	// kept are the privileges that are recorded. Every user has the free ones.
	kept, free []string
}

var (
	onRelations = strings.Fields("SELECT INSERT UPDATE DELETE TRUNCATE REFERENCES TRIGGER CREATE")
	grantables  = map[pg.ObjectType]grantable{
		pg.ObjectType_OBJECT_TABLE:    {"table", onRelations, nil},
		pg.ObjectType_OBJECT_DATABASE: {"database", onRelations, []string{"CONNECT", "TEMPORARY", "TEMP"}},
		pg.ObjectType_OBJECT_SCHEMA:   {"schema", []string{"CREATE"}, []string{"USAGE"}},
		// INSERT on a table is all that it takes to draw its numbers.
		pg.ObjectType_OBJECT_SEQUENCE: {"sequence", nil, []string{"USAGE", "SELECT", "UPDATE"}},
	}
	knownPrivileges = slices.Concat(onRelations, strings.Fields("CONNECT TEMPORARY TEMP USAGE EXECUTE SET"))
)

func (b *binder) grant(n *pg.GrantStmt) plan.Statement {
	on, ok := grantables[n.Objtype]
	inSchema := n.Targtype == pg.GrantTargetType_ACL_TARGET_ALL_IN_SCHEMA
	switch {
	case !ok, n.Objtype == pg.ObjectType_OBJECT_SEQUENCE && !inSchema:
		unsupported(nowhere, "a privilege on a %s", strings.ToLower(objectName(n.Objtype)))
	case n.GrantOption:
		unsupported(nowhere, "GRANT OPTION")
	case n.Grantor != nil:
		unsupported(nowhere, "GRANTED BY")
	}
	grant := &plan.Grant{Revoke: !n.IsGrant}
	for _, node := range n.Grantees {
		grant.Roles = append(grant.Roles, role(node.GetRoleSpec()))
	}
	for _, node := range n.Objects {
		name, _ := wordOf(node)
		switch {
		case n.Objtype == pg.ObjectType_OBJECT_DATABASE:
			grant.Databases = append(grant.Databases, name)
		case n.Objtype == pg.ObjectType_OBJECT_TABLE && !inSchema:
			b.grantOnRelation(grant, node.GetRangeVar())
		case name != publicSchema:
			checkSchema(name, nowhere)
			unsupported(nowhere, "a privilege on the schema %s", name)
		case n.Objtype == pg.ObjectType_OBJECT_TABLE:
			grant.Tables, grant.Views = b.Catalog.Tables(b.Database), b.Catalog.Views(b.Database)
		default:
			grant.Databases = []string{b.Database}
		}
	}
	grant.Privileges = on.privileges(n.Privileges, grant)
	return grant
}

func (b *binder) grantOnRelation(grant *plan.Grant, n *pg.RangeVar) {
	switch r := b.lookUp(n); {
	case !r.exists():
		fail(nowhere, pgerr.UndefinedTable, `relation "%s" does not exist`, writtenName(n))
	case r.system:
		unsupported(nowhere, "a privilege on a system catalog")
	case r.view != nil:
		grant.Views = appendNew(grant.Views, r.view)
	default:
		grant.Tables = appendNew(grant.Tables, r.table)
	}
}

// privileges gives those to record. A statement that lists none says ALL.
func (on grantable) privileges(nodes []*pg.Node, grant *plan.Grant) (list []string) {
	if len(nodes) == 0 {
		return on.kept
	}
	for _, node := range nodes {
		n := node.GetAccessPriv()
		switch name := strings.ToUpper(n.PrivName); {
		case len(n.Cols) > 0:
			raise(nowhere, pgerr.Unsupported("a privilege on a column").WithHint("Grant it on a view that has only those columns."))
		case slices.Contains(on.kept, name):
			list = appendNew(list, name)
		case !slices.Contains(knownPrivileges, name):
			fail(nowhere, pgerr.SyntaxError, `unrecognized privilege type "%s"`, n.PrivName)
		case !slices.Contains(on.free, name):
			fail(nowhere, pgerr.InvalidGrantOperation, "invalid privilege type %s for %s", name, on.what)
		case grant.Revoke && slices.ContainsFunc(grant.Roles, func(r plan.Role) bool { return r.Public }):
			unsupported(nowhere, "revoking %s on a %s from PUBLIC", name, on.what)
		}
	}
	return list
}
