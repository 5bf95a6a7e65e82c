package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/gateway/publisher"
	"tributary/ledger"
	"tributary/operator/columnar"
	"tributary/operator/store"
	"tributary/operator/store/postgres"
	"tributary/operator/store/sqlite"
)

// SQLite is the Store that keeps databases in the node's own folder.
const SQLite = "sqlite"

const anyLoopbackPort = "127.0.0.1:0"

// Config describes a node. Only Data is needed.
type Config struct {
	// Name is the host's name if empty, and Cluster the node's.
	Name, Cluster, Company string
	// Roles are operator and query if there are none.
	Roles []ledger.Role
	// Data is the node's folder.
	Data string
	// PG, HTTP and Peer are addresses to listen on. Port 0, or no address, takes a free port.
	PG, HTTP, Peer string
	// Advertise is what peers dial, if that is not Peer.
	Advertise string
	Join      []string
	// Store is SQLite, which is the default, or a postgres:// URL.
	Store string
	// StorePrefix goes before the names of the databases on a PostgreSQL server, so that several nodes can share one.
	StorePrefix string
	// Copies says when columnar copies are made and read; columnar.Auto if empty.
	Copies columnar.Mode
	// SpoolLimit is the most bytes that a publisher spools, publisher.DefaultLimit if zero.
	SpoolLimit int64
	// LogLimit is the most bytes that a database's log keeps for other replicas, replica.DefaultLogLimit if zero.
	LogLimit int64
	Limits   Limits
	// Script is a file of commands to run at the start.
	Script string
	// Secret is the network's. SecretFile, in its place, holds one or more, and is read again when it changes.
	Secret, SecretFile string
	// AdminPassword is the administrator's at this node. Start fills it in from AdminPasswordFile, if that is given.
	AdminPassword, AdminPasswordFile string
	// TLSCert and TLSKey are the PEM files that clients are shown. Without them a node with a password makes its own.
	TLSCert, TLSKey string
	// ClearTextFrom are the networks, besides loopback, whose clients need no TLS.
	ClearTextFrom []netip.Prefix

	// Log is slog's default if nil.
	Log *slog.Logger
	// Now is the time of day, the system's if nil. Timeouts do not use it.
	Now func() time.Time
	// GossipPace is the time between probes of other nodes, a second if zero.
	GossipPace time.Duration
	// NoShortPath is the engine's, and lets tests reach DuckDB with few rows.
	NoShortPath bool
	// Dial, if it is set, opens the connections to peers, and lets tests cut and freeze them.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// complete fills in the defaults, and checks what can be checked before anything is opened.
func (c Config) complete() (_ Config, err error) {
	if c.Name == "" {
		if c.Name, err = os.Hostname(); err != nil {
			return c, fmt.Errorf("cannot name the node after its host: %w", err)
		}
	}
	if c.Now == nil {
		c.Now = time.Now
	}
	if len(c.Roles) == 0 {
		c.Roles = []ledger.Role{ledger.Operator, ledger.Query}
	}
	for _, role := range c.Roles {
		if !slices.Contains(ledger.Roles, role) {
			return c, fmt.Errorf("there is no role %q: give --role any of %v, with commas between", role, ledger.Roles)
		}
	}
	switch {
	case c.Data == "":
		return c, errors.New("the node needs a data folder")
	case slices.Contains(c.Roles, ledger.Operator):
		c.Cluster = cmp.Or(c.Cluster, c.Name)
	case c.Cluster != "":
		return c, errors.New("--cluster needs the operator role")
	}
	if c.AdminPassword, err = c.adminPassword(); err != nil {
		return c, err
	}
	if c.Data, err = filepath.Abs(c.Data); err != nil {
		return c, fmt.Errorf("cannot find the data folder: %w", err)
	}
	c.Copies, c.SpoolLimit = cmp.Or(c.Copies, columnar.Auto), cmp.Or(c.SpoolLimit, publisher.DefaultLimit)
	c.Store, c.Log = cmp.Or(c.Store, SQLite), cmp.Or(c.Log, slog.Default())
	c.PG, c.HTTP, c.Peer = cmp.Or(c.PG, anyLoopbackPort), cmp.Or(c.HTTP, anyLoopbackPort), cmp.Or(c.Peer, anyLoopbackPort)
	return c, cmp.Or(checkStore(c.Store), c.checkExposure())
}

func checkStore(url string) error {
	if url == SQLite {
		return nil
	}
	// The errors leave the URL out, as it may hold a password.
	if !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		return errors.New("--store must be sqlite or a postgres:// URL")
	}
	if _, err := pgconn.ParseConfig(url); err != nil {
		return errors.New("--store is not a valid postgres:// URL")
	}
	return nil
}

// location is where the node's databases go.
func (c Config) location() store.Location {
	if c.Store == SQLite {
		return sqlite.Folder(filepath.Join(c.Data, sqliteFolder))
	}
	return postgres.Server{URL: c.Store, Prefix: c.StorePrefix}
}
