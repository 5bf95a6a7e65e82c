package node

import (
	"errors"
	"fmt"
	"os"
	"strings"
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
