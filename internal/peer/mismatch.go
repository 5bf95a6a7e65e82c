package peer

import (
	"errors"
	"maps"

	"tributary/internal/secret"
)

// noteOutcome keeps whether the last attempt to reach an address failed over the secret, and logs each new reason once.
func (p *Pool) noteOutcome(address string, outcome error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch why, ok := errors.AsType[secret.Mismatch](outcome); {
	case !ok:
		delete(p.mismatches, address)
	case p.mismatches[address] != why:
		p.mismatches[address] = why
		p.security.log().Error("cannot talk to a node, as the secrets differ", "address", address, "reason", why)
	}
}

// Mismatches lists the addresses at which the last call met a node that shares no secret with this one.
func (p *Pool) Mismatches() map[string]secret.Mismatch {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.mismatches)
}
