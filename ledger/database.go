package ledger

import (
	"slices"
	"strconv"

	"tributary/dialect/pgerr"
)

const typeDatabase = "database"

// DefaultDatabase always exists.
const DefaultDatabase = "postgres"

// databaseBody is one life of a database. Lives count from 1, so sites that create
// the same database at once agree, and what belongs to a dropped life stays dropped.
type databaseBody struct {
	Name string `json:"name"`
	Life int    `json:"life"`
}

func (b *databaseBody) id() string { return uniqueID(typeDatabase, b.Name, strconv.Itoa(b.Life)) }

func (b *databaseBody) fold(v *View, r *record) {
	switch {
	case r.Op == Put:
		v.databases[b.Name] = max(v.databases[b.Name], b.Life)
	case r.Op == Drop && b.Name != DefaultDatabase:
		v.ended[b.Name] = max(v.ended[b.Name], b.Life)
	}
}

func (b *databaseBody) stands(v *View) bool { return b.Life == v.Life(b.Name) }

// relation is a name within one life of a database.
type relation struct {
	Name     string `json:"name"`
	Database string `json:"dbms"`
	Life     int    `json:"life"`
}

func (v *View) relation(db, name string) relation { return relation{name, db, v.Life(db)} }

func (n relation) stands(v *View) bool { return n.Life == v.Life(n.Database) }

func (n relation) idAs(kind string) string {
	return uniqueID(kind, n.Name, n.Database, strconv.Itoa(n.Life))
}

// writable checks that the database in which a change was made is still there.
func (n relation) writable(v *View) error {
	switch {
	case !v.HasDatabase(n.Database):
		return NoDatabase(n.Database)
	case !n.stands(v):
		return overtaken("database", n.Database)
	}
	return nil
}

// vacant checks that no table or view has the name.
func (n relation) vacant(v *View) error {
	if len(v.bearers[n]) > 0 || v.views[n] != nil {
		return pgerr.New(pgerr.DuplicateTable, "relation %q already exists", n.Name)
	}
	return nil
}

// Life counts from 1 which database of that name this is, or the next would be. It grows with each drop.
func (v *View) Life(db string) int { return v.ended[db] + 1 }

// HasDatabase reports whether the database exists.
func (v *View) HasDatabase(name string) bool {
	return name == DefaultDatabase || v.databases[name] > v.ended[name]
}

// Databases lists the databases by name.
func (v *View) Databases() []string {
	names := []string{DefaultDatabase}
	for name := range v.databases {
		if v.HasDatabase(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// CreateDatabase makes an empty database. It fails with 42P04 if there is one.
func CreateDatabase(name string) Change {
	return Change{func(v *View, _ int64) ([]edit, error) {
		if err := RefuseLocal(name); err != nil {
			return nil, err
		}
		if v.HasDatabase(name) {
			return nil, pgerr.New(pgerr.DuplicateDatabase, "database %q already exists", name)
		}
		return []edit{put(typeDatabase, &databaseBody{name, v.Life(name)})}, nil
	}}
}

// DropDatabase drops a database with its tables, views and partition rules.
func DropDatabase(name string) Change {
	return Change{func(v *View, _ int64) ([]edit, error) {
		switch {
		case name == DefaultDatabase:
			return nil, pgerr.New(pgerr.ObjectInUse, "cannot drop database %q, which every node needs", name)
		case !v.HasDatabase(name):
			return nil, NoDatabase(name)
		}
		return []edit{drop(typeDatabase, &databaseBody{name, v.Life(name)})}, nil
	}}
}

// NoDatabase is the error for a database that the ledger does not list.
func NoDatabase(name string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidCatalogName, "database %q does not exist", name)
}
