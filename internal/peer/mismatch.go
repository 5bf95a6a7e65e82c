package peer

import (
	"errors"
	"maps"

	"tributary/internal/secret"
)

// noteOutcome keeps whether the last attempt to reach an address failed over the secret or the version, and logs each new reason once.
func (p *Pool) noteOutcome(address string, outcome error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var why, differing string
	if mismatch, ok := errors.AsType[secret.Mismatch](outcome); ok {
		why, differing = string(mismatch), "secrets"
	} else if other, ok := errors.AsType[otherVersion](outcome); ok {
		why, differing = other.Error(), "versions"
	}
	switch {
	case why == "":
		delete(p.mismatches, address)
	case p.mismatches[address] != why:
		p.mismatches[address] = why
		p.security.log().Error("cannot talk to a node, as the "+differing+" differ", "address", address, "reason", why)
	}
}

// Mismatches lists the addresses at which the last call met a node that shares no secret or no version with this one, and says why.
func (p *Pool) Mismatches() map[string]string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.mismatches)
}
