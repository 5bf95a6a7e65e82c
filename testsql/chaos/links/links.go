// Package links puts a proxy on loopback before each node's peer port, so that a test can cut the link between any
// two nodes while clients still reach both. A node advertises its proxy. The proxy tells who sent a packet by its
// source port, and who opened a connection by asking Linux which of the nodes' processes has the socket.
package links

import (
	"context"
	"net"
	"runtime"
	"sync"
	"testing"
)

// Condition is what a link does with traffic.
type Condition int

// The conditions. Both faults lose packets.
const (
	Whole Condition = iota
	// Silent holds back a connection's bytes until the link is whole again, as a pulled cable does.
	Silent
	// Resetting closes connections.
	Resetting
)

// Network is the links among some nodes. It is closed when the test ends.
type Network struct {
	t       testing.TB
	running sync.WaitGroup

	mu      sync.Mutex
	proxies []*Proxy
	cut     map[[2]*Proxy]Condition
	// changed is closed, and replaced, when cut changes.
	changed chan struct{}
}

// Proxy stands before one node.
type Proxy struct {
	target *net.UDPAddr
	tcp    net.Listener
	udp    net.PacketConn
	// pid is 0 while the node starts. The network's mutex guards it.
	pid int
}

// New makes a network of no nodes.
func New(t testing.TB) *Network {
	if runtime.GOOS != "linux" {
		t.Skip("telling which node opened a connection needs Linux")
	}
	n := &Network{t: t, cut: map[[2]*Proxy]Condition{}, changed: make(chan struct{})}
	t.Cleanup(n.running.Wait)
	return n
}

// Add starts a proxy for the node that listens at an address.
func (n *Network) Add(address string) *Proxy {
	n.t.Helper()
	target, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		n.t.Fatal(err)
	}
	p := &Proxy{target: target, pid: -1}
	for attempt := 0; p.udp == nil; attempt++ {
		if p.tcp, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			n.t.Fatal(err)
		}
		// The port may be taken for UDP.
		if p.udp, err = net.ListenPacket("udp", p.Address()); err != nil && (p.tcp.Close() != nil || attempt == 20) {
			n.t.Fatal(err)
		}
	}
	context.AfterFunc(n.t.Context(), func() { _, _ = p.tcp.Close(), p.udp.Close() })
	n.mu.Lock()
	defer n.mu.Unlock()
	n.proxies = append(n.proxies, p)
	n.running.Go(func() { n.relayPackets(p) })
	n.running.Go(func() { n.accept(p) })
	return p
}

// Address is what the node must advertise.
func (p *Proxy) Address() string { return p.tcp.Addr().String() }

// Start runs a function that starts the proxy's node and gives its process ID. Nodes must
// start one at a time: meanwhile, a connection from an unknown process is taken for this node's.
func (n *Network) Start(p *Proxy, start func() (pid int)) {
	set := func(pid int) {
		n.mu.Lock()
		defer n.mu.Unlock()
		p.pid = pid
	}
	set(0)
	set(start())
}

// Set changes the link between two nodes, both ways.
func (n *Network) Set(a, b *Proxy, c Condition) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.cut[[2]*Proxy{a, b}], n.cut[[2]*Proxy{b, a}] = c, c
	close(n.changed)
	n.changed = make(chan struct{})
}

func (n *Network) condition(a, b *Proxy) (now Condition, changed <-chan struct{}) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.cut[[2]*Proxy{a, b}], n.changed
}

// find gives the first proxy that matches, or nil.
func (n *Network) find(matches func(*Proxy) bool) *Proxy {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, p := range n.proxies {
		if matches(p) {
			return p
		}
	}
	return nil
}
