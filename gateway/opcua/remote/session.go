package remote

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/gopcua/opcua/id"
	"github.com/gopcua/opcua/ua"

	"tributary/dialect/pgerr"
)

const (
	// sessionLifetime is how long a server is to keep a session, or a subscription, from which it hears nothing.
	sessionLifetime = time.Minute
	// parting is how long a server is given to hear that the client leaves.
	parting = time.Second
)

// Target is a server, and how to log in to it.
type Target struct {
	URL      string   `json:"url"`
	Security Security `json:"security"`
	// Policy is empty for the strongest that the server has.
	Policy   string `json:"policy,omitempty"`
	User     string `json:"user,omitempty"`
	Password string `json:"password,omitempty"`
	// ClearPassword allows a password that nothing encrypts.
	ClearPassword bool `json:"clear_password,omitempty"`
	// Fingerprint is that of the certificate that the server must have. If it is empty, any will do.
	Fingerprint string `json:"server_fingerprint,omitempty"`
	// Certificate gives the client's own, with its Leaf. It is called only for a secured channel.
	Certificate func() (*tls.Certificate, error) `json:"-"`
}

// Session is logged in to a server. It is for one goroutine at a time.
type Session struct {
	channel    *channel
	url        string
	namespaces []string
}

// Open logs in. A server that is away, or cannot serve now, gives an error of code 08006.
func Open(ctx context.Context, t Target) (_ *Session, err error) {
	s := &Session{url: t.URL}
	defer s.explain(&err)
	offered, err := endpoints(ctx, t.URL)
	if err != nil {
		return nil, err
	}
	endpoint, err := t.endpoint(offered)
	if err != nil {
		return nil, err
	}
	way, err := t.login(endpoint)
	if err != nil {
		return nil, err
	}
	agreed, err := t.terms(endpoint, way)
	if err != nil {
		return nil, err
	}
	if s.channel, err = openChannel(ctx, t.URL, agreed); err != nil {
		return nil, t.refused(err)
	}
	if err = s.logIn(ctx, t, way); err == nil {
		err = s.readNamespaces(ctx)
	}
	if err != nil {
		s.Close()
		return nil, t.refused(err)
	}
	return s, nil
}

func endpoints(ctx context.Context, location string) ([]*ua.EndpointDescription, error) {
	c, err := openChannel(ctx, location, unsecured)
	if err != nil {
		return nil, err
	}
	defer c.close()
	var reply ua.GetEndpointsResponse
	err = c.call(ctx, patience, &ua.GetEndpointsRequest{EndpointURL: location}, &reply)
	return reply.Endpoints, err
}

func (s *Session) logIn(ctx context.Context, t Target, way login) error {
	c := s.channel
	create := &ua.CreateSessionRequest{EndpointURL: t.URL, SessionName: "Tributary " + rand.Text(), ClientNonce: make([]byte, 32),
		RequestedSessionTimeout: float64(sessionLifetime.Milliseconds()), MaxResponseMessageSize: largestMessage,
		ClientDescription: &ua.ApplicationDescription{ApplicationURI: "urn:tributary", ProductURI: "urn:tributary",
			ApplicationName: ua.NewLocalizedText("Tributary"), ApplicationType: ua.ApplicationTypeClient}}
	rand.Read(create.ClientNonce)
	if c.secured() {
		create.ClientCertificate = c.own.Leaf.Raw
		for _, uri := range c.own.Leaf.URIs {
			create.ClientDescription.ApplicationURI = uri.String()
		}
	}
	var created ua.CreateSessionResponse
	if err := c.call(ctx, patience, create, &created); err != nil {
		return err
	}
	c.session = created.AuthenticationToken
	activate := &ua.ActivateSessionRequest{ClientSignature: &ua.SignatureData{}, UserTokenSignature: &ua.SignatureData{}}
	var err error
	if c.secured() {
		if c.asymmetric.VerifySignature(slices.Concat(create.ClientCertificate, create.ClientNonce), created.ServerSignature.Signature) != nil {
			return errForged
		}
		// The first list of endpoints came unsigned.
		if best, err := t.endpoint(created.ServerEndpoints); err == nil && best.SecurityPolicyURI != c.policy {
			return malformed("its endpoints are not those that it first listed")
		}
		activate.ClientSignature.Algorithm = c.asymmetric.SignatureURI()
		if activate.ClientSignature.Signature, err = c.asymmetric.Signature(slices.Concat(c.server.Raw, created.ServerNonce)); err != nil {
			return err
		}
	}
	if activate.UserIdentityToken, err = t.identity(c.terms, way, created.ServerNonce); err != nil {
		return err
	}
	return c.call(ctx, patience, activate, new(ua.ActivateSessionResponse))
}

