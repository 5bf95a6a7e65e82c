package uns

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

const emptyLevel = "(empty)"

var escaped = regexp.MustCompile(`^%[0-9A-F]{2}`)

// Level turns a name from another system into a level. Distinct names give distinct levels: what
// a level cannot hold is written as %XX, and so is a % that would read as such.
func Level(foreign string) string {
	switch foreign {
	case "":
		return emptyLevel
	case emptyLevel:
		return "%28" + emptyLevel[1:]
	}
	var level strings.Builder
	for rest := foreign; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		if reserved(r) || r == utf8.RuneError && size == 1 || r == '%' && escaped.MatchString(rest) {
			for _, b := range []byte(rest[:size]) {
				fmt.Fprintf(&level, "%%%02X", b)
			}
		} else {
			level.WriteString(rest[:size])
		}
		rest = rest[size:]
	}
	return level.String()
}

// The parts of a table's name, in bytes. All of it must fit in the name of its index, which keeps 49.
const (
	readableBytes = 36
	hashBytes     = 10
)

// TableName names the table that a source makes for the leaf at p: as many of the path's
// last words as fit, and then a hash of the whole path, which keeps the names apart.
func TableName(p Path) string {
	words := strings.FieldsFunc(strings.ToLower(string(p)), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	readable := strings.Join(words, "_")
	for len(readable) > readableBytes {
		_, rest, several := strings.Cut(readable, "_")
		if !several {
			rest = readable[:readableBytes]
		}
		readable = rest
	}
	// Names that begin with pg_ or par_ would pass for a catalog's or a partition's.
	if first, _, _ := strings.Cut(readable, "_"); first < "a" || first == "pg" || first == "par" {
		readable = strings.TrimSuffix("t_"+readable, "_")
	}
	sum := sha256.Sum256([]byte(p))
	return readable + "_" + strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:hashBytes])
}
