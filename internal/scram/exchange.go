package scram

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"slices"
	"strings"

	"github.com/xdg-go/scram"
)

const plain, bound = "SCRAM-SHA-256", "SCRAM-SHA-256-PLUS"

// Exchange is the server's side of one login, in which the client proves that it has the password without sending it.
type Exchange struct {
	conversation *scram.ServerConversation
	// Mechanisms are those to offer, the best first.
	Mechanisms []string
}

// NewExchange begins a login. The certificate is the one that the connection's TLS showed, or nil. A client may bind
// its proof to it, which makes the proof useless to a go-between with another certificate.
func (v Verifier) NewExchange(certificate *x509.Certificate) *Exchange {
	server, _ := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { // It never fails.
		return scram.StoredCredentials{KeyFactors: scram.KeyFactors{Salt: v.salt, Iters: v.iterations},
			StoredKey: []byte(v.storedKey), ServerKey: []byte(v.serverKey)}, nil
	})
	if certificate != nil {
		// No binding is defined for some kinds of signature, such as Ed25519.
		if binding, err := scram.NewTLSServerEndpointBinding(&tls.ConnectionState{PeerCertificates: []*x509.Certificate{certificate}}); err == nil {
			return &Exchange{server.NewConversationWithChannelBinding(binding), []string{bound, plain}}
		}
	}
	return &Exchange{server.NewConversation(), []string{plain}}
}

// Challenge answers the client's first message.
func (e *Exchange) Challenge(mechanism, first string) (string, error) {
	switch {
	case !slices.Contains(e.Mechanisms, mechanism):
		return "", errors.New("the mechanism is not one of those offered")
	case strings.HasPrefix(first, "p=") != (mechanism == bound):
		return "", errors.New("the channel binding does not fit the mechanism")
	}
	return e.conversation.Step(first)
}

// Verify checks the client's proof, and gives the server's own.
func (e *Exchange) Verify(final string) (signature string, ok bool) {
	signature, err := e.conversation.Step(final)
	return signature, err == nil && e.conversation.Valid()
}
