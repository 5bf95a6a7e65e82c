package ledger

import (
	"cmp"
	"slices"

	"tributary/dialect/schema"
)

const typeView = "view"

type viewBody struct {
	relation
	Schema *schema.View `json:"schema"`
}

func (b *viewBody) id() string {
	if b.Schema == nil {
		return ""
	}
	return b.idAs(typeView)
}

func (b *viewBody) fold(v *View, r *record) {
	if winner, ok := latest[*viewBody](v, r.key()); ok {
		v.views[b.relation] = winner.Schema
	} else {
		delete(v.views, b.relation)
	}
}

// View finds a SQL view by its name, or gives nil. A table made at once under the same name hides it.
func (v *View) View(db, name string) *schema.View {
	if v.Table(db, name) != nil {
		return nil
	}
	return v.views[v.relation(db, name)]
}

// Views lists a database's SQL views by name.
func (v *View) Views(db string) []*schema.View {
	var views []*schema.View
	for name, view := range v.views {
		if name.Database == db && v.View(db, name.Name) == view {
			views = append(views, view)
		}
	}
	slices.SortFunc(views, func(a, b *schema.View) int { return cmp.Compare(a.Name, b.Name) })
	return views
}

// PutView creates a SQL view, or replaces the one that v has. It fails with 42P07
// if the name is taken, and with 40001 if that view has changed since v.
func (v *View) PutView(view *schema.View) Change {
	base, name := v.View(view.Database, view.Name), v.relation(view.Database, view.Name)
	return Change{func(now *View, _ int64) ([]edit, error) {
		err := name.writable(now)
		switch {
		case err != nil:
		case base == nil:
			err = name.vacant(now)
		case !sameJSON(base, now.views[name]):
			err = overtaken("view", name.Name)
		}
		return []edit{put(typeView, &viewBody{name, view})}, err
	}}
}

// DropView drops a SQL view that v has. It fails with 40001 if that has changed since v.
func (v *View) DropView(view *schema.View) Change {
	name := v.relation(view.Database, view.Name)
	base := v.views[name]
	return Change{func(now *View, _ int64) ([]edit, error) {
		if base == nil || !name.stands(now) || !sameJSON(base, now.views[name]) {
			return nil, overtaken("view", name.Name)
		}
		return []edit{drop(typeView, &viewBody{name, &schema.View{}})}, nil
	}}
}
