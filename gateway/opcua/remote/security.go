package remote

import (
	"crypto/rsa"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/gopcua/opcua/ua"
	"github.com/gopcua/opcua/uapolicy"

	"tributary/dialect/pgerr"
)

// Security is what a channel does to its messages.
type Security string

// The modes None, Sign and SignAndEncrypt.
const (
	None    Security = "none"
	Sign    Security = "sign"
	Encrypt Security = "encrypt"
)

// modes is by OPC UA's numbers for them.
var modes = []Security{"invalid", None, Sign, Encrypt}

// Policies are the names of the security policies, with the strongest first.
var Policies = []string{"Aes256_Sha256_RsaPss", "Aes128_Sha256_RsaOaep", "Basic256Sha256"}

// Fingerprint is the SHA-256 of a certificate, in hexadecimal.
func Fingerprint(certificate *x509.Certificate) string {
	sum := sha256.Sum256(certificate.Raw)
	return hex.EncodeToString(sum[:])
}

// terms say how a channel is secured. Each certificate is nil unless it is needed.
type terms struct {
	mode   ua.MessageSecurityMode
	policy string
	own    *tls.Certificate
	server *x509.Certificate
}

var unsecured = terms{mode: ua.MessageSecurityModeNone, policy: ua.SecurityPolicyURINone}

func (t terms) secured() bool { return t.mode != ua.MessageSecurityModeNone }

func (t terms) algorithm(policy string) (*uapolicy.EncryptionAlgorithm, error) {
	var private *rsa.PrivateKey
	var public *rsa.PublicKey
	ok := true
	if t.own != nil {
		private, ok = t.own.PrivateKey.(*rsa.PrivateKey)
	}
	if t.server != nil && ok {
		public, ok = t.server.PublicKey.(*rsa.PublicKey)
	}
	if !ok {
		return nil, pgerr.Unsupported("the client's and the server's certificates must have RSA keys")
	}
	algorithm, err := uapolicy.Asymmetric(policy, private, public)
	if err != nil {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot use the security policy %q: %v", nameOf(policy), err)
	}
	return algorithm, nil
}

func nameOf(policy string) string { return strings.TrimPrefix(policy, ua.SecurityPolicyURIPrefix) }

// endpoint picks the strongest policy that has the very mode that is asked for.
func (t Target) endpoint(offered []*ua.EndpointDescription) (*ua.EndpointDescription, error) {
	wanted, asked := Policies, string(t.Security)
	if t.Security == None {
		wanted = []string{"None"}
	} else if t.Policy != "" {
		wanted, asked = []string{t.Policy}, asked+" and policy = "+t.Policy
	}
	var offers []string
	for _, policy := range wanted {
		for _, e := range offered {
			if int(e.SecurityMode) >= len(modes) || e.TransportProfileURI != "" && !strings.HasSuffix(e.TransportProfileURI, "/uatcp-uasc-uabinary") {
				continue
			}
			if modes[e.SecurityMode] == t.Security && strings.EqualFold(nameOf(e.SecurityPolicyURI), policy) {
				return e, nil
			}
			offers = append(offers, string(modes[e.SecurityMode])+" ("+text(nameOf(e.SecurityPolicyURI)).Text+")")
		}
	}
	slices.Sort(offers)
	return nil, pgerr.New(pgerr.InvalidAuthorizationSpecification, "the server does not offer security = %s", asked).
		WithDetail("It offers: %s.", strings.Join(slices.Compact(offers), ", ")).
		WithHint("The options security and policy choose another. The policies are %s.", strings.Join(Policies, ", "))
}

// login is how a user is to be shown to an endpoint.
type login struct {
	id string
	// policy encrypts the password.
	policy string
}

func (l login) encrypts() bool { return l.policy != ua.SecurityPolicyURINone }

// login prefers a way that encrypts the password under a policy that is still sound.
func (t Target) login(e *ua.EndpointDescription) (login, error) {
	var weak []login
	for _, way := range e.UserIdentityTokens {
		l := login{way.PolicyID, way.SecurityPolicyURI}
		if l.policy == "" {
			l.policy = e.SecurityPolicyURI
		}
		switch {
		case t.User == "" && way.TokenType == ua.UserTokenTypeAnonymous:
			return login{way.PolicyID, ua.SecurityPolicyURINone}, nil
		case t.User == "" || way.TokenType != ua.UserTokenTypeUserName:
		case slices.Contains(Policies, nameOf(l.policy)) || l.policy == ua.SecurityPolicyURIBasic256:
			return l, nil
		default:
			weak = append(weak, l)
		}
	}
	switch {
	case t.User == "":
		return login{}, pgerr.New(pgerr.InvalidAuthorizationSpecification, "the server admits no anonymous client").WithHint("Give user and password.")
	case weak == nil:
		return login{}, pgerr.New(pgerr.InvalidAuthorizationSpecification, "the server takes no user names")
	case t.Security != Encrypt && !t.ClearPassword:
		return login{}, pgerr.New(pgerr.InvalidAuthorizationSpecification, "the password would cross the network unprotected").
			WithHint("Give security = encrypt, or allow it with clear_password = true.")
	}
	return weak[0], nil
}

// terms has the server's certificate checked, if anything is to rest on it.
func (t Target) terms(e *ua.EndpointDescription, l login) (agreed terms, err error) {
	agreed = terms{mode: e.SecurityMode, policy: e.SecurityPolicyURI}
	if agreed.secured() || l.encrypts() {
		chain, err := x509.ParseCertificates(e.ServerCertificate)
		if err != nil || len(chain) == 0 {
			return agreed, pgerr.New(pgerr.InvalidAuthorizationSpecification, "the server shows no certificate that can be read").WithDetail("%v", err)
		}
		agreed.server = chain[0]
		if shown := Fingerprint(agreed.server); t.Fingerprint != "" && shown != t.Fingerprint {
			return agreed, pgerr.New(pgerr.InvalidAuthorizationSpecification, "the server's certificate is not trusted: its fingerprint is %s, and not %s", shown, t.Fingerprint).
				WithHint("If the server has a new certificate, give that as server_cert_file or server_fingerprint.")
		}
	}
	if agreed.secured() {
		agreed.own, err = t.Certificate()
	}
	return agreed, err
}

// identity is the token that logs the user in. The server's nonce keeps it from being used again.
func (t Target) identity(agreed terms, l login, nonce []byte) (*ua.ExtensionObject, error) {
	if t.User == "" {
		return ua.NewExtensionObject(&ua.AnonymousIdentityToken{PolicyID: l.id}), nil
	}
	token := &ua.UserNameIdentityToken{PolicyID: l.id, UserName: t.User, Password: []byte(t.Password)}
	if l.encrypts() {
		algorithm, err := agreed.algorithm(l.policy)
		if err != nil {
			return nil, err
		}
		secret := slices.Concat(binary.LittleEndian.AppendUint32(nil, uint32(len(t.Password)+len(nonce))), token.Password, nonce)
		if token.Password, err = algorithm.Encrypt(secret); err != nil {
			return nil, err
		}
		token.EncryptionAlgorithm = algorithm.EncryptionURI()
	}
	return ua.NewExtensionObject(token), nil
}
