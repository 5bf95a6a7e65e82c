package links

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
)

func (n *Network) relayPackets(to *Proxy) {
	buffer := make([]byte, 1<<16)
	for {
		size, source, err := to.udp.ReadFrom(buffer)
		if err != nil {
			return
		}
		from := n.find(func(p *Proxy) bool { return p.target.String() == source.String() })
		if c, _ := n.condition(from, to); from != nil && c == Whole {
			// It leaves by the sender's proxy, so that a reply comes back through that.
			_, _ = from.udp.WriteTo(buffer[:size], to.target)
		}
	}
}

func (n *Network) accept(to *Proxy) {
	for {
		conn, err := to.tcp.Accept()
		if err != nil {
			return
		}
		n.running.Go(func() { n.relay(conn, to) })
	}
}

func (n *Network) relay(caller net.Conn, to *Proxy) {
	defer caller.Close()
	from := n.dialer(caller)
	if from == nil {
		return
	}
	callee, err := net.Dial("tcp", to.target.String())
	if err != nil {
		return
	}
	defer callee.Close()
	ctx, hangUp := context.WithCancel(n.t.Context())
	defer hangUp()
	for _, ends := range [][2]net.Conn{{caller, callee}, {callee, caller}} {
		n.running.Go(func() {
			defer hangUp()
			for buffer := make([]byte, 32<<10); ; {
				size, err := ends[0].Read(buffer)
				// A silent link does not tell that the other end has closed, either.
				if !n.await(ctx, from, to, Whole) || err != nil {
					return
				}
				if _, err := ends[1].Write(buffer[:size]); err != nil {
					return
				}
			}
		})
	}
	n.await(ctx, from, to, Resetting)
}

// await tells whether the link came to a condition before the context ended.
func (n *Network) await(ctx context.Context, a, b *Proxy, want Condition) bool {
	for {
		now, changed := n.condition(a, b)
		if now == want {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

// dialer finds the node that opened a connection. It gives nil if that has closed it since.
func (n *Network) dialer(conn net.Conn) *Proxy {
	socket := socketName(conn.RemoteAddr().(*net.TCPAddr).Port, conn.LocalAddr().(*net.TCPAddr).Port)
	n.mu.Lock()
	pids := map[int]*Proxy{}
	for _, p := range n.proxies {
		pids[p.pid] = p
	}
	n.mu.Unlock()
	for pid, p := range pids {
		files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
		for _, file := range files {
			if name, err := os.Readlink(file); err == nil && name == socket {
				return p
			}
		}
	}
	if socket == "" {
		return nil
	}
	return pids[0]
}

// socketName is how /proc names the open socket between two ports, or empty if there is none.
func socketName(localPort, remotePort int) string {
	const localField, remoteField, inodeField = 1, 2, 9
	local, remote := fmt.Sprintf(":%04X", localPort), fmt.Sprintf(":%04X", remotePort)
	table, _ := os.ReadFile("/proc/net/tcp")
	for line := range strings.Lines(string(table)) {
		if !strings.Contains(line, local) {
			continue
		}
		if f := strings.Fields(line); strings.HasSuffix(f[localField], local) && strings.HasSuffix(f[remoteField], remote) && f[inodeField] != "0" {
			return "socket:[" + f[inodeField] + "]"
		}
	}
	return ""
}
