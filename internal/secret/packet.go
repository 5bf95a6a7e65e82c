package secret

import (
	"crypto/rand"

	"golang.org/x/crypto/chacha20poly1305"
)

const nonceBytes = chacha20poly1305.NonceSizeX

// Seal encrypts a packet under the secret in use, which adds 40 bytes.
func (r *Ring) Seal(packet []byte) []byte {
	nonce := make([]byte, nonceBytes, nonceBytes+len(packet)+chacha20poly1305.Overhead)
	_, _ = rand.Read(nonce) // It never fails.
	return r.keys()[0].packets.Seal(nonce, nonce, packet, nil)
}

// Open decrypts into new memory. It gives nil unless the packet was sealed under one of the secrets, and is unchanged.
func (r *Ring) Open(sealed []byte) []byte {
	if len(sealed) < nonceBytes {
		return nil
	}
	for _, k := range r.keys() {
		if packet, err := k.packets.Open(nil, sealed[:nonceBytes], sealed[nonceBytes:], nil); err == nil {
			return packet
		}
	}
	return nil
}
