package shell

import (
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// sqlStarts are the words that PostgreSQL's statements start with.
var sqlStarts = strings.Fields(`abort alter analyse analyze begin call checkpoint close cluster comment commit copy create
	deallocate declare delete discard do drop end execute explain fetch grant import insert listen load lock merge move notify
	prepare reassign refresh reindex release reset revoke rollback savepoint security select set show start table truncate
	unlisten update vacuum values with`)

// sharedNames start both commands and SQL, so the rest of the line decides: see commandShape.
var sharedNames = []string{"set", "create table", "drop table"}

var (
	commandShape = regexp.MustCompile(`(?i)^((set\s+)?[\w$]+\s*=|(create|drop)\s+table\s+("[^"]*"|[^\s(]+)\s+where\b)`)
	firstWord    = regexp.MustCompile(`^[\pL\pN_]*`)
	// In a usage, what is to be typed as it stands is in lower case.
	usageWord = regexp.MustCompile(`\b[a-z][a-z_.:]*[a-z]\b`)
)

// entry is what the server says of one command.
type entry struct {
	name, options []string
}

type vocabulary []entry

// learn reads the reply to help.
func learn(help *pgconn.Result) (v vocabulary) {
	for _, row := range help.Rows {
		var e entry
		for i, field := range help.FieldDescriptions {
			switch field.Name {
			case "command":
				e.name = strings.Fields(string(row[i]))
			case "usage":
				e.options = usageWord.FindAllString(string(row[i]), -1)
			}
		}
		e.options = slices.DeleteFunc(e.options, func(word string) bool { return slices.Contains(e.name, word) })
		// An assignment has no name of its own, and is listed by its usage.
		if len(e.name) > 0 && usageWord.MatchString(e.name[0]) {
			v = append(v, e)
		}
	}
	return v
}

// find gives the command with the longest name that the words start with.
func (v vocabulary) find(words []string) (found entry) {
	for _, e := range v {
		if len(e.name) > len(found.name) && len(e.name) <= len(words) && slices.EqualFunc(e.name, words[:len(e.name)], strings.EqualFold) {
			found = e
		}
	}
	return found
}

// startsSQL reports whether a line opens a statement that runs to a semicolon. A line that is neither SQL nor a command
// counts as a command, so that the server says at once what is wrong with it.
func (v vocabulary) startsSQL(line string) bool {
	if line[0] == '(' || line[0] == ';' || strings.HasPrefix(line, "/*") {
		return true
	}
	if !slices.Contains(sqlStarts, strings.ToLower(firstWord.FindString(line))) || commandShape.MatchString(line) {
		return false
	}
	name := v.find(strings.Fields(line)).name
	return name == nil || slices.Contains(sharedNames, strings.Join(name, " "))
}
