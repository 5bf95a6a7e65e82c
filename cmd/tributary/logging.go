package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"google.golang.org/grpc/grpclog"
)

// logging are the flags for what a node writes to standard error.
type logging struct {
	LogLevel  level  `default:"info" help:"The least level to log: debug, info, warn or error."`
	LogFormat string `default:"text" enum:"text,json" help:"How to write a line of the log: text or json."`
}

type level slog.Level

func (l *level) UnmarshalText(text []byte) error {
	if (*slog.Level)(l).UnmarshalText(text) != nil {
		return fmt.Errorf("%q is not one of debug, info, warn and error", text)
	}
	return nil
}

func (l logging) asJSON() bool { return l.LogFormat == "json" }

func (l logging) logger(to io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: slog.Level(l.LogLevel), ReplaceAttr: asInText}
	if l.asJSON() {
		return slog.New(slog.NewJSONHandler(to, options))
	}
	return slog.New(slog.NewTextHandler(to, options))
}

// asInText keeps JSON from giving a duration as nanoseconds, or an error as its fields.
func asInText(_ []string, attr slog.Attr) slog.Attr {
	switch value := attr.Value.Any().(type) {
	case time.Duration:
		attr.Value = slog.StringValue(value.String())
	case error:
		attr.Value = slog.StringValue(value.Error())
	}
	return attr
}

// captureLibraries sends to log what libraries would write to standard error. It must precede any use of gRPC.
func captureLibraries(log *slog.Logger) {
	slog.SetDefault(log)
	grpclog.SetLoggerV2(grpclog.NewLoggerV2(io.Discard, io.Discard, grpcErrors{}))
}

type grpcErrors struct{}

func (grpcErrors) Write(line []byte) (int, error) {
	slog.Log(context.Background(), slog.LevelError, "gRPC reports an error", "error", strings.TrimSpace(string(line)))
	return len(line), nil
}
