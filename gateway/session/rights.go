package session

import (
	"crypto/rand"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/gateway/access"
	"tributary/planner/plan"
)

// isAdministrative reports whether a statement belongs in the event log.
func isAdministrative(statement plan.Statement) bool {
	switch statement.(type) {
	case *plan.Define, *plan.CreateDatabase, *plan.DropDatabase, *plan.CreateRole, *plan.AlterRole, *plan.DropRole, *plan.Grant:
		return true
	}
	return false
}

// putView drafts a view. A new one is its maker's, and one that is replaced keeps its maker and its grants.
func (x *execution) putView(bound *schema.View) {
	v, old := *bound, x.against.View(bound.Database, bound.Name)
	if old != nil {
		v.ID, v.Maker = old.ID, old.Maker
	} else {
		v.ID, v.Maker = rand.Text(), x.identity.user.ID
		for _, change := range access.OwningView(x.against, x.identity.user, &v) {
			x.tx.draft.add(step{change: change})
		}
	}
	x.tx.draft.add(step{change: x.against.PutView(&v)})
}

// noteBlindWrite remembers a write to a table that the user may not read.
func (x *execution) noteBlindWrite(t *schema.Table) {
	x.tx.blind = x.tx.blind || !access.Holds(x.against, x.identity.user, access.Select, x.against.TableObject(t))
}

// discreet drops the values that a constraint's error quotes, if they may be of a row that the user cannot read.
func (tx *transaction) discreet(err error) error {
	if err == nil || !tx.blind {
		return err
	}
	e := *pgerr.From(err)
	if !strings.HasPrefix(string(e.Code), integrityClass) {
		return err
	}
	e.Detail = ""
	return &e
}

const integrityClass = "23"

// maySignal lets users stop their own sessions, and administrators any.
func (i identity) maySignal(b *backend, toSuperuser, toOther string) error {
	switch view := i.gateway.View(); {
	case access.IsAdmin(view, i.user), b.shown.User.ID == i.user.ID:
		return nil
	case access.IsAdmin(view, b.shown.User):
		return pgerr.New(pgerr.InsufficientPrivilege, "must be a superuser to %s", toSuperuser)
	}
	return pgerr.New(pgerr.InsufficientPrivilege, "must be a member of the role whose %s or member of pg_signal_backend", toOther)
}
