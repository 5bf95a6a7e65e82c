package commands

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// example is one step of a script in testdata/anylog:
//
//	NODE> COMMAND     what is sent, and to which node; a line that starts with "..." continues it
//	  line TEXT       a line of the reply is TEXT
//	  holds TEXT      TEXT occurs in the reply
//	  lacks TEXT      it does not
//	  awaits TEXT     the command is repeated until it does
//	  fails SQLSTATE  the command is refused; without this it must succeed
//
// Replies are compared with each run of blanks made one, so cells stand between " | ".
type example struct {
	place, node, text string
	sqlstate          string
	checks            []replyCheck
}

type replyCheck struct{ verb, text string }

const succeeded = "00000"

var examplePrompt = regexp.MustCompile(`^(\w+)> (.+)$`)

func readExamples(t *testing.T, path string, placeholders *strings.Replacer) (examples []*example) {
	t.Helper()
	script, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var last *example
	for i, line := range strings.Split(placeholders.Replace(string(script)), "\n") {
		place := fmt.Sprintf("%s:%d", path, i+1)
		verb, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch prompt := examplePrompt.FindStringSubmatch(line); {
		case verb == "" || verb == "#":
		case prompt != nil:
			last = &example{place: place, node: prompt[1], text: prompt[2], sqlstate: succeeded}
			examples = append(examples, last)
		case last == nil || text == "":
			t.Fatalf("%s: %q needs a command before it and a text after it", place, verb)
		case verb == "...":
			last.text += "\n" + text
		case verb == "fails":
			last.sqlstate = text
		case slices.Contains([]string{"line", "holds", "lacks", "awaits"}, verb):
			last.checks = append(last.checks, replyCheck{verb, text})
		default:
			t.Fatalf("%s: there is no check %q", place, verb)
		}
	}
	for _, e := range examples {
		if e.checks == nil && e.sqlstate == succeeded {
			t.Fatalf("%s: nothing is asked of the reply", e.place)
		}
	}
	return examples
}

// unmet lists the checks that a reply fails.
func (e *example) unmet(reply string) (unmet []replyCheck) {
	var lines []string
	for line := range strings.Lines(reply) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	for _, c := range e.checks {
		met := strings.Contains(strings.Join(lines, " "), c.text)
		switch c.verb {
		case "line":
			met = slices.Contains(lines, c.text)
		case "lacks":
			met = !met
		}
		if !met {
			unmet = append(unmet, c)
		}
	}
	return unmet
}
