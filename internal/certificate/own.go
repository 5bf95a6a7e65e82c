package certificate

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io/fs"
	"net"
	"path/filepath"
	"slices"
	"time"

	"tributary/internal/state"
)

// What Own keeps in its folder.
const (
	// AuthorityFile is the one to give to clients. The others hold keys.
	AuthorityFile    = "ca.pem"
	authorityKeyFile = "ca-private.pem"
	// NodeFile has the certificate that is shown, and its key.
	NodeFile = "node-private.pem"
)

// Own gives a certificate for the hosts, which are names and addresses. It is signed by an authority that is made once
// and kept in the folder, so that clients go on trusting a node whose address changes.
func Own(folder string, hosts []string) (Source, error) {
	path := filepath.Join(folder, authorityKeyFile)
	authority, err := load(path, path)
	if errors.Is(err, fs.ErrNotExist) {
		// Clients find an authority by its name, so those of two nodes must differ.
		authority, err = issue(path, nil, &x509.Certificate{Subject: pkix.Name{CommonName: "Tributary authority " + rand.Text()},
			IsCA: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign})
	}
	if err != nil {
		return nil, err
	}
	if err := state.WriteFile(filepath.Join(folder, AuthorityFile), encode("CERTIFICATE", authority.Leaf.Raw)); err != nil {
		return nil, err
	}
	path = filepath.Join(folder, NodeFile)
	own, err := load(path, path)
	if err != nil || own.Leaf.CheckSignatureFrom(authority.Leaf) != nil ||
		slices.ContainsFunc(hosts, func(host string) bool { return own.Leaf.VerifyHostname(host) != nil }) {
		if own, err = issue(path, authority, serving(hosts)); err != nil {
			return nil, err
		}
	}
	return func() *tls.Certificate { return own }, nil
}

func serving(hosts []string) *x509.Certificate {
	// Older clients match an address only against the common name.
	c := &x509.Certificate{Subject: pkix.Name{CommonName: hosts[0][:min(len(hosts[0]), 64)]},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}
	for _, host := range hosts {
		if address := net.ParseIP(host); address != nil {
			c.IPAddresses = append(c.IPAddresses, address)
		} else {
			c.DNSNames = append(c.DNSNames, host)
		}
	}
	return c
}

// issue makes a key and its certificate, and keeps both in one file. Without a signer, the certificate signs itself.
func issue(path string, signer *tls.Certificate, c *x509.Certificate) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	return certify(path, key, signer, c)
}

func certify(path string, key crypto.Signer, signer *tls.Certificate, c *x509.Certificate) (*tls.Certificate, error) {
	if signer == nil {
		signer = &tls.Certificate{Leaf: c, PrivateKey: key}
	}
	// It is valid whatever a device's clock says.
	c.NotBefore, c.NotAfter, c.BasicConstraintsValid = time.Unix(0, 0), time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC), true
	signed, err := x509.CreateCertificate(rand.Reader, c, signer.Leaf, key.Public(), signer.PrivateKey)
	if err != nil {
		return nil, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	if err := state.WriteFile(path, append(encode("CERTIFICATE", signed), encode("PRIVATE KEY", private)...)); err != nil {
		return nil, err
	}
	return load(path, path)
}

func encode(kind string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
}
