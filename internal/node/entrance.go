package node

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"slices"

	"tributary/gateway/access"
	"tributary/gateway/login"
	"tributary/internal/certificate"
)

const tlsFolder = "tls"

// gate is the one check of logins, for both doors.
func (n *Node) gate() *login.Gate {
	c := n.config
	return login.NewGate(login.Config{AdminPassword: c.AdminPassword, ClearTextFrom: c.ClearTextFrom, Log: c.Log,
		DecoyKey: func() []byte { return n.security.Ring.Derived("decoy salts") },
		Lookup:   func(name string) (access.User, string, bool) { return access.Lookup(n.gateway.Ledger.View(), name) }})
}

// certificate is nil for a node with no password and no certificate. All its clients are on its own
// machine, and those that take TLS wherever it is offered would pay for nothing.
func (n *Node) certificate() (certificate.Source, error) {
	c := n.config
	switch {
	case c.TLSCert != "":
		return certificate.FromFiles(c.TLSCert, cmp.Or(c.TLSKey, c.TLSCert), c.Log)
	case c.TLSKey != "":
		return nil, errors.New("--tls-key needs --tls-cert")
	case c.AdminPassword == "":
		return nil, nil
	}
	own, err := certificate.Own(n.path(tlsFolder), c.hosts())
	if err != nil {
		return nil, fmt.Errorf("cannot make the node's TLS certificate: %w", err)
	}
	return own, nil
}

var hostName = regexp.MustCompile(`^[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*$`)

// hosts are the names and addresses by which clients may know the node, the likeliest first.
func (c Config) hosts() (hosts []string) {
	add := func(host string) {
		if address := net.ParseIP(host); (address != nil && !address.IsUnspecified() || address == nil && hostName.MatchString(host)) && !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	everywhere := false
	for _, address := range []string{c.PG, c.HTTP, c.Advertise} {
		host, _, err := net.SplitHostPort(address)
		if err != nil {
			host = address
		}
		everywhere = everywhere || err == nil && (host == "" || net.ParseIP(host).IsUnspecified())
		add(host)
	}
	machine, _ := os.Hostname() // without it, the others must do
	for _, host := range []string{machine, c.Name, "localhost", "127.0.0.1", "::1"} {
		add(host)
	}
	if everywhere {
		addresses, _ := net.InterfaceAddrs() // likewise
		for _, address := range addresses {
			if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() {
				add(network.IP.String())
			}
		}
	}
	return hosts
}
