package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tributary/dialect/rows"
)

func (r *Registry) help() *Command {
	return &Command{
		Name: "help", Public: true, Usage: "help [PREFIX | COMMAND]",
		About:    "Lists the commands, or those that start with some words. Given the whole name of one, it shows its usage, what it does, examples and who may run it.",
		Examples: []string{"help", "help get", "help blockchain get"},
		Read: func(a *Args) Call {
			var words []string
			for !a.AtEnd() {
				words = append(words, a.Written("a word", "").Name())
			}
			prefix := strings.Join(words, " ")
			found := slices.DeleteFunc(slices.Clone(r.commands), func(c *Command) bool { return !strings.HasPrefix(c.Name, prefix) })
			exact := slices.IndexFunc(found, func(c *Command) bool { return c.Name == prefix })
			switch {
			case len(found) == 0:
				a.Fail(r.unknown(prefix))
			// A single word that starts other names too, such as "get", asks for the list.
			case prefix != "" && exact >= 0 && (len(words) > 1 || len(found) == 1):
				return Cell("help", PlainText, func(context.Context) (string, error) { return found[exact].explained(), nil })
			}
			return Table(TextColumns("command", "usage", "summary", "run_by"), func(context.Context) (list []rows.Row, _ error) {
				for _, c := range found {
					list = append(list, TextRow(c.Title(), c.Usage, c.summary(), c.rights()))
				}
				return list, nil
			})
		},
	}
}

func (c *Command) summary() string {
	if first, _, more := strings.Cut(c.About, ". "); more {
		return first + "."
	}
	return c.About
}

const helpWidth = 100

func (c *Command) explained() string {
	indented := func(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }
	page := c.Page
	if page == "" {
		page = "commands.md#" + strings.ToLower(c.Family)
	}
	return fmt.Sprintf("Usage:\n%s\n\n%s\n\nExamples:\n%s\n\nRun by: %s\nManual: docs/%s",
		indented(c.Usage), wrapped(c.About), indented(strings.Join(c.Examples, "\n")), c.rights(), page)
}

func wrapped(text string) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < helpWidth {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}

// Manual is the reference of the commands, in Markdown.
func (r *Registry) Manual() string {
	var out strings.Builder
	family := ""
	for _, c := range r.commands {
		if c.Family != family {
			family = c.Family
			fmt.Fprintf(&out, "\n## %s\n", family)
		}
		fmt.Fprintf(&out, "\n### %s\n\n```\n%s\n```\n\n%s", c.Title(), c.Usage, c.About)
		if c.Public {
			out.WriteString(" **Any user may run it.**")
		}
		if c.Page != "" {
			fmt.Fprintf(&out, " See [%s](%[1]s).", c.Page)
		}
		fmt.Fprintf(&out, "\n\n```\n%s\n```\n", strings.Join(c.Examples, "\n"))
	}
	return out.String()
}
