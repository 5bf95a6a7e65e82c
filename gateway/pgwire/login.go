package pgwire

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"

	"github.com/jackc/pgx/v5/pgproto3"

	"tributary/gateway/access"
	"tributary/gateway/login"
	"tributary/internal/certificate"
)

// Entrance is how clients get in.
type Entrance struct {
	Gate *login.Gate
	// Certificate is nil if TLS is declined.
	Certificate certificate.Source
}

// encrypt accepts a request for TLS, and gives the certificate that it showed. Nothing has been read ahead,
// so no byte that came in clear text can pass for an encrypted one.
func (c *conn) encrypt() (*x509.Certificate, error) {
	if _, err := c.socket.Write([]byte{'S'}); err != nil {
		return nil, errGone
	}
	shown := c.server.entrance.Certificate()
	encrypted := tls.Server(c.socket, &tls.Config{Certificates: []tls.Certificate{*shown}, MinVersion: tls.VersionTLS12,
		SessionTicketsDisabled: true, DynamicRecordSizingDisabled: true})
	if err := encrypted.Handshake(); err != nil {
		c.server.log.Debug("a client's TLS handshake failed", "client", c.Address().Addr(), "error", err)
		return nil, errGone
	}
	c.socket, c.out.socket = encrypted, encrypted
	return shown.Leaf, nil
}

// logIn has the client prove its name, if it must. shown is nil without TLS.
func (c *conn) logIn(ctx context.Context, name string, shown *x509.Certificate) (user access.User, err error) {
	claim, err := c.server.entrance.Gate.Claim(login.Client{Address: c.Address().Addr(), Encrypted: shown != nil, Door: "pg"}, name)
	if err != nil {
		return user, err
	}
	if user, ok := claim.Trusted(); ok {
		return user, nil
	}
	exchange := claim.Verifier().NewExchange(shown)
	var first pgproto3.SASLInitialResponse
	if err := c.ask(&pgproto3.AuthenticationSASL{AuthMechanisms: exchange.Mechanisms}, &first); err != nil {
		return user, err
	}
	challenge, err := exchange.Challenge(first.AuthMechanism, string(first.Data))
	if err != nil {
		return user, violation("malformed SCRAM message: %+q", err.Error())
	}
	var final pgproto3.SASLResponse
	if err := c.ask(&pgproto3.AuthenticationSASLContinue{Data: []byte(challenge)}, &final); err != nil {
		return user, err
	}
	var signature string
	user, err = claim.Prove(ctx, func() (ok bool) {
		signature, ok = exchange.Verify(string(final.Data))
		return ok
	})
	if err == nil {
		c.out.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(signature)})
	}
	return user, err
}

// ask takes one step of a login. A client that has no password hangs up here, which is no failure.
func (c *conn) ask(question pgproto3.BackendMessage, answer pgproto3.FrontendMessage) error {
	c.out.send(question)
	if err := c.out.flush(); err != nil {
		return err
	}
	header, err := readBody(c.socket, 5)
	if err != nil || header[0] == 'X' {
		return errGone
	}
	size := binary.BigEndian.Uint32(header[1:])
	switch {
	case header[0] != 'p':
		return violation("expected SASL response, got message type %d", header[0])
	case size < 4 || size > maxStartupPacket:
		return violation("invalid message length")
	}
	body, err := readBody(c.socket, int64(size)-4)
	if err != nil {
		return errGone
	}
	if answer.Decode(body) != nil {
		return violation("malformed SCRAM message")
	}
	return nil
}
