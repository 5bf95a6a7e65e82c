package main

import (
	"context"
	"log/slog"
	"os"
	"time"

	"tributary/internal/demo"
)

type demonstrate struct {
	listeners
}

func (d *demonstrate) Run(ctx context.Context) error {
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	return demo.Run(ctx, demo.Config{PG: d.PG, HTTP: d.HTTP, Peer: d.Peer, Now: time.Now(), Out: os.Stdout, Log: log})
}
