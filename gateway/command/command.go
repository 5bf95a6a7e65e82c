// Package command is the language that is not SQL: one grammar and one registry for
// every front door. A command's reply is a result set whose columns are known before
// it runs, so that it can be prepared and described like a query.
package command

import (
	"context"
	"slices"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/ledger"
)

// Node is what commands act on.
type Node interface {
	View() *ledger.View
	// Publish returns once the live nodes have the changes.
	Publish(ctx context.Context, changes ...ledger.Change) error
}

// Command is an entry of the registry.
type Command struct {
	// Name is the words that the command starts with. No SQL statement starts with them.
	Name, Usage string
	Columns     []types.Field
	// Changes says that it has an effect, which no transaction can take back.
	Changes bool
	// read checks the words that follow the name.
	read func(words []word) (Action, error)
}

// Action runs a command and gives its reply.
type Action func(ctx context.Context, node Node) ([]rows.Row, error)

// Call is a command with its arguments.
type Call struct {
	*Command
	Run Action
}

var registry = []*Command{partition}

// Parse reads a command. It gives nil for a text that is none, and so may be SQL.
func Parse(text string) (*Call, error) {
	for _, c := range registry {
		rest, ok := cutName(text, c.Name)
		if !ok {
			continue
		}
		words, err := splitWords(rest)
		var run Action
		if err == nil {
			run, err = c.read(words)
		}
		if err != nil {
			return nil, pgerr.From(err).WithHint("Usage: %s", c.Usage)
		}
		return &Call{Command: c, Run: run}, nil
	}
	return nil, nil
}

func textColumns(names ...string) []types.Field {
	columns := make([]types.Field, len(names))
	for i, name := range names {
		columns[i] = types.Field{Name: name, Type: types.Text}
	}
	return columns
}

// Lines splits a script into its commands and statements: one to a line, or to several lines between < and >.
func Lines(script string) ([]Line, error) {
	var lines []Line
	all := strings.Split(script, "\n")
	for i := 0; i < len(all); i++ {
		line := Line{Number: i + 1, Text: strings.TrimSpace(all[i])}
		if strings.HasPrefix(line.Text, "<") {
			length := slices.IndexFunc(all[i:], func(s string) bool { return strings.HasSuffix(strings.TrimSpace(s), ">") })
			if length < 0 {
				return nil, syntaxError("the < on line %d is never closed", line.Number)
			}
			wrapped := strings.TrimSpace(strings.Join(all[i:i+length+1], "\n"))
			line.Text, i = wrapped[1:len(wrapped)-1], i+length
		}
		if skipBlanks(line.Text) != "" {
			lines = append(lines, line)
		}
	}
	return lines, nil
}

// Line is one command or statement of a script.
type Line struct {
	Number int
	Text   string
}

func syntaxError(format string, args ...any) error {
	return pgerr.New(pgerr.SyntaxError, format, args...)
}
