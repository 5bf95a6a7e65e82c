package script

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// Read reads the script in a file.
func Read(path string) (*Script, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, string(text))
}

// Parse reads a script's text. Errors name path and a line.
func Parse(path, text string) (*Script, error) {
	s := &Script{Path: path}
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for at := 0; at < len(lines); {
		first := slices.IndexFunc(lines[at:], func(line string) bool { return line != "" && line[0] != '#' })
		if first < 0 {
			s.trailer = lines[at:]
			break
		}
		first += at
		body, _ := cut(lines[first+1:], "")
		r := &Record{Line: first + 1, head: lines[at : first+1]}
		if err := r.read(strings.Fields(lines[first]), body); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, r.Line, err)
		}
		s.Records, at = append(s.Records, r), first+1+len(body)
	}
	return s, nil
}

func cut(lines []string, mark string) (before, after []string) {
	if at := slices.Index(lines, mark); at >= 0 {
		return lines[:at], lines[at+1:]
	}
	return lines, nil
}

func (r *Record) read(words, body []string) error {
	if len(words) == 0 {
		return errors.New("a line between records has only spaces")
	}
	r.Kind, words = Kind(words[0]), words[1:]
	switch r.Kind {
	case Statement, Query, Error:
	case Spread, Include:
		if len(words) == 0 {
			return fmt.Errorf("%s needs a name", r.Kind)
		}
		r.Subject, words = words[0], words[1:]
	default:
		return fmt.Errorf("%q is not a kind of record", r.Kind)
	}
	for _, word := range words {
		if err := r.set(word); err != nil {
			return err
		}
	}
	body, r.Want = cut(body, wantMark)
	body, r.Input = cut(body, inputMark)
	r.SQL = strings.Join(body, "\n")
	switch {
	case r.Kind == Include && r.SQL != "":
		return errors.New("include takes no SQL")
	case r.Kind != Include && r.SQL == "":
		return errors.New("the record has no SQL")
	case r.Contains && (len(r.Only) == 0 || len(r.Want) == 0):
		return errors.New("contains needs only= and lines to look for: PostgreSQL's answers are checked whole")
	}
	return nil
}

func (o *Options) set(word string) error {
	flags := map[string]*bool{
		"ordered": &o.Ordered, "approx": &o.Approximate, "contains": &o.Contains,
		"position": &o.Position, "message": &o.Message, "detail": &o.Detail, "context": &o.Context,
		"copy-in": &o.CopyIn, "copy-out": &o.CopyOut, "simple": &o.Simple,
	}
	switch name, value, _ := strings.Cut(word, "="); {
	case flags[word] != nil:
		*flags[word] = true
	case name == "on" && value != "":
		o.Connection = value
	case name == "only":
		for trait := range strings.SplitSeq(value, ",") {
			if !slices.Contains([]Trait{Tributary, Clusters, Pushdown}, Trait(trait)) {
				return fmt.Errorf("%q is not a trait", trait)
			}
			o.Only = append(o.Only, Trait(trait))
		}
	default:
		return fmt.Errorf("%q is not an option", word)
	}
	return nil
}
