package catalog

import (
	"slices"

	"tributary/dialect/function"
	"tributary/gateway/access"
)

var columnPrivileges = []access.Privilege{access.Insert, access.Select, access.Update, access.References}

// visibleGrants visits the privileges that the session gave or has, or all of them for an administrator.
func (s *Snapshot) visibleGrants(withPublic bool, visit func(r *relation, grantor, grantee name, privilege access.Privilege)) {
	for _, r := range s.relationsOf(tableKind, viewKind) {
		holders := s.holdersOf(r)
		owner := holders[0]
		for _, h := range holders {
			if !access.IsAdmin(s.view, s.asker) && owner.ID != s.asker.ID && h.ID != s.asker.ID && (h.role != everyone || !withPublic) {
				continue
			}
			for _, privilege := range h.privileges {
				visit(r, name(owner.Name), name(either(h.role == everyone, "PUBLIC", h.Name)), privilege)
			}
		}
	}
}

func infoTableGrants(withPublic bool) func(*Snapshot, *function.Env) []infoTablePrivileges {
	return func(s *Snapshot, _ *function.Env) (list []infoTablePrivileges) {
		s.visibleGrants(withPublic, func(r *relation, grantor, grantee name, privilege access.Privilege) {
			list = append(list, infoTablePrivileges{Grantor: grantor, Grantee: grantee, TableCatalog: s.database, TableSchema: r.in.name,
				TableName: r.name, PrivilegeType: varchar(privilege), IsGrantable: grantor == grantee, WithHierarchy: privilege == access.Select})
		})
		return list
	}
}

func infoColumnGrants(withPublic bool) func(*Snapshot, *function.Env) []infoColumnPrivileges {
	return func(s *Snapshot, _ *function.Env) (list []infoColumnPrivileges) {
		s.visibleGrants(withPublic, func(r *relation, grantor, grantee name, privilege access.Privilege) {
			if !slices.Contains(columnPrivileges, privilege) {
				return
			}
			for _, c := range r.columns {
				list = append(list, infoColumnPrivileges{Grantor: grantor, Grantee: grantee, TableCatalog: s.database, TableSchema: r.in.name,
					TableName: r.name, ColumnName: name(c.Name), PrivilegeType: varchar(privilege), IsGrantable: grantor == grantee})
			}
		})
		return list
	}
}
