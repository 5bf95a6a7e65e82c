package bind

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/planner/plan"
)

// rights binds a statement about users or their privileges, and gives nil for any other.
func (b *binder) rights(node *pg.Node) plan.Statement {
	switch n := node.Node.(type) {
	case *pg.Node_CreateRoleStmt:
		create := &plan.CreateRole{Name: n.CreateRoleStmt.Role, RoleOptions: roleOptions(n.CreateRoleStmt.Options)}
		if create.Login == nil {
			create.Login = new(n.CreateRoleStmt.StmtType == pg.RoleStmtType_ROLESTMT_USER)
		}
		return create
	case *pg.Node_AlterRoleStmt:
		return &plan.AlterRole{Role: role(n.AlterRoleStmt.Role), RoleOptions: roleOptions(n.AlterRoleStmt.Options)}
	case *pg.Node_DropRoleStmt:
		drop := &plan.DropRole{IfExists: n.DropRoleStmt.MissingOk}
		for _, node := range n.DropRoleStmt.Roles {
			r := role(node.GetRoleSpec())
			if r.Current || r.Public {
				fail(nowhere, pgerr.InvalidParameterValue, "cannot use special role specifier in DROP ROLE")
			}
			drop.Names = append(drop.Names, r.Name)
		}
		return drop
	case *pg.Node_GrantStmt:
		return b.grant(n.GrantStmt)
	case *pg.Node_GrantRoleStmt:
		refuseMembership(nowhere)
	case *pg.Node_AlterDefaultPrivilegesStmt:
		raise(nowhere, pgerr.Unsupported("ALTER DEFAULT PRIVILEGES").WithHint("GRANT ... ON DATABASE covers present and future tables."))
	}
	return nil
}

func refuseMembership(at location) {
	raise(at, pgerr.Unsupported("membership of a role").WithHint("Grant the privileges to each user, or to PUBLIC."))
}

func role(n *pg.RoleSpec) plan.Role {
	switch n.Roletype {
	case pg.RoleSpecType_ROLESPEC_CSTRING:
		return plan.Role{Name: n.Rolename}
	case pg.RoleSpecType_ROLESPEC_PUBLIC:
		return plan.Role{Name: "public", Public: true}
	}
	return plan.Role{Current: true}
}

func roleOptions(nodes []*pg.Node) (o plan.RoleOptions) {
	seen := map[string]bool{}
	for _, option := range options(nodes) {
		name, on := option.Defname, option.Arg.GetBoolean().GetBoolval()
		if seen[name] {
			fail(option.Location, pgerr.SyntaxError, "conflicting or redundant options")
		}
		seen[name] = true
		// Of the options that no user can have, only the defaults pass.
		switch name {
		case "password":
			if o.NoPassword = option.Arg == nil; !o.NoPassword {
				o.Password = new(optionText(option))
			}
		case "superuser":
			o.Superuser = &on
		case "canlogin":
			o.Login = &on
		case "createdb", "createrole", "isreplication", "bypassrls":
			if on {
				unsupported(option.Location, "a role with %s", strings.ToUpper(strings.TrimPrefix(name, "is")))
			}
		case "inherit":
			if !on {
				unsupported(option.Location, "a role with NOINHERIT")
			}
		case "connectionlimit":
			if optionText(option) != "-1" {
				unsupported(option.Location, "a role with a CONNECTION LIMIT")
			}
		case "validUntil":
			unsupported(option.Location, "a role with VALID UNTIL")
		case "addroleto", "rolemembers", "adminmembers":
			refuseMembership(option.Location)
		default:
			unsupported(option.Location, "a role with %s", strings.ToUpper(name))
		}
	}
	return o
}
