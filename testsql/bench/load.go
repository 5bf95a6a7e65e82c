package bench

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"
)

const batchRows = 50_000

var loadColumns = []string{"System", "Rows/s", "Load", "Settling", "Rows in columnar copies", "Disk", "Of which copies"}

// loadSystems lets each system finish its background work before the next one starts.
func (r *run) loadSystems() {
	r.heading("Load")
	r.say("%s rows: %d hosts for %d hours.", grouped(r.loaded.rows()), hostCount, r.Hours)
	r.header(loadColumns...)
	rates := map[string]float64{}
	for _, name := range Systems {
		if slices.Contains(r.Systems, name) {
			s := r.start(name)
			r.systems = append(r.systems, s)
			rates[name] = r.loadAndSettle(s, r.loaded)
		}
	}
	if s := r.system(postgres); s != nil {
		r.say("PostgreSQL is %s.", s.conn.ParameterStatus("server_version"))
	}
	if rates[tributary] > 0 && rates[postgres] > 0 {
		ratio := rates[tributary] / rates[postgres]
		r.target("Durable COPY at least at PostgreSQL's rate", times(ratio), ratio >= 1)
	}
}

// loadAndSettle prints a row of loadColumns, and gives the rows loaded in a second.
func (r *run) loadAndSettle(s *system, data span) float64 {
	began := time.Now()
	r.load(s, data)
	loading := time.Since(began)
	copied := r.settle(s)
	settling := time.Since(began) - loading

	var disk, copies int64
	for _, n := range s.nodes {
		disk += folderSize(n.Data)
		copies += folderSize(filepath.Join(n.Data, "copies"))
	}
	for _, server := range s.servers {
		disk += r.number(r.connect(server.URL(database)), "select pg_database_size(current_database())")
	}
	rate := float64(data.rows()) / loading.Seconds()
	r.row(s.name, grouped(int64(rate)), seconds(loading), seconds(settling), copied, size(disk), size(copies))
	return rate
}

// load has each of the system's writers copy its share of the hosts.
func (r *run) load(s *system, data span) {
	group, ctx := errgroup.WithContext(r.ctx)
	for i, writer := range s.writers {
		group.Go(func() (err error) {
			for f := newFeed(r.Seed, share(i, len(s.writers)), data.from); err == nil && f.next.Before(data.to); {
				err = copyIn(ctx, writer, f.batch(batchRows, data.to))
			}
			return err
		})
	}
	r.check(group.Wait())
	s.rows += data.rows()
}

func copyIn(ctx context.Context, conn *pgconn.PgConn, text []byte) error {
	if _, err := conn.CopyFrom(ctx, bytes.NewReader(text), "copy cpu from stdin"); err != nil {
		return fmt.Errorf("copy: %w", err)
	}
	return nil
}

// settle brings a system to the state in which it would be long after a load, and says how much of it has columnar copies.
func (r *run) settle(s *system) (copied string) {
	if len(s.servers) == 0 {
		return fmt.Sprintf("%.1f%%", 100*r.awaitCopies(s))
	}
	for _, server := range s.servers {
		conn := r.connect(server.URL(database))
		r.must(conn, "vacuum analyze")
		r.must(conn, "checkpoint")
	}
	if s.name == foreign {
		// Foreign tables are analysed only when they are named.
		r.must(s.conn, "analyze cpu_0, cpu_1")
	}
	return nothing
}

var copiesLine = regexp.MustCompile(`Columnar copies: [\d,]+ files? of ([\d,]+) rows?`)

// awaitCopies gives the part of the rows that columnar copies hold, once it is nearly all or the wait is over.
func (r *run) awaitCopies(s *system) float64 {
	for deadline := time.Now().Add(r.CopiesWait); ; time.Sleep(time.Second) {
		var rows int64
		for _, match := range copiesLine.FindAllSubmatch(r.must(s.conn, "explain analyze select sum(usage_user) from cpu"), -1) {
			n, err := strconv.ParseInt(strings.ReplaceAll(string(match[1]), ",", ""), 10, 64)
			r.check(err)
			rows += n
		}
		if part := float64(rows) / float64(s.rows); part >= 0.99 || time.Now().After(deadline) {
			return part
		}
	}
}

// checkCount fails the run unless the system has every row that it acknowledged, once.
func (r *run) checkCount(s *system) {
	if n := r.number(s.conn, "select count(*) from cpu"); n != s.rows {
		r.t.Errorf("%s counts %d rows, and acknowledged %d", s.name, n, s.rows)
	}
}
