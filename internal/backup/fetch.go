package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"tributary/internal/state"
)

// Fetch saves a backup of the node with that HTTP address. The file is replaced only by an archive that is whole, checked and synced.
func Fetch(ctx context.Context, client *http.Client, address, path string) (Contents, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return Contents{}, fmt.Errorf("%s is not a plain file", path)
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return Contents{}, fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer func() { _ = file.Cleanup() }()
	body, err := request(ctx, client, address)
	if err != nil {
		return Contents{}, err
	}
	defer body.Close()
	out := &recording{to: file}
	c, err := verify(io.TeeReader(body, out))
	if err := cmp.Or(ctx.Err(), out.err, err); err != nil {
		return c, err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return c, err
	}
	return c, state.Sync(filepath.Dir(path))
}

// recording keeps a writer's error, which a reader further on would take for damage.
type recording struct {
	to  io.Writer
	err error
}

func (r *recording) Write(p []byte) (n int, _ error) {
	n, r.err = r.to.Write(p)
	return n, r.err
}

func request(ctx context.Context, client *http.Client, address string) (io.ReadCloser, error) {
	url := strings.TrimSuffix(address, "/") + "/backup"
	if !strings.Contains(url, "://") {
		url = "http://" + url
	}
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, errors.New("--http takes a node's host:port, or its URL")
	}
	r.Close = true
	reply, err := client.Do(r)
	if err != nil {
		return nil, fmt.Errorf("no answer from the node at %s (--http): %w", r.URL.Host, cmp.Or(errors.Unwrap(err), err))
	}
	if reply.StatusCode == http.StatusOK {
		return reply.Body, nil
	}
	defer reply.Body.Close()
	var failure struct {
		Text string `json:"err_text"`
	}
	_ = decode(reply.Body, &failure) // without it, the status says enough
	return nil, fmt.Errorf("%s gives no backup: %s", r.URL.Host, cmp.Or(failure.Text, reply.Status))
}
