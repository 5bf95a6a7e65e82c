package main

import (
	"fmt"
	"runtime"

	"github.com/alecthomas/kong"

	"tributary/internal/engine"
	"tributary/internal/node"
	"tributary/internal/peer"
	"tributary/internal/release"
)

type version struct{}

func (version) Run() error {
	_, err := fmt.Printf("tributary %s\ncommit: %s\ngo: %s %s/%s\nduckdb: %s\ndata format: %d\npeer protocol: %d\n", release.Number, release.Commit(),
		runtime.Version(), runtime.GOOS, runtime.GOARCH, engine.DuckDBVersion(), node.DataFormat, peer.Version)
	return err
}

type versionFlag bool

// BeforeReset is kong's earliest hook, so the flag needs no command and works whatever the environment holds.
func (versionFlag) BeforeReset(parser *kong.Kong) error {
	if err := (version{}).Run(); err != nil {
		return err
	}
	parser.Exit(0)
	return nil
}
