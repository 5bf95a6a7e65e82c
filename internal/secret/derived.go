package secret

import (
	"crypto/hmac"
	"crypto/sha256"
)

// Derived is a key for one purpose, the same on every node that uses the same secret. A nil ring has none.
func (r *Ring) Derived(purpose string) []byte {
	if r == nil {
		return nil
	}
	mac := hmac.New(sha256.New, r.keys()[0].proofs)
	mac.Write([]byte("derived for " + purpose))
	return mac.Sum(nil)
}
