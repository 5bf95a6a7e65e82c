package secret

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"unicode/utf8"
)

const (
	// SafeLength is the fewest characters of a secret that guards a port beyond loopback.
	SafeLength = 16
	// maxSecrets bounds the work that a stranger's packet causes.
	maxSecrets = 8
)

// Ring is the secrets that a node holds. It is safe for concurrent use.
type Ring struct {
	minLength int
	held      atomic.Pointer[held]
}

// held is a ring's keys between two changes.
type held struct {
	keys     []*key
	replaced chan struct{}
}

// NewRing takes a text as Set does. No secret of the ring may ever have fewer than minLength characters.
func NewRing(text string, minLength int) (*Ring, error) {
	r := &Ring{minLength: minLength}
	if err := r.Set(text); err != nil {
		return nil, err
	}
	return r, nil
}

// Set replaces the secrets by those of a text, one to a line. After an error the ring is as it was.
func (r *Ring) Set(text string) error {
	next := &held{replaced: make(chan struct{})}
	// Some editors begin a file with a byte order mark.
	for i, line := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		switch line = strings.TrimSpace(line); {
		case line == "":
			continue
		case utf8.RuneCountInString(line) < r.minLength:
			return fmt.Errorf("the secret on line %d has fewer than %d characters: make one with `tributary secret`", i+1, r.minLength)
		case len(next.keys) == maxSecrets:
			return fmt.Errorf("it holds more than %d secrets", maxSecrets)
		}
		k, err := derive(line)
		if err != nil {
			return err
		}
		next.keys = append(next.keys, k)
	}
	if len(next.keys) == 0 {
		return errors.New("it holds no secret: make one with `tributary secret`")
	}
	if previous := r.held.Swap(next); previous != nil {
		close(previous.replaced)
	}
	return nil
}

func (r *Ring) keys() []*key { return r.held.Load().keys }

// Changed is closed at the next change.
func (r *Ring) Changed() <-chan struct{} { return r.held.Load().replaced }

// Fingerprints names the secrets, beginning with the one in use. A nil ring has none.
func (r *Ring) Fingerprints() (all []string) {
	if r == nil {
		return nil
	}
	for _, k := range r.keys() {
		all = append(all, fingerprint(k.public))
	}
	return all
}
