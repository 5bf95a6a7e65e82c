package access

import (
	"fmt"
	"slices"

	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/ledger"
	"tributary/planner/plan"
)

// Check refuses a statement that the user may not run in a database. The statement must have been bound to view.
func Check(view *ledger.View, user User, db string, bound *plan.Bound) error {
	if _, controls := bound.Statement.(*plan.Transaction); controls {
		return nil
	}
	if err := RequireExisting(view, user); err != nil {
		return err
	}
	c := checker{view: view, user: user, db: db, bound: bound, cleared: map[viewing]bool{}}
	if !IsAdmin(view, user) {
		if err := c.statement(bound.Statement); err != nil {
			return err
		}
	}
	// As in PostgreSQL, not even the administrator reads through a view what its maker may not.
	return all(bound.Views, func(v *schema.View) error { return c.throughView(user, v) })
}

// checker is the state of one Check.
type checker struct {
	view  *ledger.View
	user  User
	db    string
	bound *plan.Bound
	// cleared spares a view that is read many times more than one walk.
	cleared map[viewing]bool
}

type viewing struct {
	reader string
	view   *schema.View
}

func all[T any](items []T, check func(T) error) error {
	for _, item := range items {
		if err := check(item); err != nil {
			return err
		}
	}
	return nil
}

func (c checker) statement(statement plan.Statement) error {
	switch st := statement.(type) {
	case *plan.Select:
		return c.reads(st.Query, nil)
	case *plan.Declare:
		return c.reads(st.Query, nil)
	case *plan.CopyTo:
		return c.reads(st.Query, nil)
	case *plan.Modify:
		return c.modify(st)
	case *plan.CopyFrom:
		return c.modify(st.Insert)
	case *plan.Explain:
		return c.statement(st.Statement)
	case *plan.Truncate:
		return all(st.Tables, func(t *schema.Table) error { return c.onTable(c.user, Truncate, t) })
	case *plan.Define:
		return c.define(st)
	case *plan.CreateDatabase:
		return denied("permission denied to create database")
	case *plan.DropDatabase:
		return denied("must be owner of database %s", st.Name)
	case *plan.CreateRole:
		return denied("permission denied to create role")
	case *plan.DropRole:
		return denied("permission denied to drop role")
	case *plan.AlterRole:
		if own := st.Role.Current || st.Role.Name == c.user.Name; !own || st.Superuser != nil || st.Login != nil {
			return denied("permission denied to alter role").WithDetail("A user may change only its own password.")
		}
		return nil
	case *plan.Grant:
		return c.grant(st)
	case *plan.Set, *plan.Show, *plan.Discard, *plan.Deallocate, *plan.CloseCursor, *plan.Idle:
		return nil
	case *plan.Prepare, *plan.Execute, *plan.FetchCursor:
		// The statement that these stand for is checked when it starts.
		return nil
	}
	return fmt.Errorf("no rule says who may run a %T", statement)
}

func (c checker) onTable(user User, privilege Privilege, t *schema.Table) error {
	if Holds(c.view, user, privilege, c.view.TableObject(t)) {
		return nil
	}
	return denied("permission denied for table %s", t.Name)
}

// reads requires SELECT for each scan in a tree, but for exempt and for those that a view brought in.
func (c checker) reads(query, exempt *tree.Rel) error {
	return all(scans(query), func(scan *tree.Rel) error {
		if scan == exempt || c.bound.FromViews[scan.Table] {
			return nil
		}
		return c.scan(c.user, scan.Table)
	})
}

func scans(query *tree.Rel) (list []*tree.Rel) {
	if query != nil {
		query.Walk(func(r *tree.Rel) {
			if r.Op == tree.Scan {
				list = append(list, r)
			}
		})
	}
	return list
}

func (c checker) scan(user User, ref *tree.TableRef) error {
	switch {
	case ref.Generation != "":
		if t := c.view.TableOf(ref.Generation); t != nil {
			return c.onTable(user, Select, t)
		}
	case ref.Schema != "":
		return nil // A system catalog or a computed table gives each session the rows that it may see.
	default:
		if v := c.view.View(ref.Database, ref.Name); v != nil {
			return c.throughView(user, v)
		}
	}
	return RequireAdmin(c.view, user, "read "+ref.Name)
}

// throughView requires SELECT on a view of its reader, and on what it reads of its maker. If that user has been dropped, the reader stands in.
func (c checker) throughView(reader User, v *schema.View) error {
	if !Holds(c.view, reader, Select, c.view.ViewObject(v)) {
		return denied("permission denied for view %s", v.Name)
	}
	if maker := (User{ID: v.Maker}); Exists(c.view, maker) {
		reader = maker
	}
	if c.cleared[viewing{reader.ID, v}] {
		return nil
	}
	c.cleared[viewing{reader.ID, v}] = true
	return all(scans(v.Query), func(scan *tree.Rel) error { return c.scan(reader, scan.Table) })
}

func (c checker) define(st *plan.Define) error {
	creates := st.Create != nil || len(st.PutViews) > 0
	if creates && !Holds(c.view, c.user, Create, c.view.DatabaseObject(c.db)) {
		return denied("permission denied for schema public").WithHint("It takes CREATE on the database.")
	}
	owner := Owner{c.view, c.user}
	if err := all(slices.Concat(st.Alter, st.DropTables), owner.RequireTable); err != nil {
		return err
	}
	if err := all(slices.Concat(st.PutViews, st.DropViews[:len(st.DropViews)-st.Cascaded]), owner.RequireView); err != nil {
		return err
	}
	if err := all(st.Verify, func(v plan.Verification) error { return c.reads(v.Query, nil) }); err != nil {
		return err
	}
	return c.reads(st.Fill, nil)
}

func (c checker) grant(st *plan.Grant) error {
	if len(st.Databases) > 0 {
		return denied("permission denied for database %s", st.Databases[0])
	}
	for _, v := range st.Views {
		if !Holds(c.view, c.user, Own, c.view.ViewObject(v)) {
			return denied("permission denied for view %s", v.Name)
		}
	}
	return all(st.Tables, func(t *schema.Table) error { return c.onTable(c.user, Own, t) })
}
