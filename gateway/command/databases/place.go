package databases

import (
	"cmp"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/pgerr"
	"tributary/operator/placement"
	"tributary/operator/store"
)

// fileEndings are those that a path may have without their being part of the database's name.
var fileEndings = []string{".db", ".sqlite", ".sqlite3"}

// options are those of connect dbms and drop dbms, as they were written. No error repeats password or connection.
type options struct {
	// path is the file that the database's name gave, if it was a path.
	path                                       string
	kind, user, password, ip, port, connection string
	memory, autocommit, unlog                  bool
}

// splitPath gives the name of the database that a path stands for, and its file.
func splitPath(path string) (name, file string) {
	_, name = filepath.Split(path)
	if ending := filepath.Ext(name); slices.Contains(fileEndings, ending) {
		return strings.TrimSuffix(name, ending), path
	}
	return name, path + fileEndings[0]
}

func invalid(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

func (o options) placement() (placement.Placement, error) {
	p := placement.Placement{Kind: strings.ToLower(o.kind), Memory: o.memory, Lingers: !o.autocommit, Unsynced: o.unlog}
	switch p.Kind {
	case store.SQLite:
		return o.inSQLite(p)
	case store.Postgres:
		return o.inPostgres(p)
	case "pi":
		return p, pgerr.New(pgerr.FeatureNotSupported, "a PI System historian is not supported as a store: the types are sqlite and psql")
	}
	return p, invalid("there is no type %q: the types are sqlite and psql", o.kind)
}

func (o options) namesServer() bool { return o.user+o.password+o.ip+o.port != "" }

func (o options) inSQLite(p placement.Placement) (_ placement.Placement, err error) {
	path := cmp.Or(o.path, o.connection)
	switch {
	case o.namesServer():
		return p, invalid("user, password, ip and port are for type = psql")
	case o.path != "" && o.connection != "":
		return p, invalid("the file is given twice, in the name and in connection")
	case path == "":
		return p, nil
	case o.memory:
		return p, invalid("a database in memory has no path")
	case strings.ContainsAny(o.connection, "=?") || strings.Contains(path, "://") || strings.HasPrefix(path, "file:") || path == ":memory:":
		return p, invalid("for type = sqlite, connection is a file's plain path")
	}
	p.Path, err = filepath.Abs(path)
	return p, err
}

func (o options) inPostgres(p placement.Placement) (placement.Placement, error) {
	switch {
	case o.memory:
		return p, invalid("memory = true is for type = sqlite: PostgreSQL keeps its tables on disk")
	case o.path != "":
		return p, invalid("a path in the name is for type = sqlite")
	case o.connection != "" && o.namesServer():
		return p, invalid("connection takes the place of user, password, ip and port: give one or the others")
	case o.connection != "":
		config, err := pgconn.ParseConfig(o.connection)
		if err != nil {
			return p, invalid("connection is not a PostgreSQL connection string")
		}
		if p.Connection = o.connection; config.Database != "postgres" {
			p.Database = config.Database
		}
		return p, nil
	case o.ip == "" || o.user == "":
		return p, invalid("type = psql needs ip and user, or connection")
	}
	port := cmp.Or(o.port, "5432")
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return p, invalid("port is a number from 1 to 65535, not %q", port)
	}
	server := url.URL{Scheme: "postgres", User: url.User(o.user), Host: net.JoinHostPort(o.ip, port), Path: "/postgres"}
	if o.password != "" {
		server.User = url.UserPassword(o.user, o.password)
	}
	p.Connection = server.String()
	if _, err := pgconn.ParseConfig(p.Connection); err != nil {
		return p, invalid("ip is not a host's name or address")
	}
	return p, nil
}

// spell writes the options that are not at their defaults.
func spell(p placement.Placement) string {
	var set []string
	if p.Memory {
		set = append(set, "memory = true")
	}
	if p.Lingers {
		set = append(set, "autocommit = false")
	}
	if p.Unsynced {
		set = append(set, "unlog = true")
	}
	return strings.Join(set, " and ")
}
