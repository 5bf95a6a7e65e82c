package certificate

import (
	"crypto/tls"
	"crypto/x509"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestClientsGoOnTrustingANodeThatMoves(t *testing.T) {
	folder := t.TempDir()
	first := must(Own(folder, []string{"192.0.2.1", "north"}))()
	roots := must(Client{Authorities: filepath.Join(folder, AuthorityFile)}.Config()).RootCAs
	trusted := func(c *tls.Certificate, host string) bool {
		// This device has never been told the time.
		_, err := c.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: host, CurrentTime: time.Unix(60, 0)})
		return err == nil
	}
	if !trusted(first, "192.0.2.1") || !trusted(first, "north") || trusted(first, "192.0.2.2") {
		t.Error("the certificate is not for just its hosts")
	}
	if !must(Own(folder, []string{"north"}))().Leaf.Equal(first.Leaf) {
		t.Error("a restart changed the certificate")
	}
	if !trusted(must(Own(folder, []string{"192.0.2.2", "north"}))(), "192.0.2.2") {
		t.Error("the node is not trusted at its new address")
	}
	if trusted(must(Own(t.TempDir(), []string{"north"}))(), "north") {
		t.Error("another node is trusted")
	}
	if public := string(must(os.ReadFile(filepath.Join(folder, AuthorityFile)))); strings.Contains(public, "KEY-") {
		t.Error("the file for clients holds a key")
	}
	for _, name := range []string{authorityKeyFile, NodeFile} {
		if mode := must(os.Stat(filepath.Join(folder, name))).Mode().Perm(); mode != 0o600 {
			t.Errorf("%s has mode %v", name, mode)
		}
	}
}

func TestARenewalNeedsNoRestart(t *testing.T) {
	folder, log := t.TempDir(), slog.New(slog.DiscardHandler)
	path := filepath.Join(folder, NodeFile)
	if _, err := FromFiles(path, path, log); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("a missing file gives %v", err)
	}
	must(Own(folder, []string{"old"}))
	source := must(FromFiles(path, path, log))
	if err := os.Truncate(path, 10); err != nil {
		t.Fatal(err)
	}
	during := source().Leaf.Subject.CommonName
	must(Own(folder, []string{"new"}))
	if after := source().Leaf.Subject.CommonName; during != "old" || after != "new" {
		t.Errorf("it shows %q during a renewal, and %q after it", during, after)
	}
}
