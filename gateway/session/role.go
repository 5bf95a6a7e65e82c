package session

import (
	"crypto/rand"
	"errors"
	"regexp"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/internal/scram"
	"tributary/ledger"
	"tributary/planner/plan"
)

var md5Password = regexp.MustCompile(`^md5[0-9a-f]{32}$`)

func noRole(name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `role "%s" does not exist`, name)
}

// user finds whom a role names.
func (x *execution) user(role plan.Role) (access.User, error) {
	own := x.identity.user
	if role.Current {
		return own, nil
	}
	user, _, found := access.Lookup(x.against, role.Name)
	switch {
	case found:
		return user, nil
	case role.Name == access.Admin.Name, role.Name == own.Name && own.IsBuiltIn():
		return access.AdminNamed(role.Name), nil
	}
	return access.User{}, noRole(role.Name)
}

func (x *execution) createRole(st *plan.CreateRole) error {
	if err := x.refuseIfReadOnly("CREATE ROLE"); err != nil {
		return err
	}
	if strings.HasPrefix(st.Name, "pg_") {
		return pgerr.New(pgerr.ReservedName, `role name "%s" is reserved`, st.Name).WithDetail(`Role names starting with "pg_" are reserved.`)
	}
	if _, err := x.user(plan.Role{Name: st.Name}); err == nil {
		return pgerr.New(pgerr.DuplicateObject, `role "%s" already exists`, st.Name)
	}
	u, err := x.withOptions(ledger.User{ID: rand.Text(), Name: st.Name}, st.RoleOptions)
	if err != nil {
		return err
	}
	return x.draftChanges(ledger.CreateUser(u))
}

func (x *execution) alterRole(st *plan.AlterRole) error {
	if err := x.refuseIfReadOnly("ALTER ROLE"); err != nil {
		return err
	}
	named, err := x.user(st.Role)
	if err != nil {
		return err
	}
	if named.IsBuiltIn() {
		return pgerr.Unsupported("altering the administrator").WithHint("Its password is each node's own: see --admin-password.")
	}
	u, _ := x.against.UserOf(named.ID)
	if u, err = x.withOptions(u, st.RoleOptions); err != nil {
		return err
	}
	return x.draftChanges(x.against.AlterUser(u))
}

func (x *execution) withOptions(u ledger.User, o plan.RoleOptions) (_ ledger.User, err error) {
	if o.Superuser != nil {
		u.Superuser = *o.Superuser
	}
	if o.Login != nil {
		u.Login = *o.Login
	}
	if o.NoPassword {
		u.Verifier = ""
	} else if o.Password != nil {
		u.Verifier, err = x.verifier(*o.Password)
	}
	return u, err
}

// verifier is what to keep of a password. A client may have made it already, as psql's \password does.
func (x *execution) verifier(password string) (string, error) {
	if md5Password.MatchString(password) {
		return "", pgerr.Unsupported("an MD5 password").WithHint("Give the password itself, or a SCRAM-SHA-256 verifier.")
	}
	v, err := scram.Parse(password)
	if errors.Is(err, scram.ErrNotVerifier) {
		v, err = scram.New(password), nil
	}
	if err != nil {
		return "", pgerr.New(pgerr.InvalidParameterValue, "%v", err)
	}
	if v.Accepts("") {
		x.notify(Notice, pgerr.New(pgerr.SuccessfulCompletion, "empty string is not a valid password, clearing password"))
		return "", nil
	}
	return v.String(), nil
}

func (x *execution) dropRole(st *plan.DropRole) error {
	if err := x.refuseIfReadOnly("DROP ROLE"); err != nil {
		return err
	}
	for _, name := range st.Names {
		named, err := x.user(plan.Role{Name: name})
		switch {
		case err != nil && st.IfExists:
			x.notify(Notice, pgerr.New(pgerr.SuccessfulCompletion, `role "%s" does not exist, skipping`, name))
			continue
		case err != nil:
			return err
		case named.ID == x.identity.user.ID:
			return pgerr.New(pgerr.ObjectInUse, "current user cannot be dropped")
		case named.IsBuiltIn():
			return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop role %s because it is required by the database system", name)
		}
		if err := x.draftChanges(ledger.DropUser(ledger.User{ID: named.ID, Name: name})); err != nil {
			return err
		}
	}
	return nil
}

// draftChanges adds to the transaction's draft changes that no rows depend on.
func (x *execution) draftChanges(changes ...ledger.Change) error {
	for _, change := range changes {
		x.tx.draft.add(step{change: change})
	}
	x.against = x.view()
	return x.against.Err()
}
