package commands

import (
	"strings"
	"testing"

	"tributary/internal/node"
	"tributary/internal/waittest"
	"tributary/ledger"
	"tributary/operator/columnar"
	"tributary/testsql/client"
	"tributary/testsql/network"
)

// bothStores starts a query node, cluster a on SQLite with columnar copies, and cluster b on PostgreSQL.
func bothStores(t *testing.T) (query, a, b *site) {
	query = startSite(t, node.Config{Name: "query", Roles: []ledger.Role{ledger.Query}})
	a = startSite(t, node.Config{Name: "a", Join: []string{query.Peer}, Copies: columnar.Always})
	onPostgres := node.Config{Name: "b", Join: []string{query.Peer}}
	onPostgres.Store, onPostgres.StorePrefix = network.SharedStore(t)
	return query, a, startSite(t, onPostgres)
}

// cells gives an answer's rows between semicolons, with all their cells or only some.
func cells(a client.Answer, columns ...int) string {
	var lines []string
	for _, row := range a.Rows {
		var picked []string
		for _, at := range columns {
			picked = append(picked, row[at])
		}
		if columns == nil {
			picked = row
		}
		lines = append(lines, strings.Join(picked, " "))
	}
	return strings.Join(lines, "; ")
}

func (s *site) gives(text, want string, columns ...int) {
	s.t.Helper()
	if got := cells(s.Must(text), columns...); got != want {
		s.t.Errorf("%s on %s\n gives %s\n  want %s", text, s.config.Name, got, want)
	}
}

func (s *site) await(what string, holds func() bool) {
	s.t.Helper()
	waittest.Until(s.t, patience, what, holds)
}
