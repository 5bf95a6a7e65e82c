package parse

import (
	"regexp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// Expansion is a text in which the sql command's shorthands have been spelt out as SQL.
type Expansion struct {
	Text string

	written string
	tokens  []token
	edits   []edit
}

// edit replaces the bytes from start to end of the written text.
type edit struct {
	start, end int
	with       string
}

var (
	units = map[string]string{"s": "second", "t": "minute", "h": "hour", "d": "day", "w": "week", "m": "month", "y": "year"}
	// amount is a number and its unit. Written as one word, it is a token that the scanner refuses.
	amount      = regexp.MustCompile(`(?i)\b(\d+(?:\.\d+)?) ?([sthdwmy]|(?:second|minute|hour|day|week|month|year)s?)\b`)
	wholeAmount = regexp.MustCompile("^" + amount.String() + "$")
)

// Expand spells out `now() - 1 day` and `now() -3d` as intervals, `x::float(2)` as the float8(2) that the binder rounds, and
// `period(…, and CONDITION)` without its AND. A text that does not scan is left for Parse to refuse.
func Expand(written string) *Expansion {
	e := &Expansion{written: written}
	e.tokens = scan(written, amount.ReplaceAllStringFunc(written, func(found string) string {
		if strings.Contains(found, " ") {
			return found
		}
		// A name of the same length moves nothing, and ends no string or comment.
		return strings.Repeat("_", len(found))
	}))
	for i := range e.tokens {
		switch {
		case e.spells(i, "now", "(", ")"):
			e.intervals(i + 3)
		case e.spells(i, "current_timestamp"), e.spells(i, "localtimestamp"), e.spells(i, "current_date"):
			e.intervals(i + 1)
		case e.spells(i, "::", "float", "(") && e.spells(i+4, ")") && e.tokens[i+3].kind == pg.Token_ICONST:
			// The grammar would take the number after float for bits, and drop it.
			e.replace(i+1, i+1, "float8")
		case e.spells(i, ",", "and") && e.enclosingCall(i) == "period":
			e.replace(i+1, i+1, "")
		}
	}
	var text strings.Builder
	from := 0
	for _, change := range e.edits {
		text.WriteString(written[from:change.start] + change.with)
		from = change.end
	}
	e.Text = text.String() + written[from:]
	return e
}

// intervals spells out each `± AMOUNT` from a token on.
func (e *Expansion) intervals(i int) {
	for (e.spells(i, "+") || e.spells(i, "-")) && i+1 < len(e.tokens) {
		last, text := i+1, e.tokens[i+1].text
		if !wholeAmount.MatchString(text) && last+1 < len(e.tokens) {
			last++
			text += " " + e.tokens[last].text
		}
		parts := wholeAmount.FindStringSubmatch(text)
		if parts == nil {
			return
		}
		unit := strings.ToLower(parts[2])
		if name, short := units[unit]; short {
			unit = name
		}
		e.replace(i+1, last, "(interval '"+parts[1]+" "+unit+"')")
		i = last + 1
	}
}

func (e *Expansion) replace(first, last int, with string) {
	e.edits = append(e.edits, edit{e.tokens[first].start, e.tokens[last].end, with})
}

// Written turns an offset into Text into one into the written text.
func (e *Expansion) Written(offset int) int {
	for _, change := range e.edits {
		switch {
		case offset <= change.start:
			return offset
		case offset < change.start+len(change.with):
			return change.start
		}
		offset -= len(change.with) - (change.end - change.start)
	}
	return offset
}
