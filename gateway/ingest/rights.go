package ingest

import (
	"tributary/gateway/access"
	"tributary/ledger"
)

// Admit refuses a user who may not store rows in a table or, if there is none, make it. It takes the names that Resolve gives.
func Admit(view *ledger.View, user access.User, database, table string) error {
	switch {
	case !view.HasDatabase(database):
		return access.RequireAdmin(view, user, "create database")
	case view.Table(database, table) == nil && view.View(database, table) == nil:
		return access.Require(view, user, access.Create, database, "")
	}
	return access.Require(view, user, access.Insert, database, table)
}

// admit lets a request that has been admitted to this very table go on, as a spool may have acknowledged it.
func (j *job) admit() error {
	if j.table != nil && j.table.Generation == j.Admitted {
		return nil
	}
	return Admit(j.view, j.User, j.Database, j.Table)
}
