package main

import (
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"strings"

	"tributary/internal/restclient"
)

// clientTLS are a node's flags for TLS on --pg and --http.
type clientTLS struct {
	TLSCert       string    `name:"tls-cert" placeholder:"FILE" help:"The certificate chain to show clients, in PEM form. Without one, a node with an admin password makes its own."`
	TLSKey        string    `name:"tls-key" placeholder:"FILE" help:"That certificate's key, if it is not in the same file."`
	ClearTextFrom []network `placeholder:"NETWORK" help:"Addresses or networks, such as 192.0.2.0/24, whose clients may do without TLS. Loopback always may."`
}

func (c clientTLS) clearTextFrom() (networks []netip.Prefix) {
	for _, n := range c.ClearTextFrom {
		networks = append(networks, netip.Prefix(n))
	}
	return networks
}

// network is a flag's prefix, or its one address.
type network netip.Prefix

func (n *network) UnmarshalText(text []byte) error {
	if address, err := netip.ParseAddr(string(text)); err == nil {
		*n = network(netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen()))
		return nil
	}
	prefix, err := netip.ParsePrefix(string(text))
	if err != nil {
		return fmt.Errorf("%q is neither an IP address nor a network such as 192.0.2.0/24", text)
	}
	*n = network(prefix)
	return nil
}

// nodeOverHTTP are the flags of a tool that calls a node's HTTP port.
type nodeOverHTTP struct {
	HTTP         string `name:"http" default:"127.0.0.1:32149" placeholder:"ADDRESS" help:"The node's --http address, or its URL: 127.0.0.1:32149. Beyond loopback an address means HTTPS."`
	User         string `short:"U" placeholder:"NAME" help:"Whom to log in as: admin."`
	Password     string `placeholder:"TEXT" help:"That user's password; for admin, TRIBUTARY_ADMIN_PASSWORD by default. Other users of the machine can see a flag: prefer the variable or the file."`
	PasswordFile string `placeholder:"FILE" help:"A file that holds the password. It comes before --password."`
	CAFile       string `name:"ca-file" placeholder:"FILE" help:"Use HTTPS and trust this authority, such as tls/ca.pem from the node's folder."`
}

func (n nodeOverHTTP) connect() (url string, _ *http.Client, _ error) {
	if n.PasswordFile != "" {
		text, err := os.ReadFile(n.PasswordFile)
		if err != nil {
			return "", nil, fmt.Errorf("cannot read --password-file: %w", err)
		}
		n.Password = strings.TrimRight(string(text), "\r\n")
	}
	return restclient.Config{Address: n.HTTP, User: n.User, Password: n.Password, AdminPassword: os.Getenv("TRIBUTARY_ADMIN_PASSWORD"), CAFile: n.CAFile}.Open()
}
