package secret

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"
)

const (
	maxFileBytes = 64 << 10
	readInterval = 200 * time.Millisecond
)

// File is a ring that follows a file.
type File struct {
	*Ring
	path string
	// taken is the last reading that was acted on, and seen the last of all.
	taken, seen reading
}

type reading struct{ text, failure string }

func read(path string) reading {
	file, err := os.Open(path)
	if err != nil {
		return reading{failure: err.Error()}
	}
	defer file.Close()
	switch text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1)); {
	case err != nil:
		return reading{failure: err.Error()}
	case len(text) > maxFileBytes:
		return reading{failure: fmt.Sprintf("%s is too large to be a file of secrets", path)}
	default:
		return reading{text: string(text)}
	}
}

// OpenFile reads a file as NewRing does a text.
func OpenFile(path string, minLength int) (*File, error) {
	f := &File{Ring: &Ring{minLength: minLength}, path: path, seen: read(path)}
	if err := f.take(); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *File) take() error {
	if f.taken = f.seen; f.taken.failure != "" {
		return fmt.Errorf("cannot read the secret: %s", f.taken.failure)
	}
	if err := f.Set(f.taken.text); err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	return nil
}

// Follow takes up the file's changes until ctx ends. A file that is missing or wrong is logged, and changes nothing.
func (f *File) Follow(ctx context.Context, log *slog.Logger) {
	// A pipe, such as a shell's <(…), can be read only once.
	if info, err := os.Stat(f.path); err == nil && !info.Mode().IsRegular() {
		return
	}
	ticker := time.NewTicker(readInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			f.look(log)
		case <-ctx.Done():
			return
		}
	}
}

// look acts on what it has read twice running, as a file may be caught half written.
func (f *File) look(log *slog.Logger) {
	before := f.seen
	if f.seen = read(f.path); f.seen != before || f.seen == f.taken {
		return
	}
	if err := f.take(); err != nil {
		log.Error("the secret file is ignored, and the node keeps the secrets that it has", "error", err)
		return
	}
	log.Info("the network's secrets have changed", "uses", f.Fingerprints()[0], "accepts", f.Fingerprints())
}
