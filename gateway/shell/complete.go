package shell

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

var (
	// lastWord is the word being typed, which may be empty or an open quoted name.
	lastWord  = regexp.MustCompile(`"[\pL\pN_][^"]*$|"?[\pL\pN_.:]*$`)
	token     = regexp.MustCompile(`"[^"]*"|\\?[\pL\pN_.]+|=`)
	plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)
)

var sqlWords = strings.Fields("and database distinct from group having index into join limit order select table using values view where")

// complete gives the ways to finish the word at the end of before, and what precedes that word.
func (s *shell) complete(ctx context.Context, before, after string) (head string, words []string) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	// A quote that closes a name starts no word.
	closed := 0
	if strings.Count(before, `"`)%2 == 0 {
		closed = strings.LastIndexByte(before, '"') + 1
	}
	typed := lastWord.FindString(before[closed:])
	head = strings.TrimSuffix(before, typed)
	candidates := s.candidates(ctx, strings.TrimLeft(s.splitter.pending.String()+head, "< \t\n"), after)
	matching := func() []string {
		return slices.DeleteFunc(slices.Clone(candidates), func(c string) bool { return !strings.HasPrefix(strings.ToLower(c), strings.ToLower(typed)) })
	}
	if dot := strings.LastIndexByte(typed, '.') + 1; dot > 0 && len(matching()) == 0 {
		head, typed = head+typed[:dot], typed[dot:]
	}
	if words = slices.Compact(slices.Sorted(slices.Values(matching()))); len(words) == 1 {
		words[0] += " "
	}
	return head, words
}

// candidates lists what may follow the start of a statement.
func (s *shell) candidates(ctx context.Context, start, after string) []string {
	words := token.FindAllString(start, -1)
	switch {
	case len(words) == 0:
		return append(s.vocabulary.following(nil), sqlStarts...)
	case words[0] == `\c` || words[0] == `\connect`:
		return s.databases(ctx)
	case strings.EqualFold(words[0], "help"):
		return s.vocabulary.following(words[1:])
	}
	next, found := s.vocabulary.following(words), s.vocabulary.find(words)
	mentioned := token.FindAllString(start+" "+after, -1)
	if s.vocabulary.startsSQL(start) {
		return slices.Concat(next, sqlWords, s.names(ctx, s.config.Database, words, mentioned))
	}
	if found.name == nil {
		return next
	}
	databases, database := s.databases(ctx), s.config.Database
	if i := slices.IndexFunc(mentioned, func(word string) bool { return slices.Contains(databases, word) }); i >= 0 {
		database = strings.Trim(mentioned[i], `"`)
	}
	switch key := keyOf(words); {
	case key == "dbms" || key == "sql":
		return databases
	case key == "table":
		return s.names(ctx, database, []string{"table"}, nil)
	case key == "where" && !slices.Contains(words, "from"):
		return found.options
	}
	// A command such as run client is followed by another.
	for i := len(found.name); i < len(words); i++ {
		next = slices.Concat(next, s.vocabulary.following(words[i:]), s.vocabulary.find(words[i:]).options)
	}
	if slices.Contains(found.name, "client") {
		next = append(next, s.vocabulary.following(nil)...)
	}
	return slices.Concat(next, found.options, databases, s.names(ctx, database, words, mentioned))
}

// keyOf is the last word, or the option whose value is due.
func keyOf(words []string) string {
	if len(words) > 1 && words[len(words)-1] == "=" {
		words = words[:len(words)-1]
	}
	return strings.ToLower(words[len(words)-1])
}

// following lists the words that come next in the names of commands that start with these.
func (v vocabulary) following(words []string) (next []string) {
	for _, e := range v {
		if len(e.name) > len(words) && slices.EqualFunc(e.name[:len(words)], words, strings.EqualFold) {
			next = append(next, e.name[len(words)])
		}
	}
	return next
}

func (s *shell) databases(ctx context.Context) (names []string) {
	for _, row := range s.lookUp(ctx, s.config.Database, "select datname from pg_database where datallowconn") {
		names = append(names, quoted(row[0]))
	}
	return names
}

// names lists a database's tables and, unless a table is due, the columns of those that are mentioned, or else of all.
func (s *shell) names(ctx context.Context, database string, words, mentioned []string) []string {
	var tables, columns, near []string
	for _, row := range s.lookUp(ctx, database, `select table_schema, table_name, column_name from information_schema.columns
		where table_schema not in ('pg_catalog', 'information_schema')`) {
		table, column := quoted(row[1]), quoted(row[2])
		if string(row[0]) == "public" {
			columns = append(columns, column)
		} else {
			table = quoted(row[0]) + "." + table
		}
		if tables = append(tables, table); slices.ContainsFunc(mentioned, func(word string) bool { return strings.EqualFold(word, table) }) {
			near = append(near, column)
		}
	}
	if slices.Contains([]string{"from", "join", "into", "update", "table", "truncate"}, keyOf(words)) {
		return tables
	}
	if near != nil {
		columns = near
	}
	return append(tables, columns...)
}

// lookUp asks on a connection of its own, which cannot disturb the user's transaction. A failure only offers nothing.
func (s *shell) lookUp(ctx context.Context, database, query string) [][][]byte {
	config := s.config.Copy()
	config.Database, config.OnNotice = database, nil
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil
	}
	defer conn.Close(ctx)
	result, _ := ask(ctx, conn, query)
	return result.Rows
}

func quoted(name []byte) string {
	if plainName.Match(name) {
		return string(name)
	}
	return `"` + strings.ReplaceAll(string(name), `"`, `""`) + `"`
}
