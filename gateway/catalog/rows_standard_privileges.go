package catalog

import "tributary/dialect/function"

// The one role owns everything, and so has every privilege.
var (
	columnPrivileges = []varchar{"INSERT", "SELECT", "UPDATE", "REFERENCES"}
	tablePrivileges  = []varchar{"INSERT", "SELECT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "TRIGGER"}
)

func (s *Snapshot) infoTablePrivileges(*function.Env) (list []infoTablePrivileges) {
	for _, r := range s.relationsOf(tableKind, viewKind) {
		for _, privilege := range tablePrivileges {
			list = append(list, infoTablePrivileges{Grantor: s.user, Grantee: s.user, TableCatalog: s.database, TableSchema: r.in.name,
				TableName: r.name, PrivilegeType: privilege, IsGrantable: true, WithHierarchy: privilege == "SELECT"})
		}
	}
	return list
}

func (s *Snapshot) infoColumnPrivileges(*function.Env) (list []infoColumnPrivileges) {
	for _, r := range s.relationsOf(tableKind, viewKind) {
		for _, c := range r.columns {
			for _, privilege := range columnPrivileges {
				list = append(list, infoColumnPrivileges{Grantor: s.user, Grantee: s.user, TableCatalog: s.database, TableSchema: r.in.name,
					TableName: r.name, ColumnName: name(c.Name), PrivilegeType: privilege, IsGrantable: true})
			}
		}
	}
	return list
}
