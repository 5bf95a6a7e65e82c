package secret

import (
	"bytes"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ring(t *testing.T, text string) *Ring {
	t.Helper()
	r, err := NewRing(text, 1)
	must(t, err)
	return r
}

// Nodes of different versions must derive the same keys.
func TestTheDerivationIsFixed(t *testing.T) {
	if got := ring(t, "\ufeff example \r\n\n").Fingerprints(); !slices.Equal(got, []string{"e117231c"}) {
		t.Errorf("got %q", got)
	}
}

func TestBadSecretsAreRefusedAndNotQuoted(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                         "no secret",
		New() + "\nfifteen-letters":   "line 2 has fewer than 16",
		strings.Repeat(New()+"\n", 9): "more than 8",
	} {
		_, err := NewRing(text, SafeLength)
		if err == nil || !strings.Contains(err.Error(), want) || slices.ContainsFunc(strings.Fields(text), func(s string) bool { return strings.Contains(err.Error(), s) }) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	_, err := NewRing("sixteen--letters", SafeLength)
	must(t, err)
}

func TestAPacketOpensOnlyWholeAndUnderAnAcceptedSecret(t *testing.T) {
	sender, both := ring(t, "a"), ring(t, "b\na")
	sealed := sender.Seal([]byte("hello"))
	if got := both.Open(sealed); string(got) != "hello" {
		t.Errorf("got %q", got)
	}
	if sender.Open(both.Seal([]byte("hello"))) != nil || bytes.Equal(sealed, sender.Seal([]byte("hello"))) {
		t.Error("a packet opens under another secret, or is sealed alike twice")
	}
	for i := range sealed {
		changed := bytes.Clone(sealed)
		changed[i] ^= 1
		if both.Open(changed) != nil || both.Open(sealed[:i]) != nil {
			t.Errorf("it opens when changed or cut at byte %d", i)
		}
	}
}

func connect(t *testing.T, caller, port *Ring) (client, server *Conn) {
	near, far := net.Pipe()
	t.Cleanup(func() { _, _ = near.Close(), far.Close() })
	served := make(chan error)
	go func() {
		var err error
		server, err = port.Server(t.Context(), far, "test")
		served <- err
	}()
	client, err := caller.Client(t.Context(), near, "test")
	must(t, err)
	must(t, <-served)
	return client, server
}

func TestAProofCountsOnlyFromTheOtherEndOfItsConnection(t *testing.T) {
	caller, port := ring(t, "old"), ring(t, "old")
	client, server := connect(t, caller, port)
	another, _ := connect(t, caller, port)
	stale := client.Proofs()
	must(t, port.Set("new"))
	must(t, caller.Set("old\nnew"))
	for name, proofs := range map[string][]Proof{"stale": stale, "sent back": server.Proofs(), "another connection's": another.Proofs()} {
		if server.Note(proofs); server.Trusted() {
			t.Errorf("a proof that is %s is believed", name)
		}
	}
	if server.Note(client.Proofs()); !server.Trusted() {
		t.Error("the caller's own proof is not believed")
	}
}

func TestAFileIsTakenOnlyWhenSteadyAndSound(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secret")
	write := func(text string) { must(t, os.WriteFile(path, []byte(text), 0o600)) }
	write("first")
	f, err := OpenFile(path, 3)
	must(t, err)
	var logged strings.Builder
	log, first := slog.New(slog.NewTextHandler(&logged, nil)), f.Fingerprints()
	look := func(times int, want []string) {
		t.Helper()
		for range times {
			f.look(log)
		}
		if got := f.Fingerprints(); !slices.Equal(got, want) {
			t.Fatalf("it holds %q, want %q", got, want)
		}
	}
	for _, spoil := range []func(){func() { write("") }, func() { write("ab") }, func() { must(t, os.Remove(path)) }} {
		spoil()
		look(4, first)
	}
	if n := strings.Count(logged.String(), "level=ERROR"); n != 3 {
		t.Errorf("three faults gave %d errors:\n%s", n, &logged)
	}
	write("sec")
	look(1, first)
	write("second\nfirst")
	look(1, first)
	look(1, append(ring(t, "second").Fingerprints(), first...))
}
