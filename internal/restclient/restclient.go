// Package restclient connects the command-line tools to a node's HTTP port, with a password and TLS.
package restclient

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"tributary/internal/certificate"
)

// Config says which node to call, and as whom.
type Config struct {
	// Address is HOST:PORT or a URL. The first means HTTPS beyond loopback or with a CAFile, and otherwise HTTP.
	Address string
	// User and Password come before those in a URL. The user is admin if neither names one.
	User, Password string
	// AdminPassword is used if the user is admin and has no other.
	AdminPassword string
	// CAFile vouches for the node, in place of the system's authorities.
	CAFile string
}

// Open gives the node's URL, which holds no password, and a client that logs in with each request.
func (c Config) Open() (string, *http.Client, error) {
	address := c.Address
	if !strings.Contains(address, "://") {
		address = "//" + address
	}
	node, err := url.Parse(address)
	if err != nil || node.Host == "" {
		return "", nil, errors.New("--http takes a node's host:port, or its URL")
	}
	// A tool that shares a node's settings is given where the node listens, which may be everywhere.
	if host, _ := netip.ParseAddr(node.Hostname()); host.IsUnspecified() {
		node.Host = net.JoinHostPort("localhost", node.Port())
	}
	if node.Scheme == "" {
		if node.Scheme = "https"; c.CAFile == "" && isLoopback(node.Hostname()) {
			node.Scheme = "http"
		}
	}
	if c.CAFile != "" && node.Scheme != "https" {
		return "", nil, errors.New("--ca-file needs an https:// address")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if transport.TLSClientConfig, err = (certificate.Client{Authorities: c.CAFile}).Config(); err != nil {
		return "", nil, fmt.Errorf("--ca-file: %w", err)
	}
	inURL, _ := node.User.Password()
	basic := loggingIn{transport, cmp.Or(c.User, node.User.Username(), "admin"), cmp.Or(c.Password, inURL)}
	if basic.user == "admin" {
		basic.password = cmp.Or(basic.password, c.AdminPassword)
	}
	node.User = nil
	// A redirection would take the password to another server.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return node.String(), &http.Client{Transport: basic, CheckRedirect: stay}, nil
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host) // a name is no loopback address
	return address.IsLoopback() || host == "" || strings.EqualFold(host, "localhost")
}

type loggingIn struct {
	*http.Transport
	user, password string
}

func (l loggingIn) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.SetBasicAuth(l.user, l.password)
	response, err := l.Transport.RoundTrip(r)
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); unknown {
		err = fmt.Errorf("%w (give --ca-file a copy of tls/%s from the node's folder)", err, certificate.AuthorityFile)
	}
	return response, err
}
