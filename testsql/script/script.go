package script

import (
	"regexp"
	"strconv"
	"strings"
)

// Script is the records of one file.
type Script struct {
	Path    string
	Records []*Record
	// trailer is the comments after the last record.
	trailer []string
}

// Kind says what a record does.
type Kind string

const (
	Statement Kind = "statement"
	Query     Kind = "query"
	Error     Kind = "error"
	Spread    Kind = "spread"
	Include   Kind = "include"
)

// Trait is something that only some topologies have.
type Trait string

const (
	Tributary Trait = "tributary"
	// Clusters means a query node and the clusters a, b and c.
	Clusters Trait = "clusters"
	Pushdown Trait = "pushdown"
)

// Options are the words after a record's kind.
type Options struct {
	Ordered, Approximate, Contains     bool
	Position, Message, Detail, Context bool
	CopyIn, CopyOut, Simple            bool
	Connection                         string
	Only                               []Trait
}

// Record is one step of a script.
type Record struct {
	// Line is where its first line is, after any comments.
	Line int
	Kind Kind
	// Subject is the table of a Spread, or the file of an Include.
	Subject string
	Options
	SQL         string
	Input, Want []string
	// head is the comments, the blank lines and the first line, as they were written.
	head []string
}

const (
	inputMark = ">>>>"
	wantMark  = "----"
)

// String gives the text that the script was read from, but for what has been changed since.
func (s *Script) String() string {
	var lines []string
	for _, r := range s.Records {
		lines = append(lines, r.head...)
		if r.SQL != "" {
			lines = append(lines, r.SQL)
		}
		if len(r.Input) > 0 {
			lines = append(append(lines, inputMark), r.Input...)
		}
		if len(r.Want) > 0 {
			lines = append(append(lines, wantMark), r.Want...)
		}
	}
	return strings.Join(append(lines, s.trailer...), "\n") + "\n"
}

var repetition = regexp.MustCompile(`\$\{(\d{1,7}) x ([^}]*)\}`)

// Expand replaces ${db} and ${N x TEXT}.
func Expand(text, database string) string {
	return repetition.ReplaceAllStringFunc(strings.ReplaceAll(text, "${db}", database), func(match string) string {
		parts := repetition.FindStringSubmatch(match)
		count, _ := strconv.Atoi(parts[1])
		return strings.Repeat(strings.ReplaceAll(parts[2], `\n`, "\n"), count)
	})
}
