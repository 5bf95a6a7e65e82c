package faults_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"sync"
	"testing"

	"tributary/testsql/process"
)

// recording is the bytes that have passed a proxy.
type recording struct {
	mu     sync.Mutex
	data   []byte
	writes int
}

func (r *recording) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.data, r.writes = append(r.data, p...), r.writes+1
	return len(p), nil
}

func (r *recording) holds(text string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return bytes.Contains(r.data, []byte(text))
}

func (r *recording) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.writes
}

// wiretap records what nodes send each other.
type wiretap struct{ streams, packets recording }

// before makes a node advertise a proxy, and gives its address.
func (w *wiretap) before(t *testing.T, n *process.Node) string {
	address := process.FreeAddress(t)
	tcp, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	udp, err := net.ListenPacket("udp", address)
	if err != nil {
		t.Fatal(err)
	}
	target, _ := net.ResolveUDPAddr("udp", n.Peer)
	context.AfterFunc(t.Context(), func() { _, _ = tcp.Close(), udp.Close() })
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		for buffer := make([]byte, 1<<16); ; {
			size, _, err := udp.ReadFrom(buffer)
			if err != nil {
				return
			}
			_, _ = w.packets.Write(buffer[:size])
			_, _ = udp.WriteTo(buffer[:size], target)
		}
	})
	pipe := func(to, from net.Conn) {
		defer context.AfterFunc(t.Context(), func() { _ = from.Close() })()
		_, _ = io.Copy(to, io.TeeReader(from, &w.streams))
		_, _ = to.Close(), from.Close()
	}
	running.Go(func() {
		for {
			caller, err := tcp.Accept()
			if err != nil {
				return
			}
			if callee, err := net.Dial("tcp", n.Peer); err != nil {
				_ = caller.Close()
			} else {
				running.Go(func() { pipe(callee, caller) })
				running.Go(func() { pipe(caller, callee) })
			}
		}
	})
	n.Flags = append(n.Flags, "--advertise", address)
	return address
}

// The run without a secret shows that the proxy would see each of the texts.
func TestNothingCrossesInClearTextUnderASecret(t *testing.T) {
	t.Parallel()
	const name, table, row, policy = "boiler-house", "steam_readings", "a confidential row", "a confidential policy"
	for _, secret := range []string{"", process.Secret} {
		t.Run(fmt.Sprint("secret=", secret != ""), func(t *testing.T) {
			t.Parallel()
			var tap wiretap
			query := process.New(t, "query", "--role", "query")
			operator := process.New(t, name, "--join", tap.before(t, query))
			tap.before(t, operator)
			query.Secret, operator.Secret = secret, secret
			start(query, operator)
			c := administer(t, query)
			c.Must("create table " + table + " (note text)")
			c.Must("insert into " + table + " values ('" + row + "')")
			expect(t, c, "select note from "+table, row)
			c.Must(`blockchain insert where policy = {"memo": {"text": "` + policy + `"}}`)
			expect(t, administer(t, operator), "blockchain get memo bring [text]", policy)
			process.Await(t, "gossip", func() bool { return tap.packets.count() >= 4 && (secret != "" || tap.packets.holds(name)) })

			for _, text := range []string{name, table, row, policy} {
				if seen := tap.streams.holds(text) || tap.packets.holds(text); seen != (secret == "") {
					t.Errorf("%q seen: %t", text, seen)
				}
			}
			if tap.streams.count() == 0 || tap.streams.holds(process.Secret) {
				t.Error("the calls went round the proxy, or carried the secret")
			}
		})
	}
}
