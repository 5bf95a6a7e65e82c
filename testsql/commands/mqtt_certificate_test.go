package commands

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"tributary/dialect/pgerr"
	"tributary/internal/certificate"
	"tributary/internal/mqtttest"
	"tributary/internal/node"
)

func TestABrokerThatAsksForACertificate(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	_, made := certificate.Own(folder, []string{"127.0.0.1"})
	authority, broker := filepath.Join(folder, certificate.AuthorityFile), filepath.Join(folder, certificate.NodeFile)
	// The client's certificate is its own authority.
	chain, key := filepath.Join(folder, "client.pem"), filepath.Join(folder, "client.key")
	private := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "client"}, NotBefore: time.Unix(0, 0), NotAfter: time.Now().Add(time.Hour)}
	signed, signing := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	encoded, encoding := x509.MarshalPKCS8PrivateKey(private)
	if err := errors.Join(made, signing, encoding,
		os.WriteFile(chain, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o600),
		os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}), 0o600)); err != nil {
		t.Fatal(err)
	}
	b := mqtttest.Start(t, "cafile "+chain, "certfile "+broker, "keyfile "+broker, "require_certificate true")
	s := startSite(t, node.Config{Name: "one"})
	with := func(options string) string {
		return subscribing(b, "ca_file = '"+authority+"' and "+options+"topic = (name = t and dbms = d and table = t)")
	}
	s.refuses(with(""), pgerr.ConnectionFailure, "cert_file")
	s.refuses(with("cert_file = '"+chain+"' and "), pgerr.ConnectionFailure, "client.pem")
	s.refuses(with("key_file = '"+key+"' and "), pgerr.SyntaxError, "key_file needs cert_file")
	s.refuses(with("tls = false and "), pgerr.SyntaxError, "tls = false")
	s.wants(with("cert_file = '"+chain+"' and key_file = '"+key+"' and "), "msg client 1 is running")
}
