package shown

import (
	"fmt"
	"slices"
	"strings"

	"tributary/dialect/identifier"
	"tributary/dialect/schema"
)

// Differences says, a line each, how a new definition departs from the published one.
// The names and the order of constraints and indexes make no difference.
func Differences(published, other *schema.Table) []string {
	var lines []string
	differ := func(what, was, now string) {
		lines = append(lines, fmt.Sprintf("%s: published %s, new %s", what, was, now))
	}
	for _, c := range published.Columns {
		if at := other.Named(c.Name); at < 0 {
			differ("column "+identifier.Quote(c.Name), column(c), "none")
		} else if meaning(c) != meaning(other.Columns[at]) {
			differ("column "+identifier.Quote(c.Name), column(c), column(other.Columns[at]))
		}
	}
	for _, c := range other.Columns {
		if published.Named(c.Name) < 0 {
			differ("column "+identifier.Quote(c.Name), "none", column(c))
		}
	}
	if was, now := shared(published, other), shared(other, published); was != now {
		differ("order of columns", was, now)
	}
	was, now := rules(published), rules(other)
	for _, rule := range was {
		if !slices.Contains(now, rule) {
			lines = append(lines, rule+": only in the published definition")
		}
	}
	for _, rule := range now {
		if !slices.Contains(was, rule) {
			lines = append(lines, rule+": only in the new definition")
		}
	}
	return lines
}

// meaning is a column's definition, with one name for the start of the transaction.
func meaning(c schema.Column) string {
	text := column(c)
	for _, same := range []string{" DEFAULT now()", " DEFAULT transaction_timestamp()"} {
		if rest, ok := strings.CutSuffix(text, same); ok {
			return rest + " DEFAULT CURRENT_TIMESTAMP"
		}
	}
	return text
}

// shared lists, in t's order, the columns that both tables have.
func shared(t, other *schema.Table) string {
	var names []string
	for _, c := range t.Columns {
		if other.Named(c.Name) >= 0 {
			names = append(names, identifier.Quote(c.Name))
		}
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// rules lists a table's keys, indexes and checks, without their names.
func rules(t *schema.Table) []string {
	var all []string
	for _, x := range t.Indexes {
		all = append(all, indexKind(x)+" "+indexColumns(t, x))
	}
	for _, c := range t.Checks {
		all = append(all, check(t, c))
	}
	return all
}
