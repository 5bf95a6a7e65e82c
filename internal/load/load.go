// Package load sends a file's rows to a node. It reads the file through twice before it sends any: once
// to decide what its cells mean, and once to see that each can be read so. Each batch has a key that
// follows from the file's content, so that neither a retry nor a second run stores a row twice.
package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"tributary/internal/load/column"
	"tributary/internal/load/source"
)

// Config is what to load, and where to.
type Config struct {
	// Path is the file, or "-" for Stdin.
	Path  string
	Stdin io.Reader

	// Node is host:port, or a URL.
	Node string
	// HTTP makes every request, so its transport is the place for credentials and TLS. Nil is the default client.
	HTTP                     *http.Client
	Database, Table, Cluster string
	// Patience is how long a batch is tried again.
	Patience time.Duration
	// Again tells this load from others of the same content.
	Again string

	Source source.Options
	Cells  column.Options
	// Types gives SQL type names by column, for columns that the table does not have yet.
	Types map[string]string

	// Out takes the summary, and Log what was detected and refused.
	Out, Log io.Writer
	// Bar draws the progress on Log.
	Bar bool
}

// ErrRefused says that the node refused some rows, which have been reported, and stored the others.
var ErrRefused = errors.New("rows were refused")

// loader is one run.
type loader struct {
	Config
	node client
	file *source.File
	plan *column.Plan
	// keys are the columns' names as JSON strings, or nil for those that are left out.
	keys [][]byte
	rows int64
	// digests are of the content up to the end of each batch.
	digests []digest
}

// Run loads the file.
func Run(ctx context.Context, config Config) error {
	l := &loader{Config: config}
	var err error
	if l.node, err = newClient(config); err != nil {
		return err
	}
	existing, err := l.node.columns(ctx)
	if err != nil {
		return err
	}
	if l.Path == "-" {
		config.Path = "standard input"
	}
	if l.file, err = source.Open(l.Path, l.Stdin, l.Source); err == nil {
		defer l.file.Close()
		err = l.prepare(ctx, existing)
	}
	if err != nil {
		return fmt.Errorf("%s: %w; nothing was loaded", config.Path, err)
	}
	fmt.Fprintf(l.Log, "%s: %s\n", config.Path, strings.Join(append(l.file.Notes, l.plan.Notes...), "; "))
	return l.send(ctx)
}

func (l *loader) prepare(ctx context.Context, existing []tableColumn) error {
	bar := l.bar("reading", -1)
	defer bar.clear()
	survey := column.Survey{Options: l.Cells}
	err := l.file.Each(func(at source.Place, cells []source.Cell) error {
		survey.Add(at, cells)
		if l.rows++; l.rows%batchRows == 0 {
			bar.add(batchRows)
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	if err := l.decide(&survey, existing); err != nil {
		return err
	}
	return l.eachBatch(func(b *batch) error {
		l.digests = append(l.digests, b.digest)
		return ctx.Err()
	})
}
