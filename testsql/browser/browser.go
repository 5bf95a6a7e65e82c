// Package browser sets up a headless Chromium for tests, which chromedp drives over a pipe.
package browser

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// patience bounds each wait.
const patience = 30 * time.Second

// Browser is one process.
type Browser struct {
	t   testing.TB
	ctx context.Context
}

// Start runs a browser until the test ends. It resolves no name, so that it reaches only loopback.
func Start(t testing.TB, more ...chromedp.ExecAllocatorOption) *Browser {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		stop := t.Skip
		if os.Getenv("CI") == "true" {
			stop = t.Fatal
		}
		stop("chromium is missing: install the package chromium")
	}
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(path), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")}
	for _, flag := range []string{"headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
		"disable-component-update", "disable-sync", "no-proxy-server"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(options, more...)...)
	t.Cleanup(stop)
	b := &Browser{t: t}
	b.ctx = b.attach(chromedp.NewContext(ctx))
	return b
}

// attach starts a context's browser or tab. A timeout on this first call would end it later, so a timer bounds the call.
func (b *Browser) attach(ctx context.Context, cancel context.CancelFunc) context.Context {
	b.t.Helper()
	b.t.Cleanup(cancel)
	defer time.AfterFunc(patience, cancel).Stop()
	if err := chromedp.Do(ctx); err != nil {
		b.t.Fatalf("chromium does not open a tab: %v", err)
	}
	return ctx
}
