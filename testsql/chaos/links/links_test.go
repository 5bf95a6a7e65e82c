package links

import (
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// receive gives the next byte. A short wait is only for what must not come.
func receive(conn net.Conn, wait time.Duration) (string, error) {
	_ = conn.SetReadDeadline(time.Now().Add(wait))
	got := make([]byte, 1)
	_, err := io.ReadFull(conn, got)
	return string(got), err
}

func TestACutAffectsOneLinksConnections(t *testing.T) {
	n, listener := New(t), must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	callee, bystander, caller := n.Add(listener.Addr().String()), n.Add("127.0.0.1:0"), n.Add("127.0.0.1:0")
	n.Start(caller, os.Getpid)
	n.Set(bystander, callee, Resetting)
	near := must(net.Dial("tcp", callee.Address()))
	defer near.Close()
	far := must(listener.Accept())
	defer far.Close()

	n.Set(callee, caller, Silent)
	must(near.Write([]byte("a")))
	if got, err := receive(far, 50*time.Millisecond); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("a silent link gives %q, %v", got, err)
	}
	n.Set(callee, caller, Whole)
	if got, err := receive(far, time.Minute); got != "a" {
		t.Fatalf("a mended link gives %q, %v", got, err)
	}
	n.Set(callee, caller, Resetting)
	if got, err := receive(near, time.Minute); err != io.EOF {
		t.Fatalf("a resetting link gives %q, %v", got, err)
	}
}

func TestACutAffectsOneLinksPackets(t *testing.T) {
	n := New(t)
	add := func() (*net.UDPConn, *Proxy) {
		conn := must(net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
		t.Cleanup(func() { _ = conn.Close() })
		return conn, n.Add(conn.LocalAddr().String())
	}
	receiver, to := add()
	cutOff, cutOffProxy := add()
	connected, _ := add()
	n.Set(cutOffProxy, to, Silent)
	must(cutOff.WriteTo([]byte("a"), to.udp.LocalAddr()))
	must(connected.WriteTo([]byte("b"), to.udp.LocalAddr()))
	if got, err := receive(receiver, time.Minute); got != "b" {
		t.Errorf("the first packet is %q, %v", got, err)
	}
}
