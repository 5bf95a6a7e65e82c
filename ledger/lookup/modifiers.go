package lookup

import (
	"slices"
	"strconv"
	"strings"

	"tributary/dialect/pgerr"
)

// Format is the shape of what a Bring gives.
type Format string

// The formats. Each but Text is also the modifier that asks for it.
const (
	// Text is all that was brought, joined by the separator.
	Text Format = ""
	// Table has a row for each value, and a column for each path.
	Table Format = "table"
	// JSON is a list of objects, each like a row of Table.
	JSON Format = "json"
	// List is a JSON list of what was brought.
	List Format = "list"
	// Count is how many rows there are.
	Count Format = "count"
)

// modifiers are the words after the dots of bring.table.sort.
type modifiers struct {
	given                       bool
	format                      Format
	ipPort, unique, sort, nulls bool
	first, recent               bool
	// extreme is -1 for min and 1 for max.
	extreme int
	sortBy  []int
}

// rivals are modifiers of which only one can hold.
var rivals = [][]string{{"table", "json", "list", "count"}, {"first", "recent", "min", "max"}}

func (s *scanner) modifiers(m *modifiers) error {
	var seen []string
	for s.take(".") {
		word := strings.ToLower(s.until(wordEnds + ".[(\"'"))
		for _, group := range rivals {
			if at := slices.IndexFunc(seen, func(w string) bool { return slices.Contains(group, w) }); at >= 0 && slices.Contains(group, word) {
				return pgerr.New(pgerr.SyntaxError, "bring cannot be both .%s and .%s", seen[at], word)
			}
		}
		seen, m.given = append(seen, word), true
		switch word {
		case "table", "json", "list", "count":
			m.format = Format(word)
		case "ip_port":
			m.ipPort, m.unique = true, true // a node has a policy for each of its roles
		case "unique":
			m.unique = true
		case "null":
			m.nulls = true
		case "first":
			m.first = true
		case "recent":
			m.recent = true
		case "min":
			m.extreme = -1
		case "max":
			m.extreme = 1
		case "sort":
			m.sort = true
			if err := s.sortColumns(m); err != nil {
				return err
			}
		default:
			return pgerr.New(pgerr.SyntaxError, "bring has no modifier %.40q", word).
				WithDetail("Its modifiers are table, json, list, count, ip_port, unique, sort, first, recent, min, max and null.")
		}
	}
	return nil
}

// sortColumns reads the (1,0) of sort(1,0), if it is there.
func (s *scanner) sortColumns(m *modifiers) error {
	if !s.take("(") {
		return nil
	}
	for word := range strings.SplitSeq(s.until(")"), ",") {
		n, err := strconv.ParseUint(strings.TrimSpace(word), 10, 16)
		if err != nil {
			return pgerr.New(pgerr.SyntaxError, "bring.sort takes the numbers of columns, and not %.40q", word)
		}
		m.sortBy = append(m.sortBy, int(n))
	}
	if !s.take(")") {
		return s.expected(")")
	}
	return nil
}

// Format says what shape the result has.
func (b *Bring) Format() Format { return b.format }
