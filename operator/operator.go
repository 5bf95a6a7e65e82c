// Package operator is the service of a node that stores rows. It answers gateways'
// conversations, and keeps its databases level with the ledger.
//
// Every write gathers in a write set and commits as one batch, so no statement or
// transaction holds a lock in a store while it waits for a client. A table's physical
// form exists before the ledger says that this cluster hosts it, and the live nodes
// know that before a row is acknowledged. Data is removed only for what the ledger
// says was dropped, never for what it has not heard of.
package operator

import (
	"cmp"
	"context"
	"log/slog"
	"net/url"
	"path/filepath"
	"time"

	"tributary/dialect/pgerr"
	"tributary/internal/engine"
	"tributary/internal/memory"
	"tributary/internal/peer"
	"tributary/ledger"
	"tributary/operator/columnar"
	"tributary/operator/remote"
	"tributary/operator/replica"
	"tributary/operator/store"
)

// Gossip is what an operator needs of package gossip.
type Gossip interface {
	// Pull levels the ledger with that of the node at address.
	Pull(ctx context.Context, address string) error
	// Publish applies changes, and levels the ledger with those of all live nodes.
	Publish(ctx context.Context, changes ...ledger.Change) error
}

// Config is what an operator needs of its node. The caller closes these after Close.
type Config struct {
	// Node gives the operator's name and cluster.
	Node   ledger.Node
	Ledger *ledger.Ledger
	Gossip Gossip
	Memory *memory.Budget
	Engine *engine.Engine
	// Location is where the databases go that Connect did not place: sqlite.Folder(DATA/dbms), or a postgres.Server.
	Location store.Location
	// StorePrefix goes before the names of those that it places on a PostgreSQL server.
	StorePrefix string
	// CopyDir is the engine's folder for files. Copies says how columnar copies are used; there are none if it is empty.
	CopyDir string
	Copies  columnar.Mode
	// DataDir is the node's folder, and TempDir where large statements and transactions overflow.
	DataDir, TempDir string
	// CreatesTables says whether arriving data may create its table, as it may if this is nil.
	CreatesTables func() bool
	// Now is the time of day, the system's if nil.
	Now func() time.Time
	// Log is slog's default if nil.
	Log *slog.Logger
	// Pool calls the other replicas. LogLimit is the most bytes that a database's log keeps for them, replica.DefaultLogLimit if zero.
	Pool     *peer.Pool
	LogLimit int64

	replicas *replica.Replicator
}

// Operator is a running service.
type Operator struct {
	config    Config
	databases *databases
	workload  workload

	// running ends at Close, and followed is closed once the goroutine that follows the ledger has then stopped.
	running  context.Context
	stop     context.CancelCauseFunc
	followed chan struct{}
}

// Open starts an operator. It opens each database when that is first needed.
func Open(config Config) (*Operator, error) {
	config.Log, config.Copies = cmp.Or(config.Log, slog.Default()), cmp.Or(config.Copies, columnar.Off)
	if config.Now == nil {
		config.Now = time.Now
	}
	o := &Operator{config: config, followed: make(chan struct{})}
	var err error
	o.config.replicas, err = replica.Open(replica.Config{Node: config.Node, Ledger: config.Ledger, Pool: config.Pool, Stores: stores{o},
		DataDir: config.DataDir, TempDir: config.TempDir, LogLimit: cmp.Or(config.LogLimit, replica.DefaultLogLimit), Log: config.Log})
	if err != nil {
		return nil, err
	}
	if o.databases, err = newDatabases(&o.config); err != nil {
		return nil, err
	}
	o.running, o.stop = context.WithCancelCause(context.Background())
	o.config.replicas.Start()
	go o.follow()
	return o, nil
}

// Serve answers conversations on a peer port.
func (o *Operator) Serve(server *peer.Server) {
	remote.Serve(server, o.running, func(ctx context.Context) remote.Session { return newSession(ctx, o) })
	remote.ServeKeeper(server, keeper{o})
	remote.ServeStatus(server, o.running, o.status)
	o.config.replicas.Serve(server)
}

// Running reports whether the operator has yet to be closed.
func (o *Operator) Running() bool { return o.running.Err() == nil }

// ForgetDirectories frees what the databases know of where keys lie in their columnar copies.
func (o *Operator) ForgetDirectories(ctx context.Context) {
	for _, name := range o.databases.names() {
		_ = o.databases.inTurn(ctx, name, func(s *slot) error { // it fails only as the node stops
			if s.handle != nil && s.handle.copies != nil {
				s.handle.copies.ForgetDirectories()
			}
			return nil
		})
	}
}

// Close ends the conversations, waits for the commits that have begun, and closes the databases.
func (o *Operator) Close() error {
	o.stop(o.config.stopping())
	<-o.followed
	o.config.replicas.Close()
	return o.databases.close()
}

// copyFolder has a prefix so that no name, not even "..", leads out of CopyDir.
func (c *Config) copyFolder(database string) string {
	if c.CopyDir == "" {
		return ""
	}
	return filepath.Join(c.CopyDir, "db-"+url.PathEscape(database))
}

func (c *Config) stopping() error {
	return pgerr.New(pgerr.CannotConnectNow, "cluster %q is unreachable: node %q is shutting down", c.Node.Cluster, c.Node.Name)
}

// CatchUp makes sure that the ledger holds all that a caller's does.
func (o *Operator) CatchUp(ctx context.Context, caller string, digest ledger.Digest) error {
	if o.config.Ledger.Covers(digest) {
		return nil
	}
	err := o.config.Gossip.Pull(ctx, caller)
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return pgerr.New(pgerr.CannotConnectNow, "node %q of cluster %q could not fetch the ledger from its caller", o.config.Node.Name, o.config.Node.Cluster).
		WithDetail("%v.", err)
}
