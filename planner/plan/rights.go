package plan

import "tributary/dialect/schema"

// Role names a user. It is the session's own if Current is set, and every user if Public is.
type Role struct {
	Name            string
	Current, Public bool
}

// RoleOptions are those of CREATE USER and ALTER USER. What the statement leaves out is nil.
type RoleOptions struct {
	// Password is as it was written, and so may be a verifier. NoPassword is PASSWORD NULL.
	Password         *string
	NoPassword       bool
	Superuser, Login *bool
}

// CreateRole is CREATE USER or CREATE ROLE.
type CreateRole struct {
	Name string
	RoleOptions
}

// AlterRole is ALTER USER or ALTER ROLE.
type AlterRole struct {
	Role Role
	RoleOptions
}

// DropRole is DROP USER or DROP ROLE.
type DropRole struct {
	Names    []string
	IfExists bool
}

// Grant is GRANT or REVOKE of each privilege on each object, for each role.
type Grant struct {
	Revoke     bool
	Privileges []string
	Databases  []string
	Tables     []*schema.Table
	Views      []*schema.View
	Roles      []Role
}

func (*CreateRole) statement() {}
func (*AlterRole) statement()  {}
func (*DropRole) statement()   {}
func (*Grant) statement()      {}
