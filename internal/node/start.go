package node

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"sync"

	"tributary/gateway/access"
	"tributary/gateway/command/query"
	"tributary/gateway/command/retire"
	"tributary/gateway/command/tables"
	"tributary/gateway/command/variables"
	"tributary/gateway/computed"
	"tributary/gateway/console"
	"tributary/gateway/fanout"
	"tributary/gateway/ingest"
	"tributary/gateway/ingest/rejected"
	"tributary/gateway/intake"
	"tributary/gateway/mcp"
	"tributary/gateway/pgwire"
	"tributary/gateway/replicas"
	"tributary/gateway/rest"
	"tributary/gateway/session"
	"tributary/gossip"
	"tributary/internal/backup"
	"tributary/internal/engine"
	"tributary/internal/peer"
	"tributary/ledger"
	"tributary/operator"
	"tributary/operator/remote"
)

// What the data folder holds.
const (
	lockFile     = backup.LockFile
	ledgerFile   = backup.LedgerFile
	rejectedFile = backup.RejectedFile
	sqliteFolder = "dbms"
	copyFolder   = "copies"
	setupFolder  = backup.SetupFolder
	watchFolder  = "watch"
	tempFolder   = "tmp"
)

func (n *Node) path(name string) string { return filepath.Join(n.config.Data, name) }

// start tries the store and takes the folder and the ports first, so that a node that cannot have them publishes nothing.
func (n *Node) start(ctx context.Context) error {
	c := n.config
	if err := n.openSecret(); err != nil {
		return err
	}
	if err := n.budgetMemory(); err != nil {
		return err
	}
	if err := n.reachStore(ctx); err != nil {
		return err
	}
	if err := n.lockFolder(ctx); err != nil {
		return err
	}
	shown, err := n.certificate()
	if err != nil {
		return err
	}
	pgListener, err := n.listen("--pg", c.PG)
	if err != nil {
		return err
	}
	httpListener, err := n.listen("--http", c.HTTP)
	if err != nil {
		return err
	}
	n.PG, n.HTTP = pgListener.Addr().String(), httpListener.Addr().String()
	door, gate := rest.NewDoor(n.ready), n.gate()
	server, httpListener := door.Server(httpListener, n.httpLimits())
	if shown != nil {
		httpListener = rest.WithTLS(httpListener, shown.ServerConfig())
	}
	n.serveHTTP(httpListener, server)

	self := ledger.Node{Name: c.Name, Company: c.Company, Roles: c.Roles, Cluster: c.Cluster,
		PGPort: portOf(pgListener), RESTPort: portOf(httpListener)}
	if err := n.join(ctx, self); err != nil {
		return err
	}
	n.ingest = &ingest.Path{Gateway: n.gateway, Rules: n.intake, Rejected: n.rejected}
	if err := n.route(); err != nil {
		return err
	}
	if n.dictionary, err = variables.Open(n.setup("variables"), n.presets); err != nil {
		return err
	}
	if err := n.openScheduler(); err != nil {
		return err
	}
	if err := n.openMessageClients(); err != nil {
		return err
	}
	if err := n.openOPCUAClients(); err != nil {
		return err
	}
	n.gateway.Commands = n.commands()
	tables.Serve(n.peers, n.gateway.Ledger)
	query.Serve(n.peers, n.gateway.Commands)
	if c.Script != "" {
		if err := n.runScript(ctx); err != nil {
			return err
		}
	}
	if err := n.watchFiles(); err != nil {
		return err
	}
	n.background(n.scheduler.Serve)
	n.atDrain("scheduler", n.scheduler.Drain)
	door.Open(rest.Service{Commands: n.gateway.Commands, Gate: gate, Sink: n.doors.PUT.Counting(n.sink), MayStore: n.mayStore, Topic: n.topic,
		Metrics: n.metrics(door), Logged: n.gateway.Logged,
		MCP: mcp.NewEndpoint(n.gateway, c.Log).Serve, Console: console.New(n.gateway),
		Backup: n.backUp, IsAdmin: func(u access.User) bool { return access.IsAdmin(n.gateway.View(), u) }, TempDir: n.path(tempFolder)})
	n.atStop(infallible(door.Close))
	n.atDrain("rest", door.Drain)
	wire := pgwire.Serve(pgListener, pgwire.Entrance{Gate: gate, Certificate: shown}, n.gateway, c.Limits.ofWire(), c.Log)
	n.atStop(wire.Close)
	n.atDrain("wire protocol", wire.Drain)
	n.restWhenIdle()
	return nil
}

