// Package demo runs a small network in one process, fills it with a week of sensor data and shows a few queries.
// It talks to the network only over the wire, as any client would, and leaves no file behind.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/internal/node"
	"tributary/ledger"
)

const database = "plant"

// Config describes a demo.
type Config struct {
	// PG, HTTP and Peer are the query node's addresses, as in node.Config. The sites take free ports.
	PG, HTTP, Peer string
	// Now is when the data ends.
	Now time.Time
	Out io.Writer
	Log *slog.Logger
}

// Run gives the demo, and then serves until ctx ends.
func Run(ctx context.Context, config Config) (err error) {
	folder, err := os.MkdirTemp("", "tributary-demo")
	if err != nil {
		return err
	}
	d := &demo{Config: config, folder: folder}
	defer func() { err = errors.Join(err, d.stop()) }()
	if err := d.give(ctx); err != nil && ctx.Err() == nil {
		return err
	}
	<-ctx.Done()
	return nil
}

type demo struct {
	Config
	folder string
	// nodes starts with the query node.
	nodes []*node.Node
}

func (d *demo) give(ctx context.Context) error {
	if err := d.start(ctx, node.Config{Name: "query", Roles: []ledger.Role{ledger.Query}, PG: d.PG, HTTP: d.HTTP, Peer: d.Peer}); err != nil {
		return err
	}
	query := d.nodes[0]
	for _, s := range sites {
		if err := d.start(ctx, node.Config{Name: s.name, Join: []string{query.Peer}}); err != nil {
			return err
		}
	}
	fmt.Fprintf(d.Out, "A query node and %d sites are running, with their data in %s.\n", len(sites), d.folder)
	err := d.connected(ctx, ledger.DefaultDatabase, func(conn *pgconn.PgConn) error {
		return conn.Exec(ctx, "create database "+database).Close()
	})
	if err != nil {
		return err
	}
	err = d.connected(ctx, database, func(conn *pgconn.PgConn) error {
		if err := d.load(ctx, conn); err != nil {
			return err
		}
		if err := d.name(ctx, conn); err != nil {
			return err
		}
		return d.show(ctx, conn)
	})
	if err != nil {
		return err
	}
	host, port, err := net.SplitHostPort(query.PG)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(d.Out, "\nAsk your own questions, with any PostgreSQL client:\n\n    psql -h %s -p %s -U admin %s\n\n"+
		"Or open the console in a browser:\n\n    http://%s/\n\nCtrl-C stops the network and removes its data.\n", host, port, database, query.HTTP)
	return err
}

func (d *demo) start(ctx context.Context, config node.Config) error {
	config.Data, config.Log = filepath.Join(d.folder, config.Name), d.Log
	n, err := node.Start(ctx, config)
	if err == nil {
		d.nodes = append(d.nodes, n)
	}
	return err
}

func (d *demo) stop() (err error) {
	for _, n := range slices.Backward(d.nodes) {
		err = errors.Join(err, n.Stop())
	}
	return errors.Join(err, os.RemoveAll(d.folder))
}

func (d *demo) connected(ctx context.Context, database string, work func(*pgconn.PgConn) error) error {
	conn, err := pgconn.Connect(ctx, "postgres://admin@"+d.nodes[0].PG+"/"+database+"?sslmode=disable")
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return work(conn)
}
