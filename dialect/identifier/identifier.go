// Package identifier quotes names and strings for SQL, and cuts names to length, as PostgreSQL 15 does.
package identifier

import (
	"strings"
)

// Quote is quote_ident: it puts a name in double quotes unless it reads as itself without them.
func Quote(name string) string {
	if isBare(name) {
		return name
	}
	return DoubleQuoted(name)
}

// DoubleQuoted is a name as any SQL reads it, whatever its keywords.
func DoubleQuoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// SingleQuoted is a string as standard SQL reads it, in which a backslash is no escape.
func SingleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func isBare(name string) bool {
	for i, c := range []byte(name) {
		if (c < 'a' || c > 'z') && c != '_' && (c < '0' || c > '9' || i == 0) {
			return false
		}
	}
	category, isKeyword := Keywords[name]
	return name != "" && (!isKeyword || category == Unreserved)
}

// QuoteLiteral is quote_literal. Text with a backslash takes PostgreSQL's E form, which SQLite does not read.
func QuoteLiteral(text string) string {
	quoted := SingleQuoted(text)
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}