// join starts all that lies behind the front doors.
func (n *Node) join(ctx context.Context, self ledger.Node) error {
	c := n.config
	policies, err := ledger.Open(ledger.Config{Path: n.path(ledgerFile), Node: c.Name, Now: c.Now})
	if err != nil {
		return err
	}
	n.atStop(policies.Close)
	if n.rejected, err = rejected.Open(rejected.Config{Path: n.path(rejectedFile), Log: c.Log}); err != nil {
		return err
	}
	n.atStop(n.rejected.Close)
	computer, err := engine.Open(engine.Config{TempDir: n.path(tempFolder), FileDir: n.path(copyFolder), MemoryLimit: n.memory.Engine(), NoShortPath: c.NoShortPath})
	if err != nil {
		return err
	}
	n.atStop(infallible(computer.Close))
	pool := n.security.NewPool()
	if c.Dial != nil {
		pool.Dial = c.Dial
	}
	n.atStop(infallible(pool.Close))
	server, err := n.security.Listen(c.Peer, c.Advertise)
	if err != nil {
		return listenError("--peer", c.Peer, err)
	}
	n.atStop(infallible(server.Close))
	n.Peer, n.pool, n.peers = server.Address(), pool, server
	n.gossip, err = gossip.Start(ctx, gossip.Config{Node: self, Join: c.Join, Ledger: policies, Server: server, Pool: pool, Log: c.Log, Pace: c.GossipPace})
	if err != nil {
		return err
	}
	n.atStop(infallible(n.gossip.Stop))
	n.gateway = &session.Gateway{Ledger: policies, Gossip: n.gossip, Memory: n.memory, Cluster: c.Cluster, Now: c.Now, Network: &fanout.Network{
		Operators: remote.Client{Pool: pool, Idle: new(remote.Idle), Fetched: new(remote.Fetched), Ledger: policies, Address: n.Peer}, Engine: computer, TempDir: n.path(tempFolder),
	}}
	n.gateway.Network.Replicas = replicas.NewWatcher(n.gateway.Network.Operators, self.Name)
	n.atStop(infallible(n.gateway.Network.Replicas.Close))
	n.gateway.Results = computed.NewResults(&n.gateway.Computed, n.path(tempFolder))
	n.atStop(infallible(n.gateway.Results.Close))
	if self.Is(ledger.Operator) {
		if err := n.operate(self, server); err != nil {
			return err
		}
	}
	n.showItself()
	return nil
}

func (n *Node) operate(self ledger.Node, server *peer.Server) (err error) {
	if n.intake, err = intake.Open(n.setup("intake")); err != nil {
		return err
	}
	service, err := operator.Open(operator.Config{Node: self, Ledger: n.gateway.Ledger, Gossip: n.gossip, Engine: n.gateway.Network.Engine,
		Location: n.config.location(), StorePrefix: n.config.StorePrefix, CopyDir: n.path(copyFolder), Copies: n.config.Copies,
		DataDir: n.config.Data, TempDir: n.path(tempFolder), CreatesTables: n.intake.CreatesTables, Now: n.config.Now, Log: n.config.Log,
		Pool: n.pool, Memory: n.memory, LogLimit: n.config.LogLimit})
	if err != nil {
		return err
	}
	n.atStop(service.Close)
	service.Serve(server)
	retire.Serve(server, service.Replicas().Links)
	n.operator = service
	n.atStop(infallible(n.handOver))
	n.atDrain("operator", func() bool { return service.Drain(n.Peer) })
	return nil
}

func portOf(listener net.Listener) int { return listener.Addr().(*net.TCPAddr).Port }

func (n *Node) serveHTTP(listener net.Listener, server *http.Server) {
	server.ErrorLog = slog.NewLogLogger(n.config.Log.With("door", "http").Handler(), slog.LevelInfo)
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			n.httpFailed.Store(true)
			n.config.Log.Error("the HTTP port has failed", "error", err)
		}
	})
	n.atStop(func() error {
		defer serving.Wait()
		return server.Close()
	})
}
