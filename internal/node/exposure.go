package node

import (
	"errors"
	"fmt"
	"net"
	"net/netip"

	"tributary/internal/secret"
)

const (
	makeSecret   = "`tributary secret > network.secret` once for the network, and --secret-file network.secret"
	makePassword = "`tributary secret > admin.password`, and --admin-password-file admin.password"
)

func (c Config) hasSecret() bool { return c.Secret != "" || c.SecretFile != "" }

// exposedListener gives the first flag, with its value, that opens a port beyond loopback.
func (c Config) exposedListener() (exposed string, _ error) {
	for _, l := range []struct{ flag, address string }{{"--pg", c.PG}, {"--http", c.HTTP}, {"--peer", c.Peer}} {
		resolved, err := net.ResolveTCPAddr("tcp", l.address)
		if err != nil {
			return "", fmt.Errorf("%s %s is not an address to listen on (%w): give HOST:PORT", l.flag, l.address, err)
		}
		if exposed == "" && !resolved.IP.IsLoopback() {
			exposed = l.flag + " " + l.address
		}
	}
	return exposed, nil
}

// checkExposure keeps a node on loopback unless it can tell both nodes and clients from strangers.
func (c Config) checkExposure() error {
	switch exposed, err := c.exposedListener(); {
	case err != nil:
		return err
	case c.Secret != "" && c.SecretFile != "":
		return errors.New("give --secret or --secret-file, not both")
	case exposed == "":
	case !c.hasSecret() && c.AdminPassword == "":
		return fmt.Errorf("%s is beyond loopback, which needs --secret and --admin-password: run %s; then %s", exposed, makeSecret, makePassword)
	case !c.hasSecret():
		return fmt.Errorf("%s is beyond loopback, which also needs --secret: run %s", exposed, makeSecret)
	case c.AdminPassword == "":
		return fmt.Errorf("%s is beyond loopback, which also needs --admin-password: run %s", exposed, makePassword)
	}
	return c.checkPeers()
}

// checkPeers catches addresses with which a node would start and never meet another. Names are left for the dialler to resolve.
func (c Config) checkPeers() error {
	switch ip := literalIP(c.Advertise); {
	case ip.IsUnspecified():
		return fmt.Errorf("--advertise %s is no address that other nodes can dial", c.Advertise)
	case beyondLoopback(ip) && !c.hasSecret():
		return fmt.Errorf("--advertise %s is beyond loopback, which needs --secret: run %s", c.Advertise, makeSecret)
	}
	for _, address := range c.Join {
		switch {
		case !beyondLoopback(literalIP(address)):
		case !c.hasSecret():
			return fmt.Errorf("--join %s is beyond loopback, which needs that network's --secret", address)
		case c.Advertise == "" && literalIP(c.Peer).IsLoopback():
			return fmt.Errorf("--join %s is beyond loopback, and could not call back to --peer %s: listen on an address that it can reach", address, c.Peer)
		}
	}
	return nil
}

// literalIP is the zero Addr unless the host of a host or host:port is an IP address.
func literalIP(address string) netip.Addr {
	if host, _, err := net.SplitHostPort(address); err == nil {
		address = host
	}
	ip, _ := netip.ParseAddr(address)
	return ip
}

func beyondLoopback(ip netip.Addr) bool { return ip.IsValid() && !ip.IsLoopback() }

// secretLength is the least that a secret may have. One packet lets whoever sees it guess at leisure.
func (c Config) secretLength() int {
	if exposed, _ := c.exposedListener(); exposed != "" || beyondLoopback(literalIP(c.Advertise)) {
		return secret.SafeLength
	}
	return 1
}
