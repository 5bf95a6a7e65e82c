package session

import (
	"maps"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/gateway/catalog"
	"tributary/gateway/command"
)

// activity implements catalog.Activity. The catalogs are read whole before a
// statement gives its first row, so the session's own goroutine is waiting meanwhile.
type activity struct{ session *Session }

func (a activity) Backends() []catalog.Backend { return a.session.gateway.backends.list() }

func (a activity) Warn(warning *pgerr.Error) {
	a.session.warning.Lock()
	defer a.session.warning.Unlock()
	a.session.notify(Warning, warning)
}

func (a activity) Statements() (list []catalog.Statement) {
	for _, name := range slices.Sorted(maps.Keys(a.session.prepared)) {
		if p := a.session.prepared[name]; name != "" {
			shown := catalog.Statement{Name: name, Text: p.text, Prepared: p.created, Params: p.Params, Runs: p.runs}
			if p.declaration != "" {
				shown.Text, shown.FromSQL = p.declaration, true
			}
			shown.Text = command.Masked(shown.Text)
			list = append(list, shown)
		}
	}
	return list
}

func (a activity) Cursors() (list []catalog.Cursor) {
	for _, name := range slices.Sorted(maps.Keys(a.session.portals)) {
		if p := a.session.portals[name]; name != "" {
			list = append(list, catalog.Cursor{Name: name, Text: command.Masked(p.statement.text), Created: p.created,
				Hold: p.hold, Binary: p.binary, Scroll: p.cursor != nil && p.cursor.scrolls})
		}
	}
	return list
}
