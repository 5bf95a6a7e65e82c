package command

import (
	"regexp"
	"strings"
)

// Mask stands in place of a secret.
const Mask = "********"

var (
	// A value that is cut short, as that of a long statement may be, is masked to the end.
	secretOption = regexp.MustCompile(`(?i)((?:password|passwd|secret)\w*(?:\s*=|\s+to\s)\s*)("(?:[^"]|"")*"?|'(?:[^']|'')*'?|[^\s;]+)`)
	secretInURL  = regexp.MustCompile(`(://[^\s:/@]*:)([^\s]+)(@)`)
	onlyVariable = regexp.MustCompile(`^[!$][A-Za-z_]\w*\)*$`)
)

// Masked is a command or a statement with the passwords that it spells out hidden. A variable's name is left.
func Masked(text string) string {
	if !mayHoldSecret(text) {
		return text
	}
	text = secretOption.ReplaceAllStringFunc(text, func(found string) string {
		parts := secretOption.FindStringSubmatch(found)
		if onlyVariable.MatchString(parts[2]) {
			return found
		}
		return parts[1] + Mask
	})
	return secretInURL.ReplaceAllStringFunc(text, func(found string) string {
		parts := secretInURL.FindStringSubmatch(found)
		if onlyVariable.MatchString(parts[2]) {
			return found
		}
		return parts[1] + Mask + parts[3]
	})
}

// mayHoldSecret spares most statements the regular expressions.
func mayHoldSecret(text string) bool {
	return strings.Contains(text, "://") || IsSecretName(text)
}

// IsSecretName reports whether a variable of that name is taken to hold a secret.
func IsSecretName(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "passw") || strings.Contains(name, "secret")
}
