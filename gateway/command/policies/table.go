package policies

import (
	"strings"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/shown"
	"tributary/ledger"
)

func (p *publication) decideTable(v *ledger.View, update bool, now time.Time) (none ledger.Change, _ outcome, _ error) {
	t, err := p.table.bind(v, now)
	if err != nil {
		return none, "", err
	}
	published := v.Table(t.Database, t.Name)
	// As in PostgreSQL, a printed CHECK may bind to another tree that means the same.
	if published != nil && p.table.text != shown.Create(published) {
		if lines := shown.Differences(withoutRowIDKey(published), t); len(lines) > 0 {
			return none, "", pgerr.New(pgerr.DuplicateTable, "table %q of database %q already has a different definition", t.Name, t.Database).
				WithDetail("%s", strings.Join(lines, "\n")).
				WithHint("Change it with ALTER TABLE, or remove it and its rows with drop network table.")
		}
	}
	old, err := p.existing(v, update)
	switch {
	case err != nil:
		return none, "", err
	case old == nil && published == nil:
		t.Generation = v.NewGeneration(t)
		return v.DeclareTable(t, p.Policy), inserted, nil
	case old == nil:
		return none, "", pgerr.New(pgerr.DuplicateTable, "table %q of database %q already has a policy, with another id", t.Name, t.Database)
	case old.Kept == nil || old.Kept.Table != published:
		return none, "", pgerr.New(pgerr.DuplicateObject, "the id %q is that of another table's policy", p.ID)
	case old.Same(p.Policy), !update && old.Without("create").Same(p.Without("create")):
		return none, unchanged, nil
	case !update:
		return none, "", p.otherContents()
	}
	return v.DeclareTable(published, p.Policy), updated, nil
}
