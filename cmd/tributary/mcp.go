package main

import (
	"context"
	"os"

	"tributary/gateway/mcp"
)

type relay struct {
	nodeOverHTTP
}

func (r *relay) Run(ctx context.Context) error {
	address, client, err := r.connect()
	if err != nil {
		return err
	}
	return (&mcp.Relay{Node: address, HTTP: client, Log: os.Stderr}).Run(ctx)
}
