// Package scram keeps and checks passwords as PostgreSQL does, with SCRAM-SHA-256.
package scram

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/xdg-go/scram"
)

const (
	// SaltSize and iterations are PostgreSQL's.
	SaltSize   = 16
	iterations = 4096
	// maxIterations bounds the work of checking one password against a verifier that a client made.
	maxIterations = 1_000_000
)

// Verifier can check a password, and cannot give it back. The zero Verifier accepts none.
type Verifier struct {
	iterations                 int
	salt, storedKey, serverKey string
}

// New makes a verifier with a random salt.
func New(password string) Verifier {
	salt := make([]byte, SaltSize)
	_, _ = rand.Read(salt) // It never fails.
	return Salted(password, salt)
}

// Salted makes a verifier with the given salt.
func Salted(password string, salt []byte) Verifier { return derive(password, string(salt), iterations) }

// Decoy looks to a client like any verifier with this salt, and accepts no password.
func Decoy(salt []byte) Verifier {
	noKey := string(make([]byte, sha256.Size))
	return Verifier{iterations: iterations, salt: string(salt), storedKey: noKey, serverKey: noKey}
}

func derive(password, salt string, iterations int) Verifier {
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil {
		// As in PostgreSQL, a password that SASLprep refuses counts byte for byte.
		client, _ = scram.SHA256.NewClientUnprepped("", password, "") // It never fails.
	}
	keys, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: salt, Iters: iterations})
	if err != nil {
		return Verifier{}
	}
	return Verifier{iterations: iterations, salt: salt, storedKey: string(keys.StoredKey), serverKey: string(keys.ServerKey)}
}

// Accepts says whether this is the password. It takes about a millisecond.
func (v Verifier) Accepts(password string) bool {
	return v.storedKey != "" && hmac.Equal([]byte(derive(password, v.salt, v.iterations).storedKey), []byte(v.storedKey))
}

// String is the form that PostgreSQL keeps in pg_authid.rolpassword.
func (v Verifier) String() string {
	encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", v.iterations, encode(v.salt), encode(v.storedKey), encode(v.serverKey))
}

var form = regexp.MustCompile(`^SCRAM-SHA-256\$([0-9]+):([^$:]+)\$([^$:]+):([^$:]+)$`)

// ErrNotVerifier says that a text does not have a verifier's form. PostgreSQL takes such a text for a password.
var ErrNotVerifier = errors.New("not a SCRAM-SHA-256 verifier")

// Parse reads what String wrote, or what a client such as psql's \password made.
func Parse(text string) (Verifier, error) {
	parts := form.FindStringSubmatch(text)
	if parts == nil {
		return Verifier{}, ErrNotVerifier
	}
	var v Verifier
	for i, field := range []*string{&v.salt, &v.storedKey, &v.serverKey} {
		raw, err := base64.StdEncoding.DecodeString(parts[i+2])
		if err != nil {
			return Verifier{}, ErrNotVerifier
		}
		*field = string(raw)
	}
	if len(v.storedKey) != sha256.Size || len(v.serverKey) != sha256.Size {
		return Verifier{}, ErrNotVerifier
	}
	v.iterations, _ = strconv.Atoi(parts[1]) // Too many digits give the largest int.
	if v.iterations < 1 || v.iterations > maxIterations {
		return Verifier{}, fmt.Errorf("a SCRAM verifier must have between 1 and %d iterations", maxIterations)
	}
	return v, nil
}
