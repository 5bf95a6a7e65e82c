package main

import (
	"context"
	"errors"

	"github.com/alecthomas/kong"

	"tributary/gateway/shell"
)

type converse struct {
	Address  string   `arg:"" optional:"" env:"-" help:"A node's --pg address, or a postgres:// URL. By default PGHOST and PGPORT, or 127.0.0.1:32432."`
	User     string   `short:"U" env:"-" placeholder:"NAME" help:"By default PGUSER, or admin."`
	Database string   `short:"d" env:"-" placeholder:"NAME" help:"By default PGDATABASE, or postgres."`
	Command  []string `short:"c" env:"-" sep:"none" placeholder:"TEXT" help:"Run this and leave. May be repeated."`
	History  string   `default:"~/.tributary_history" placeholder:"FILE" help:"Where typed lines are kept, with passwords masked: ~/.tributary_history, or empty for nowhere."`
}

func (c *converse) Run(parser *kong.Context) error {
	if c.History != "" {
		c.History = kong.ExpandPath(c.History)
	}
	err := shell.Run(context.Background(), shell.Config{Address: c.Address, User: c.User, Database: c.Database, Commands: c.Command, History: c.History})
	if errors.Is(err, shell.ErrReported) {
		parser.Exit(1)
	}
	return err
}
