package node

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"tributary/gateway/command/status"
	"tributary/internal/secret"
)

// adminPassword is the password, from its file if it has one.
func (c Config) adminPassword() (string, error) {
	switch {
	case c.AdminPasswordFile == "":
		return c.AdminPassword, nil
	case c.AdminPassword != "":
		return "", errors.New("give --admin-password or --admin-password-file, not both")
	}
	text, err := os.ReadFile(c.AdminPasswordFile)
	if err != nil {
		return "", fmt.Errorf("cannot read --admin-password-file: %w", err)
	}
	password := strings.TrimRight(string(text), "\r\n")
	if password == "" || strings.Contains(password, "\n") {
		return "", fmt.Errorf("--admin-password-file %s must hold one line, the password", c.AdminPasswordFile)
	}
	return password, nil
}

func (n *Node) openSecret() (err error) {
	c := n.config
	n.security.Log = c.Log
	switch {
	case c.Secret != "":
		if n.security.Ring, err = secret.NewRing(c.Secret, c.secretLength()); err != nil {
			return fmt.Errorf("--secret: %w", err)
		}
	case c.SecretFile != "":
		file, err := secret.OpenFile(c.SecretFile, c.secretLength())
		if err != nil {
			return fmt.Errorf("--secret-file: %w", err)
		}
		n.security.Ring = file.Ring
		n.background(func(ctx context.Context) { file.Follow(ctx, c.Log) })
	}
	return nil
}

// shutOut reports whether the node is alone because one that it was told to join has another secret or version.
func (n *Node) shutOut() bool {
	mismatches := n.pool.Mismatches()
	return len(n.gossip.Members()) == 1 && slices.ContainsFunc(n.config.Join, func(address string) bool { return mismatches[address] != "" })
}

func (n *Node) encryptionState() (status.State, string) {
	state, detail := status.Off, "the node has no secret"
	if held := n.security.Ring.Fingerprints(); held != nil {
		state, detail = status.Running, fmt.Sprintf("uses %s; accepts %s", held[0], strings.Join(held, ", "))
	}
	detail += fmt.Sprintf("; callers refused: %d", n.peers.Strangers())
	mismatches := n.pool.Mismatches()
	for _, address := range slices.Sorted(maps.Keys(mismatches)) {
		detail += fmt.Sprintf("; cannot talk to %s: %s", address, mismatches[address])
	}
	return state, detail
}
