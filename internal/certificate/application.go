package certificate

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"tributary/internal/state"
)

// What Application keeps in its folder.
const (
	// ApplicationFile is the one to give to servers.
	ApplicationFile    = "client.der"
	applicationKeyFile = "client-private.pem"
)

// Application gives a node's certificate as an OPC UA client. It is made once, and signs itself.
func Application(folder, node string) (*tls.Certificate, error) {
	path, public := filepath.Join(folder, applicationKeyFile), filepath.Join(folder, ApplicationFile)
	own, err := load(path, path)
	made := errors.Is(err, fs.ErrNotExist)
	if made {
		own, err = issueApplication(path, node)
	}
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(public); err == nil && !made {
		return own, nil
	}
	return own, state.WriteFile(public, own.Leaf.Raw)
}

func issueApplication(path, node string) (*tls.Certificate, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	id := sha256.Sum256(x509.MarshalPKCS1PublicKey(&key.PublicKey))
	c := &x509.Certificate{Subject: pkix.Name{CommonName: "Tributary " + node, Organization: []string{"Tributary"}},
		URIs: []*url.URL{{Scheme: "urn", Opaque: "tributary:" + url.PathEscape(node)}}, SubjectKeyId: id[:20], AuthorityKeyId: id[:20],
		KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageContentCommitment | x509.KeyUsageKeyEncipherment |
			x509.KeyUsageDataEncipherment | x509.KeyUsageCertSign,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth}}
	return certify(path, key, nil, c)
}

// Read gives the first certificate of a file in PEM or DER.
func Read(path string) (*x509.Certificate, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			data = block.Bytes
			break
		}
	}
	chain, err := x509.ParseCertificates(data)
	if err != nil || len(chain) == 0 {
		return nil, fmt.Errorf("%s holds no certificate in PEM or DER form", path)
	}
	return chain[0], nil
}

// Pair reads a certificate in PEM or DER, and its key in PEM.
func Pair(certificateFile, keyFile string) (*tls.Certificate, error) {
	leaf, err := Read(certificateFile)
	if err != nil {
		return nil, err
	}
	key, err := os.ReadFile(keyFile)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(encode("CERTIFICATE", leaf.Raw), key)
	if err != nil {
		return nil, fmt.Errorf("the key in %s is not that of the certificate in %s: %w", keyFile, certificateFile, err)
	}
	return &pair, nil
}
