package access

import (
	"tributary/dialect/schema"
	"tributary/ledger"
)

// Owner decides what a user may alter and drop. The binder asks it too, so that a refusal comes before the change's other faults.
type Owner struct {
	View *ledger.View
	User User
}

// RequireTable refuses another user's table, under the name that it has now.
func (o Owner) RequireTable(t *schema.Table) error {
	if stored := o.View.TableOf(t.Generation); stored != nil {
		t = stored
	}
	return o.require(o.View.TableObject(t), "table", t.Name)
}

// RequireView refuses a view that would drop or replace another user's.
func (o Owner) RequireView(v *schema.View) error {
	if stored := o.View.View(v.Database, v.Name); stored != nil {
		return o.require(o.View.ViewObject(stored), "view", stored.Name)
	}
	return nil
}

func (o Owner) require(object ledger.Object, kind, name string) error {
	if err := RequireExisting(o.View, o.User); err != nil || Holds(o.View, o.User, Own, object) {
		return err
	}
	return denied("must be owner of %s %s", kind, name)
}
