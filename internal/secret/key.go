// Package secret turns a network's secrets into the keys with which its nodes know each other.
//
// Each secret gives a TLS identity, a cipher for packets and a key for proofs, the same on every node, so
// nothing has to be issued or renewed. A Ring uses its first secret and accepts all, which lets a network
// change its secret while it runs. No error or fingerprint holds any part of a secret.
package secret

import (
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"math/big"

	"golang.org/x/crypto/chacha20poly1305"
)

// The derivation is part of the protocol: nodes that differ in it cannot meet.
const (
	salt = "tributary network secret v1"
	// stretching slows the guessing of a secret that a person chose.
	stretching = 50_000
	keyBytes   = 32
)

// New makes a secret of 130 random bits or more.
func New() string { return rand.Text() }

// key is all that one secret gives.
type key struct {
	public      ed25519.PublicKey
	certificate tls.Certificate
	packets     cipher.AEAD
	proofs      []byte
}

func derive(secret string) (*key, error) {
	root, err := pbkdf2.Key(sha256.New, secret, []byte(salt), stretching, keyBytes)
	if err != nil {
		return nil, err
	}
	material, err := hkdf.Expand(sha256.New, root, "identity, packets, proofs", 3*keyBytes)
	if err != nil {
		return nil, err
	}
	private := ed25519.NewKeyFromSeed(material[:keyBytes])
	k := &key{public: private.Public().(ed25519.PublicKey), proofs: material[2*keyBytes:]}
	// Its nonces are long enough to be drawn at random by every node, for ever.
	if k.packets, err = chacha20poly1305.NewX(material[keyBytes : 2*keyBytes]); err != nil {
		return nil, err
	}
	// The certificate only carries the public key. It names nobody, and its dates are never read.
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, k.public, private)
	k.certificate = tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}
	return k, err
}

// fingerprint is taken from the public key, so a node can name a secret that it does not have.
func fingerprint(public ed25519.PublicKey) string {
	sum := sha256.Sum256(public)
	return hex.EncodeToString(sum[:4])
}
