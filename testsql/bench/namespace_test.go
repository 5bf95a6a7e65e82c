package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/ledger"
	"tributary/ledger/uns"
	"tributary/testsql/process"
)

const (
	// treeFanOut is the number of sites, of lines at a site, of machines on a line and of sensors on a machine.
	treeFanOut    = 10
	treeLeaves    = treeFanOut * treeFanOut * treeFanOut * treeFanOut
	treeNodes     = 11_111
	siteNodes     = 1_111
	treeRounds    = 21
	listingTarget = 100 * time.Millisecond
)

func sensors() (leaves []uns.Node) {
	for i := range treeLeaves {
		leaves = append(leaves, uns.Node{
			Path: uns.Path(fmt.Sprintf("acme/site%d/line%d/machine%d/sensor%d", i/1000, i/100%10, i/10%10, i%10)),
			Tie:  &uns.Tie{Database: ledger.DefaultDatabase, Table: "readings", Where: fmt.Sprintf("sensor = %d", i)},
		})
	}
	return leaves
}

// stopwatch times statements on one connection.
type stopwatch struct {
	b    *testing.B
	conn *pgconn.PgConn
}

// once fails unless the reply has so many rows.
func (s stopwatch) once(text string, rows int) time.Duration {
	start := time.Now()
	got, err := ask(s.b.Context(), s.conn, text)
	took := time.Since(start)
	if count := strings.Count(string(got), "\n"); err != nil || count != rows {
		s.b.Fatalf("%s gives %d rows, want %d: %v", text, count, rows, err)
	}
	return took
}

// timingRow prints the median and the slowest of some rounds, and gives the median.
func timingRow(what string, rounds int, round func() time.Duration) time.Duration {
	var took []int64
	for range rounds {
		took = append(took, round().Microseconds())
	}
	fmt.Printf("| %s | %.1f | %.1f |\n", what, float64(median(took))/1000, float64(slices.Max(took))/1000)
	return time.Duration(median(took)) * time.Microsecond
}

// ordinaryWork times what should not depend on the size of the namespace.
func (s stopwatch) ordinaryWork(stage string) {
	for _, work := range []struct {
		what, text string
		rows       int
	}{
		{"Planning and running a small query", "select avg(value) from readings where sensor <> ROUND", 1},
		{"Inserting a row", "insert into readings values (now(), ROUND, 1)", 0},
		{"Publishing another policy", `blockchain insert where policy = {"note": {"STAGE": ROUND}}`, 1},
		{"Creating a table", "create table STAGE_ROUND (n int)", 0},
		{"Making one more node", "create uns STAGE/ROUND", 1},
	} {
		round := 0
		timingRow(work.what+", "+stage, treeRounds, func() time.Duration {
			round++
			return s.once(strings.NewReplacer("STAGE", stage, "ROUND", fmt.Sprint(round)).Replace(work.text), work.rows)
		})
	}
}

// BenchmarkNamespace lists a tree of 10,000 leaves through a query node. A third ledger publishes it, as a source would.
func BenchmarkNamespace(b *testing.B) {
	operator := process.New(b, "operator", "--log-level", "error")
	operator.Start()
	query := process.New(b, "query", "--role", "query", "--join", operator.Peer, "--log-level", "error")
	query.Start()
	source, _ := startGossiper(b, ledger.Node{Name: "source", Roles: []ledger.Role{ledger.Query}}, operator.Peer)
	conn, err := pgconn.Connect(b.Context(), query.URL(ledger.DefaultDatabase))
	if err != nil {
		b.Fatal(err)
	}
	defer conn.Close(b.Context())
	s := stopwatch{b, conn}
	s.once("create table readings (timestamp timestamp, sensor int, value float8)", 0)
	s.once("insert into readings values (now(), 0, 1)", 0)

	fmt.Println("\n| Work | Median, ms | Slowest, ms |\n|---|--:|--:|")
	s.ordinaryWork("before")
	start := time.Now()
	if err := source.ledger.Publish(ledger.PutNamespace(sensors()...)); err != nil {
		b.Fatal(err)
	}
	timingRow("Publishing the tree", 1, func() time.Duration { return time.Since(start) })
	start = time.Now()
	if err := source.Announce(b.Context()); err != nil {
		b.Fatal(err)
	}
	process.Await(b, "the query node to have the tree", func() bool {
		_, err := ask(b.Context(), conn, "get uns acme where depth = 0")
		return err == nil
	})
	timingRow("From then until the other nodes have it", 1, func() time.Duration { return time.Since(start) })

	s.listings()
	s.ordinaryWork("after")
	timingRow("Moving the whole tree", 1, func() time.Duration { return s.once("move uns acme to other", 1) })
	s.once("get uns other", treeNodes)
	timingRow("Dropping it", 1, func() time.Duration { return s.once("drop uns other", 1) })
	s.once("select from tributary.uns where starts_with(path, 'other')", 0)
	b.ReportMetric(0, "ns/op")
}

func (s stopwatch) listings() {
	const site, inSQL = "get uns acme/site3", "select * from tributary.uns where path like 'acme/site3%'"
	byParent := "blockchain get uns where parent = " + uns.Path("acme/site3").ID() + " bring.table [name]"
	changes := 0
	for _, listing := range []struct {
		what, text string
		rows       int
		changed    bool
	}{
		{"A branch of 1,000 leaves, by get uns", site, siteNodes, false},
		{"The same, by tributary.uns", inSQL, siteNodes, false},
		{"By get uns, just after a change", site, siteNodes, true},
		{"The whole tree, by get uns", "get uns acme", treeNodes, false},
		{"A node's children, by blockchain get", byParent, treeFanOut, false},
	} {
		took := timingRow(listing.what, treeRounds, func() time.Duration {
			if listing.changed {
				changes++
				s.once(fmt.Sprint("create uns changes/", changes), 1)
			}
			return s.once(listing.text, listing.rows)
		})
		if listing.rows == siteNodes && took > listingTarget {
			s.b.Errorf("%s takes %v, and the target is %v", listing.text, took, listingTarget)
		}
	}
}
