package bench

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/internal/pgtest"
	"tributary/testsql/process"
)

const (
	postgres  = "postgres"
	tributary = "tributary"
	foreign   = "postgres_fdw"
	pgStores  = "tributary-pg"
	// clearText has no secret, and runs only if it is asked for.
	clearText = "tributary-clear"
)

// Systems lists what a run can compare. The first one that runs gives the expected answers.
var Systems = []string{postgres, tributary, foreign, pgStores, clearText}

const database = "bench"

// system is something that answers queries on the table cpu.
type system struct {
	name, url string
	conn      *pgconn.PgConn
	// writers has a connection for each share of the hosts.
	writers []*pgconn.PgConn
	// rows counts those that the system has acknowledged.
	rows    int64
	nodes   []*process.Node
	servers []*server
}

// server is a PostgreSQL that may be stopped more than once.
type server struct {
	*pgtest.Server
	stop func()
}

// stop frees the system's memory and disk before the run ends. It may be called again.
func (s *system) stop() {
	for _, n := range s.nodes {
		n.Kill()
		_ = os.RemoveAll(n.Data) // The end of the test tries again, and reports a failure.
	}
	for _, server := range s.servers {
		server.stop()
	}
}

func (r *run) connect(url string) *pgconn.PgConn { return pgtest.Connect(r.t, url) }

func (r *run) start(name string) (s *system) {
	switch name {
	case postgres:
		s = r.startPostgres()
	case tributary:
		s = r.startNetwork(process.Secret, make([]*server, 2))
	case clearText:
		s = r.startNetwork("", make([]*server, 2))
	case foreign:
		s = r.startForeign()
	case pgStores:
		s = r.startNetwork(process.Secret, []*server{r.startServer("1GB"), r.startServer("1GB")})
	}
	s.name = name
	return s
}

func (r *run) startServer(buffers string) *server {
	started, err := pgtest.Start(
		"fsync=on", "synchronous_commit=on", "shared_buffers="+buffers, "effective_cache_size=8GB",
		"work_mem=128MB", "maintenance_work_mem=512MB", "max_wal_size=8GB", "checkpoint_timeout=30min", "random_page_cost=1.1",
		fmt.Sprint("max_parallel_workers_per_gather=", runtime.NumCPU()),
		"enable_partitionwise_aggregate=on", "enable_async_append=on",
	)
	if errors.Is(err, pgtest.ErrNotInstalled) {
		pgtest.Missing(r.t, "PostgreSQL 15 (Debian: postgresql-15; or set PGBIN to its bin folder)")
	}
	r.check(err)
	s := &server{started, sync.OnceFunc(started.Stop)}
	r.t.Cleanup(s.stop)
	return s
}

// createDatabase makes the benchmark's database through a URL of the database postgres, and connects to it.
func (r *run) createDatabase(url func(database string) string) *system {
	r.must(r.connect(url("postgres")), "create database "+database)
	return &system{url: url(database), conn: r.connect(url(database))}
}

func (r *run) startPostgres() *system {
	only := r.startServer("2GB")
	s := r.createDatabase(only.URL)
	r.must(s.conn, createTable+"; "+createIndexes)
	s.servers, s.writers = []*server{only}, []*pgconn.PgConn{r.connect(s.url), r.connect(s.url)}
	return s
}

// startForeign starts two data servers, which are written to directly, and a third that queries them.
func (r *run) startForeign() *system {
	front := r.startServer("128MB")
	s := r.createDatabase(front.URL)
	r.must(s.conn, "create extension postgres_fdw; "+createTable+" partition by list (hostname)")
	for i := range 2 {
		back := r.startServer("1GB")
		writer := r.createDatabase(back.URL).conn
		r.must(writer, createTable+"; "+createIndexes)
		r.must(s.conn, fmt.Sprintf(`
			create server site_%[1]d foreign data wrapper postgres_fdw
				options (host '127.0.0.1', port '%[2]d', dbname '%[3]s', fetch_size '10000', async_capable 'true');
			create user mapping for current_user server site_%[1]d;
			create foreign table cpu_%[1]d partition of cpu for values in (%[4]s) server site_%[1]d options (table_name 'cpu')`,
			i, back.Port, database, hostList(share(i, 2))))
		s.servers, s.writers = append(s.servers, back), append(s.writers, writer)
	}
	s.servers = append(s.servers, front)
	return s
}

// startNetwork starts a query node and an operator for each store. A nil store is SQLite.
func (r *run) startNetwork(secret string, stores []*server) *system {
	query := process.New(r.t, "query", "--role", "query")
	query.Secret = secret
	query.Start()
	s := r.createDatabase(query.URL)
	s.nodes = []*process.Node{query}
	for i, store := range stores {
		operator := process.New(r.t, fmt.Sprint("site_", i), "--role", "operator", "--join", query.Peer)
		if store != nil {
			operator.Flags = append(operator.Flags, "--store", store.URL("postgres"))
			s.servers = append(s.servers, store)
		}
		operator.Secret = secret
		operator.Start()
		s.nodes = append(s.nodes, operator)
	}
	for _, sql := range []string{createTable, "partition " + database + " cpu using time by 1 day", createIndexes} {
		r.must(s.conn, sql)
	}
	for _, operator := range s.nodes[1:] {
		writer := r.connect(s.url)
		process.Await(r.t, "the query node to know "+operator.Name, func() bool {
			r.check(r.ctx.Err())
			_, err := ask(r.ctx, writer, "set tributary.cluster = "+operator.Name)
			return err == nil
		})
		s.writers = append(s.writers, writer)
	}
	return s
}
