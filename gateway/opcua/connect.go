package opcua

import (
	"cmp"
	"context"
	"crypto/tls"

	"tributary/dialect/pgerr"
	"tributary/gateway/opcua/remote"
	"tributary/internal/certificate"
)

// connection is a session, and what it found.
type connection struct {
	*remote.Session
	nodes []remote.Node
}

// connect logs in and browses. It tells notify of a certificate that it trusts because it is the server's first.
func (cs *Clients) connect(ctx context.Context, s source, notify func(format string, args ...any)) (*connection, error) {
	address, err := remote.Address(s.URL)
	if err != nil {
		return nil, err
	}
	target := s.Target
	if s.ServerCertFile != "" {
		given, err := certificate.Read(s.ServerCertFile)
		if err != nil {
			return nil, pgerr.New(pgerr.InvalidParameterValue, "cannot use server_cert_file: %v", err)
		}
		target.Fingerprint = remote.Fingerprint(given)
	}
	known := cs.setup.Get().Servers[address]
	target.Fingerprint, target.Certificate = cmp.Or(target.Fingerprint, known), func() (*tls.Certificate, error) { return cs.certificate(s) }
	session, err := remote.Open(ctx, target)
	if err != nil {
		return nil, err
	}
	c := &connection{Session: session}
	if shown := session.Fingerprint(); shown != "" && shown != known {
		if err = cs.remember(address, shown); err == nil && target.Fingerprint == "" {
			notify("from now on the server at %s must have the certificate with the fingerprint %s", address, shown)
		}
	}
	if err == nil {
		c.nodes, err = session.Browse(ctx, s.Scope)
	}
	if err != nil {
		session.Close()
		return nil, err
	}
	return c, nil
}

func (cs *Clients) remember(address, fingerprint string) error {
	return cs.setup.Update(func(s *setup) error {
		if s.Servers == nil {
			s.Servers = map[string]string{}
		}
		s.Servers[address] = fingerprint
		return nil
	})
}

func (cs *Clients) certificate(s source) (own *tls.Certificate, err error) {
	if s.CertFile != "" {
		own, err = certificate.Pair(s.CertFile, cmp.Or(s.KeyFile, s.CertFile))
	} else {
		cs.issuing.Lock()
		defer cs.issuing.Unlock()
		own, err = certificate.Application(cs.node.Folder, cs.node.Name)
	}
	if err != nil {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "the client has no certificate: %v", err)
	}
	return own, nil
}
