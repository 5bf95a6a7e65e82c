package main

import (
	"context"
	"fmt"
	"time"

	"tributary/internal/backup"
	"tributary/internal/node"
	"tributary/operator"
)

type backUp struct {
	File string `arg:"" env:"-" help:"The archive to write. It holds the node's passwords."`
	nodeOverHTTP
}

func (b *backUp) Run(ctx context.Context) error {
	address, client, err := b.connect()
	if err != nil {
		return err
	}
	c, err := backup.Fetch(ctx, client, address, b.File)
	if err == nil {
		fmt.Printf("saved node %q in %s (databases: %d)\n", c.Node, b.File, len(c.Databases))
	}
	return err
}

type restore struct {
	File        string `arg:"" env:"-" help:"An archive that tributary backup wrote."`
	Data        string `required:"" placeholder:"DIR" help:"The node's new folder, which must be missing or empty."`
	Store       string `default:"sqlite" help:"The --store that the node will run with."`
	StorePrefix string `placeholder:"TEXT" help:"The --store-prefix that the node will run with."`
	AllToStore  bool   `env:"-" help:"Also put in --store the PostgreSQL databases that connect dbms had placed elsewhere."`
}

func (r *restore) Run(ctx context.Context) error {
	to := operator.Destination{DataDir: r.Data, StorePrefix: r.StorePrefix, AllToStore: r.AllToStore}
	if r.Store != node.SQLite {
		to.Store = r.Store
	}
	c, err := backup.Restore(ctx, r.File, to)
	if err != nil {
		return err
	}
	flags := fmt.Sprintf("--name %q --data %q", c.Node, r.Data)
	if c.Cluster != "" {
		flags += fmt.Sprintf(" --cluster %q", c.Cluster)
	}
	fmt.Printf("restored the node as it was at %s: start it with %s and its other flags\n", c.Taken.Format(time.RFC3339), flags)
	return nil
}
