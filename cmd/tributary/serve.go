package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"tributary/internal/node"
	"tributary/ledger"
	"tributary/operator/columnar"
)

// listeners are the flags for a node's ports.
type listeners struct {
	PG   string `name:"pg" default:"127.0.0.1:32432" help:"Where to serve the PostgreSQL wire protocol."`
	HTTP string `name:"http" default:"127.0.0.1:32149" help:"Where to serve HTTP: the console, REST, /mcp, /backup, /metrics and /healthz."`
	Peer string `default:"127.0.0.1:32148" help:"Where to serve other nodes, on TCP and UDP."`
}

type serve struct {
	Name    string        `help:"The node's name, unique in the network. The host's name by default."`
	Role    []ledger.Role `default:"operator,query" help:"Any of operator, query, publisher and master."`
	Cluster string        `help:"The operator's cluster. The node's name by default."`
	Company string        `help:"The company that the node's policies name."`
	Data    string        `default:"./tributary-data" help:"The node's folder, locked while it runs."`
	listeners
	secrets
	clientTLS
	limits
	logging
	Advertise    string        `placeholder:"ADDRESS" help:"What other nodes dial, if that is not --peer."`
	Join         []string      `placeholder:"ADDRESS" help:"Peer addresses of other nodes, which may start later."`
	Store        string        `default:"sqlite" help:"Where databases go: sqlite, or a postgres:// URL."`
	StorePrefix  string        `placeholder:"TEXT" help:"What goes before the names of databases in a PostgreSQL store, so that nodes can share a server."`
	Copies       string        `default:"auto" enum:"auto,off,always" help:"When to keep and read columnar copies of SQLite tables: auto, off, or always (for finding faults)."`
	SpoolLimit   size          `default:"1GiB" help:"The most that a publisher keeps on disk for clusters that are away."`
	LogLimit     size          `default:"1GiB" help:"The most that each database's log keeps for replicas that are away."`
	Script       string        `placeholder:"FILE" help:"Commands and SQL to run at the start, one to a line."`
	DrainTimeout time.Duration `default:"20s" help:"How long the work under way may go on after SIGTERM or Ctrl-C."`
}

// Run fails with one line, which is in the log's format if that is JSON.
func (s *serve) Run(ctx context.Context, command *kong.Context) error {
	log := s.logger(os.Stderr)
	captureLibraries(log)
	err := s.run(ctx, log)
	if err == nil {
		return nil
	}
	line := strings.ReplaceAll(err.Error(), "\n", "; ")
	if s.asJSON() {
		slog.Error("the node cannot run", "error", line)
		command.Exit(1)
	}
	return errors.New(line)
}

func (s *serve) run(ctx context.Context, log *slog.Logger) error {
	if s.DrainTimeout < 0 {
		return errors.New("--drain-timeout must not be negative")
	}
	n, err := node.Start(ctx, s.config(log))
	switch {
	case err != nil && ctx.Err() != nil:
		log.Info("stopped while starting")
		return nil
	case err != nil:
		return err
	}
	slog.SetDefault(n.Log())
	return n.Serve(ctx, s.DrainTimeout)
}

func (s *serve) config(log *slog.Logger) node.Config {
	return node.Config{
		Name: s.Name, Roles: s.Role, Cluster: s.Cluster, Company: s.Company, Data: s.Data,
		PG: s.PG, HTTP: s.HTTP, Peer: s.Peer, Advertise: s.Advertise, Join: s.Join,
		TLSCert: s.TLSCert, TLSKey: s.TLSKey, ClearTextFrom: s.clearTextFrom(),
		Store: s.Store, StorePrefix: s.StorePrefix, Copies: columnar.Mode(s.Copies), SpoolLimit: int64(s.SpoolLimit),
		LogLimit: int64(s.LogLimit), Script: s.Script, Limits: s.ofNode(),
		Secret: s.Secret, SecretFile: s.SecretFile, AdminPassword: s.AdminPassword, AdminPasswordFile: s.AdminPasswordFile, Log: log,
	}
}
