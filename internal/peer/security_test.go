package peer

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"tributary/internal/ceiling"
	"tributary/internal/secret"
	"tributary/internal/waittest"
)

// patience bounds every wait.
const patience = 30 * time.Second

// holding is a node with the secrets, or with none.
func holding(t testing.TB, secrets ...string) Security {
	s := Security{Log: slog.New(slog.DiscardHandler)}
	if len(secrets) > 0 {
		var err error
		s.Ring, err = secret.NewRing(strings.Join(secrets, "\n"), 1)
		must(t, err)
	}
	return s
}

func poolWith(t testing.TB, s Security) *Pool {
	p := s.NewPool()
	t.Cleanup(p.Close)
	return p
}

func TestANodeWithTheWrongSecretIsToldWhyAndReachesNothing(t *testing.T) {
	none, a, b := holding(t), holding(t, "a"), holding(t, "b")
	for want, c := range map[string]struct{ caller, port Security }{
		"it has a secret, and this node has none":                               {none, a},
		"it has no secret, and this node has one":                               {a, none},
		"it has another secret: its fingerprint is " + a.Ring.Fingerprints()[0]: {b, a},
		"it does not accept this node's secret":                                 {holding(t, "b", "a"), a},
	} {
		s, p := serveWith(t, c.port, "127.0.0.1:0"), poolWith(t, c.caller)
		shout.Handle(s, func(_ context.Context, n *note) (*note, error) {
			t.Errorf("%s: the call was served", want)
			return n, nil
		})
		_, err := shout.Call(t.Context(), p, s.Address(), &note{})
		unreachable(t, err, false)
		if !strings.Contains(err.Error(), want) || !strings.Contains(p.Mismatches()[s.Address()], want) {
			t.Errorf("got %v and %v, want %q", err, p.Mismatches(), want)
		}
		waittest.Until(t, patience, "the refusal to be counted", func() bool { return s.Strangers() == 1 })
	}
}

func TestAClientThatTrustsAnyServerStillNeedsACertificate(t *testing.T) {
	s := serveWith(t, holding(t, "a"), "127.0.0.1:0")
	conn, err := tls.Dial("tcp", s.Address(), &tls.Config{InsecureSkipVerify: true, NextProtos: []string{callProtocol}})
	must(t, err)
	defer conn.Close()
	if got, err := io.ReadAll(conn); len(got) > 0 || err == nil || !strings.Contains(err.Error(), "certificate required") {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestSilentCallersMakeRoomAndEndNoMembersConnection(t *testing.T) {
	a := holding(t, "a")
	s := serveWith(t, a, "127.0.0.1:0")
	member, err := serveWith(t, a, "127.0.0.1:0").Transport().DialTimeout(s.Address(), time.Minute)
	must(t, err)
	defer member.Close()
	admitted := <-s.Transport().StreamCh()
	defer admitted.Close()

	silent := make([]net.Conn, ceiling.Strangers+1)
	for i := range silent {
		silent[i], err = net.Dial("tcp", s.Address())
		must(t, err)
		defer silent[i].Close()
	}
	must(t, silent[0].SetReadDeadline(time.Now().Add(greetingTimeout/2)))
	if _, err := silent[0].Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the oldest silent caller gets %v", err)
	}
	_, err = member.Write([]byte{1})
	must(t, err)
	_, err = admitted.Read(make([]byte, 1))
	must(t, err)
	_, err = poolWith(t, a).Fingerprints(t.Context(), s.Address())
	must(t, err)
}

func TestGossipHearsOnlyMembers(t *testing.T) {
	port := serveWith(t, holding(t, "a"), "127.0.0.1:0")
	for _, stranger := range []Security{holding(t), holding(t, "b")} {
		from := serveWith(t, stranger, "127.0.0.1:0").Transport()
		_, err := from.WriteTo([]byte("a packet from a stranger, long enough to have been sealed"), port.Address())
		must(t, err)
		if conn, err := from.DialTimeout(port.Address(), time.Minute); err == nil {
			_, err = conn.Write([]byte("stranger"))
			must(t, errors.Join(err, conn.Close()))
		}
	}
	waittest.Until(t, patience, "both streams to be refused", func() bool { return port.Strangers() == 2 })

	member := serveWith(t, holding(t, "a"), "127.0.0.1:0").Transport()
	_, err := member.WriteTo([]byte("member"), port.Address())
	must(t, err)
	if first := <-port.Transport().PacketCh(); string(first.Buf) != "member" {
		t.Errorf("the first packet is %q", first.Buf)
	}
	conn, err := member.DialTimeout(port.Address(), time.Minute)
	must(t, err)
	_, err = conn.Write([]byte("member"))
	must(t, errors.Join(err, conn.Close()))
	first := <-port.Transport().StreamCh()
	defer first.Close()
	if got, _ := io.ReadAll(first); string(got) != "member" {
		t.Errorf("the first stream holds %q", got)
	}
}

func TestAnOpenCallEndsWhenOneEndDropsTheOnlySharedSecret(t *testing.T) {
	for _, dropping := range []string{"caller", "port"} {
		ends := map[string]Security{"caller": holding(t, "old"), "port": holding(t, "old")}
		s, p := serveWith(t, ends["port"], "127.0.0.1:0"), poolWith(t, ends["caller"])
		stream, err := mirror.Open(t.Context(), p, s.Address())
		must(t, err)
		must(t, ends[dropping].Ring.Set("new"))
		_, err = stream.Recv()
		unreachable(t, err, true)
	}
}

func TestWithoutASecretNothingGoesBeyondLoopback(t *testing.T) {
	with := holding(t, "a")
	for address, loopback := range map[string]bool{"127.0.0.2:1": true, "[::1]:1": true, "192.0.2.1:1": false, "[2001:db8::1]:1": false} {
		// This is the check that precedes each connect, and it opens nothing.
		if err := (Security{}).dialer(0).Control("tcp", address, nil); (err == nil) != loopback {
			t.Errorf("%s gives %v", address, err)
		}
		must(t, with.dialer(0).Control("tcp", address, nil))
	}
}

func TestWhatAPortOnEveryAddressAdvertises(t *testing.T) {
	for addresses, want := range map[string]string{
		"127.0.0.1 ::1 169.254.0.7 2001:db8::1 10.0.0.5 172.17.0.1": "10.0.0.5",
		"127.0.0.1 fe80::1 2001:db8::1":                             "2001:db8::1",
		"127.0.0.1 fe80::1":                                         "",
	} {
		var ips []net.IP
		for text := range strings.FieldsSeq(addresses) {
			ips = append(ips, net.ParseIP(text))
		}
		if got, err := dialable(ips); got != want || (err != nil) != (want == "") {
			t.Errorf("%s gives %q and %v", addresses, got, err)
		}
	}
}

// BenchmarkEncryption sends a message and waits for it to come back, on one open call.
func BenchmarkEncryption(b *testing.B) {
	for _, size := range []int{100, 1 << 20} {
		for i, security := range []Security{holding(b), holding(b, "a")} {
			b.Run(fmt.Sprintf("bytes=%d/secret=%t", size, i == 1), func(b *testing.B) {
				stream, err := mirror.Open(b.Context(), poolWith(b, security), serveWith(b, security, "127.0.0.1:0").Address())
				must(b, err)
				message := &blob{make([]byte, size)}
				b.SetBytes(2 * int64(size))
				for b.Loop() {
					must(b, stream.Send(message))
					_, err := stream.Recv()
					must(b, err)
				}
			})
		}
	}
}
