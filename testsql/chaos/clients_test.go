package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/testsql/chaos/history"
)

// workload is the clients of a network.
type workload struct {
	*network
	*record
	// turn is shared by the requests under way, so whoever takes it whole has the network to itself.
	turn    sync.RWMutex
	enough  atomic.Bool
	running sync.WaitGroup
}

// startWorkload gives each node a client that writes to north, and has one more write to south.
func startWorkload(n *network, seed uint64) *workload {
	w := &workload{network: n, record: newRecord()}
	n.t.Cleanup(w.stop)
	for i, through := range append(n.all, n.all[len(n.all)-1]) {
		u := &user{workload: w, ctx: n.t.Context(), through: through, cluster: north, dice: rand.New(rand.NewPCG(seed, uint64(i+1)))}
		if i == len(n.all) {
			u.cluster = south
		}
		w.running.Go(u.work)
	}
	return w
}

func (w *workload) stop() {
	w.enough.Store(true)
	w.running.Wait()
}

// user makes one request at a time through one node, and writes to one cluster.
type user struct {
	*workload
	ctx     context.Context
	through *node
	cluster string
	dice    *rand.Rand
	// conn is nil between sessions.
	conn    *pgconn.PgConn
	session int
}

func (u *user) work() {
	defer u.hangUp()
	for !u.enough.Load() && u.ctx.Err() == nil {
		u.turn.RLock()
		err := u.step()
		u.turn.RUnlock()
		// A pause of nothing lets a request race the replication of the one before.
		pause := time.Duration(u.dice.IntN(2)*u.dice.IntN(80)) * time.Millisecond
		if err != nil {
			u.failed(err)
		}
		if state := sqlState(err); err != nil && state != "23505" && state != "40001" {
			u.hangUp()
			pause = 100 * time.Millisecond
		}
		time.Sleep(pause)
	}
}

func (u *user) step() error {
	if u.conn == nil {
		if err := u.connect(); err != nil {
			return err
		}
	}
	if u.dice.IntN(4) == 0 {
		return u.query()
	}
	// One user changes definitions, as two that are cut off could make ones that clash.
	if u.cluster == south && u.dice.IntN(25) == 0 {
		return u.alter()
	}
	kind := kinds[u.dice.IntN(len(kinds))]
	w := u.begin(history.Write{Session: u.session, Cluster: u.cluster, Kind: kind.name, Note: "through " + u.through.Name})
	err := kind.run(u, w)
	if w.Outcome == "" {
		w.Outcome = outcome(err)
	}
	if err != nil {
		w.Note += ": " + err.Error()
	}
	u.finish(w, w.Kind != repeatedPut)
	return err
}

func (u *user) connect() (err error) {
	ctx, cancel := context.WithTimeout(u.ctx, patience)
	defer cancel()
	if u.conn, err = pgconn.Connect(ctx, u.through.URL(database)); err != nil {
		return err
	}
	u.session = int(u.sessions.Add(1))
	return u.exec("set tributary.cluster = " + u.cluster)
}

func (u *user) hangUp() {
	if u.conn != nil {
		_ = u.conn.Close(u.ctx) // It may be broken.
		u.conn = nil
	}
}

func (u *user) exec(sql string) error {
	_, _, err := ask(u.ctx, u.conn, sql)
	return err
}

// alter adds a column that later rows carry, so that replicas meet rows whose definition they may not have yet.
func (u *user) alter() error {
	table := []string{events, accounts, claims}[u.dice.IntN(3)]
	return u.exec(fmt.Sprintf("alter table %s add column extra_%d int default 1", table, u.now()))
}

// query reads the recent batches, and now and then all, of the user's cluster or of both.
func (u *user) query() error {
	from := max(0, u.writeCount()-200) / writesPerKey * writesPerKey
	if u.dice.IntN(100) == 0 {
		from = 0
	}
	condition, clusters := fmt.Sprint("batch >= ", from), []string{north, south}
	if u.dice.IntN(2) == 0 {
		condition, clusters = fmt.Sprintf("%s and _cluster = '%s'", condition, u.cluster), []string{u.cluster}
	}
	start := u.now()
	rows, _, err := ask(u.ctx, u.conn, summary(condition))
	if err != nil {
		return err
	}
	byCluster, err := groups(rows)
	if err != nil {
		u.t.Error(err)
	}
	for _, cluster := range clusters {
		read := history.Read{Session: u.session, Cluster: cluster, Start: start, End: u.now(), From: from, Groups: byCluster[cluster], Note: "through " + u.through.Name}
		if len(read.Groups) > 0 {
			read.Note += " from " + read.Groups[0].Node
		}
		u.read(read)
	}
	return nil
}