// refused puts in words what a server has against a client.
func (t Target) refused(err error) error {
	switch {
	case refusedWith(err, ua.StatusBadUserAccessDenied, ua.StatusBadIdentityTokenRejected, ua.StatusBadIdentityTokenInvalid):
		if t.User == "" {
			return pgerr.New(pgerr.InvalidAuthorizationSpecification, "the server refuses an anonymous client: %v", err).WithHint("Give user and password.")
		}
		return pgerr.New(pgerr.InvalidPassword, "the server refuses the user %q or its password: %v", t.User, err)
	case refusedWith(err, ua.StatusBadSecurityChecksFailed, ua.StatusBadCertificateUntrusted, ua.StatusBadCertificateInvalid, ua.StatusBadCertificateURIInvalid,
		ua.StatusBadCertificateTimeInvalid, ua.StatusBadCertificateUseNotAllowed, ua.StatusBadCertificateRevoked, ua.StatusBadCertificateChainIncomplete,
		ua.StatusBadCertificateHostNameInvalid, ua.StatusBadCertificatePolicyCheckFailed, ua.StatusBadCertificateRevocationUnknown, ua.StatusBadCertificateIssuerRevoked,
		ua.StatusBadCertificateIssuerRevocationUnknown, ua.StatusBadCertificateIssuerTimeInvalid, ua.StatusBadCertificateIssuerUseNotAllowed):
		return pgerr.New(pgerr.InvalidAuthorizationSpecification, "the server does not trust the client's certificate: %v", err).
			WithHint("Have the server trust it. Unless cert_file names another, it is opcua/client.der in the node's folder.")
	}
	return err
}

// explain makes an error of the network, or a bad status, one that names the server.
func (s *Session) explain(err *error) {
	var explained *pgerr.Error
	switch {
	case *err == nil || errors.As(*err, &explained) || errors.Is(*err, context.Canceled):
	case errors.Is(*err, io.EOF):
		*err = pgerr.New(pgerr.ConnectionFailure, "the server at %s closed the connection", s.url)
	default:
		*err = pgerr.New(pgerr.ConnectionFailure, "no service from the server at %s: %v", s.url, *err)
	}
}

// Fingerprint is that of the server's certificate, or empty if the session does not rest on one.
func (s *Session) Fingerprint() string {
	if s.channel.server == nil {
		return ""
	}
	return Fingerprint(s.channel.server)
}

// Policy is the name of the channel's security policy.
func (s *Session) Policy() string { return nameOf(s.channel.policy) }

// Close ends the session and its subscription. A server that does not hear of it forgets them in time.
func (s *Session) Close() {
	_ = s.channel.exchange(context.Background(), parting, "MSG", &ua.CloseSessionRequest{DeleteSubscriptions: true}, new(ua.CloseSessionResponse))
	s.channel.close()
}

func (s *Session) read(ctx context.Context, node *ua.NodeID, attribute ua.AttributeID) (DataValue, error) {
	var reply struct {
		Header  *ua.ResponseHeader
		Results []DataValue
	}
	request := &ua.ReadRequest{TimestampsToReturn: ua.TimestampsToReturnNeither, NodesToRead: []*ua.ReadValueID{attributeOf(node, attribute)}}
	if err := s.channel.call(ctx, patience, request, &reply); err != nil {
		return DataValue{}, err
	}
	if len(reply.Results) != 1 {
		return DataValue{}, errMiscounted
	}
	return reply.Results[0], nil
}

var errMiscounted = malformed("it gave more or fewer results than were asked for")

func attributeOf(node *ua.NodeID, attribute ua.AttributeID) *ua.ReadValueID {
	return &ua.ReadValueID{NodeID: node, AttributeID: attribute, DataEncoding: &ua.QualifiedName{}}
}

func (s *Session) readNamespaces(ctx context.Context) error {
	list, err := s.read(ctx, ua.NewNumericNodeID(0, id.Server_NamespaceArray), ua.AttributeIDValue)
	if err == nil && json.Unmarshal([]byte(list.Text), &s.namespaces) != nil {
		return malformed("it does not list its namespaces: " + list.Status.String())
	}
	return err
}
