package command

import (
	"regexp"
	"strings"
)

// Mask stands in place of a secret.
const Mask = "********"

var (
	// Each has what comes before the secret, the secret, and perhaps what follows.
	// A value that is cut short, as that of a long statement may be, is masked to the end.
	// A misspelt option is refused, but its statement is still logged.
	secretOption = regexp.MustCompile(`(?i)((?:(?:pas+w|secret)\w*\s*=|\bset\s+\$?\w*(?:password|passwd|secret)\w*\s+to\s)\s*)` +
		`("(?:[^"]|"")*"?|'(?:[^']|'')*'?|[^\s;]+)`)
	secretMember = regexp.MustCompile(`(?i)("\w*(?:password|passwd|secret)"\s*:\s*")((?:[^"\\]|\\.)+)`)
	secretInURL  = regexp.MustCompile(`(://[^\s:/@]*:)([^\s]+)(@)`)
	onlyVariable = regexp.MustCompile(`^[!$][A-Za-z_]\w*\)*$`)
)

// Masked is a command or a statement with the passwords that it spells out hidden. A variable's name is left.
func Masked(text string) string {
	if !mayHoldSecret(text) {
		return text
	}
	text = maskedAfterKeyword(text)
	for _, secret := range [...]*regexp.Regexp{secretOption, secretMember, secretInURL} {
		text = secret.ReplaceAllStringFunc(text, func(found string) string {
			parts := secret.FindStringSubmatch(found)
			if onlyVariable.MatchString(parts[2]) {
				return found
			}
			return parts[1] + Mask + strings.Join(parts[3:], "")
		})
	}
	return text
}

// mayHoldSecret spares most statements the regular expressions.
func mayHoldSecret(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "://") || IsSecretName(text) || strings.Contains(text, "pasw") || strings.Contains(text, "identified")
}

// IsSecretName reports whether a variable of that name is taken to hold a secret.
func IsSecretName(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "passw") || strings.Contains(name, "secret")
}
