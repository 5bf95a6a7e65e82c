package secret

import (
	"context"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync/atomic"
)

// Mismatch says that the other end speaks for another network, or for none.
type Mismatch string

func (m Mismatch) Error() string { return string(m) }

// Conn is a TLS connection on which both ends have shown a secret that the other accepts.
//
// It outlives that secret if the other end has meanwhile proved that it holds one that is still accepted. So a
// change of secrets breaks no call between members, and still shuts out whoever has only the old one.
type Conn struct {
	*tls.Conn
	ring *Ring
	// ours and theirs are what each end's proofs sign. They are this connection's alone, and differ, so no proof can be sent back.
	ours, theirs []byte
	shown        ed25519.PublicKey
	proofs       atomic.Pointer[[]Proof]
}

// Proof shows, on one connection, that its maker holds a secret.
type Proof []byte

// The server answers a handshake with its verdict, as in TLS 1.3 a client does not otherwise learn it before it has sent a call.
const (
	admitted = 'Y'
	refused  = 'N'
)

func (r *Ring) config(protocols ...string) *tls.Config {
	return &tls.Config{
		MinVersion:   tls.VersionTLS13,
		NextProtos:   protocols,
		Certificates: []tls.Certificate{r.keys()[0].certificate},
		// TLS checks that each end holds its certificate's key, and greet that the key is the network's. There is no chain, name or date.
		InsecureSkipVerify:          true,
		ClientAuth:                  tls.RequireAnyClientCert,
		SessionTicketsDisabled:      true,
		DynamicRecordSizingDisabled: true,
	}
}

// Client secures a connection that this node has opened, for one protocol. After an error the caller closes conn.
func (r *Ring) Client(ctx context.Context, conn net.Conn, protocol string) (*Conn, error) {
	config := r.config(protocol)
	c, err := r.greet(ctx, tls.Client(conn, config), "client", "server")
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	var verdict [1]byte
	if _, err := io.ReadFull(c, verdict[:]); err != nil {
		return nil, err
	}
	if verdict[0] != admitted {
		return nil, Mismatch("it does not accept this node's secret, whose fingerprint is " + r.Fingerprints()[0])
	}
	return c, nil
}

// Server secures a connection that this node has accepted. After an error the caller closes conn.
func (r *Ring) Server(ctx context.Context, conn net.Conn, protocols ...string) (*Conn, error) {
	secured := tls.Server(conn, r.config(protocols...))
	c, err := r.greet(ctx, secured, "server", "client")
	if _, stranger := errors.AsType[Mismatch](err); stranger {
		_, _ = secured.Write([]byte{refused})
	}
	if err == nil {
		_, err = c.Write([]byte{admitted})
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (r *Ring) greet(ctx context.Context, conn *tls.Conn, us, them string) (_ *Conn, err error) {
	if err := conn.HandshakeContext(ctx); err != nil {
		return nil, err
	}
	c, state := &Conn{Conn: conn, ring: r}, conn.ConnectionState()
	var ours bool
	if c.shown, ours = state.PeerCertificates[0].PublicKey.(ed25519.PublicKey); !ours {
		return nil, Mismatch("its certificate is not made from a network's secret")
	}
	if !c.Trusted() {
		return nil, Mismatch(fmt.Sprintf("it has another secret: its fingerprint is %s, and this node accepts %s",
			fingerprint(c.shown), strings.Join(r.Fingerprints(), ", ")))
	}
	const label = "EXPORTER-tributary-proof"
	if c.ours, err = state.ExportKeyingMaterial(label, []byte(us), keyBytes); err == nil {
		c.theirs, err = state.ExportKeyingMaterial(label, []byte(them), keyBytes)
	}
	return c, err
}

func (k *key) prove(binding []byte) Proof {
	mac := hmac.New(sha256.New, k.proofs)
	mac.Write(binding)
	return mac.Sum(nil)
}

// Proofs are for the other end's Note: one for each secret that this node now holds.
func (c *Conn) Proofs() (all []Proof) {
	for _, k := range c.ring.keys() {
		all = append(all, k.prove(c.ours))
	}
	return all
}

// Note keeps the other end's latest proofs, which Trusted checks.
func (c *Conn) Note(proofs []Proof) { c.proofs.Store(&proofs) }

// Trusted reports whether the other end has shown or proved a secret that this node accepts now.
func (c *Conn) Trusted() bool {
	proofs := c.proofs.Load()
	return slices.ContainsFunc(c.ring.keys(), func(k *key) bool {
		return k.public.Equal(c.shown) ||
			proofs != nil && slices.ContainsFunc(*proofs, func(p Proof) bool { return hmac.Equal(p, k.prove(c.theirs)) })
	})
}

// Guard gives an error as soon as the other end is no longer trusted, or nil when ctx ends.
func (c *Conn) Guard(ctx context.Context) error {
	for {
		changed := c.ring.Changed()
		if !c.Trusted() {
			return Mismatch("it holds no secret that this node still accepts")
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil
		}
	}
}

// Changed is closed when Proofs next changes.
func (c *Conn) Changed() <-chan struct{} { return c.ring.Changed() }
