package command

import (
	"strings"

	"github.com/agnivade/levenshtein"

	"tributary/dialect/pgerr"
)

// longestCompared bounds the work of comparing; no name or option is as long.
const longestCompared = 64

func distance(typed, name string) int {
	return levenshtein.ComputeDistance(typed[:min(len(typed), longestCompared)], name)
}

// isSlip reports whether that distance from a name looks like a slip of the hand.
func isSlip(distance int, name string) bool {
	return distance <= min(max(len(name)/3, 1)+1, len(name)/2)
}

// nearestName finds the name that typed is a misspelling of.
func nearestName(typed string, names []string) (nearest string, ok bool) {
	least := 0
	for _, name := range names {
		if d := distance(typed, name); isSlip(d, name) && (!ok || d < least) {
			nearest, least, ok = name, d, true
		}
	}
	return nearest, ok
}

// nearest finds the command whose name is most like the start of a text, and gives that start.
func (r *Registry) nearest(text string) (found *Command, typed string, slip bool) {
	var words []string
	for text = skipBlanks(unwrapped(text)); len(words) < 4; text = skipBlanks(text) {
		var word string
		if word, text = cutBare(text, `=([{"'`); word == "" || strings.EqualFold(word, "where") {
			break
		}
		words = append(words, strings.ToLower(word))
	}
	least := 0.0
	for _, c := range r.commands {
		if c.Claims != nil {
			continue
		}
		start := strings.Join(words[:min(len(words), strings.Count(c.Name, " ")+1)], " ")
		d := distance(start, c.Name)
		if share := float64(d) / float64(max(len(c.Name), len(start))); found == nil || share < least {
			found, typed, least, slip = c, start, share, isSlip(d, c.Name)
		}
	}
	return found, typed, slip
}

func (r *Registry) unknown(text string) *pgerr.Error {
	if err := notNeeded(text); err != nil {
		return err
	}
	c, typed, _ := r.nearest(text)
	if typed == "" {
		return syntaxError("expected a command").WithHint(`"help" lists the commands.`)
	}
	return syntaxError("unknown command %q", typed[:min(len(typed), longestCompared)]).
		WithHint(`Did you mean %q? "help" lists the commands.`, c.Name)
}

// sqlStarts are the words that both SQL and commands start with.
var sqlStarts = map[string]bool{"create": true, "drop": true, "set": true}

// Explain takes the syntax error that a text gave as SQL, and says more if a command seems to be meant.
func (r *Registry) Explain(text string, err error) error {
	e := *pgerr.From(err)
	if e.Code != pgerr.SyntaxError {
		return err
	}
	if strings.HasPrefix(skipBlanks(text), "<") && unwrapped(text) == text {
		return syntaxError("the < before the command is never closed")
	}
	if at := strings.LastIndexByte(text[:min(e.Position, len(text))], ';'); at >= 0 {
		if c := r.Find(text[at+1:]); c != nil {
			return e.WithHint("The command %q must be sent by itself.", c.Title())
		}
	}
	if first := firstWord(unwrapped(text)); first != "" && len(r.byFirstWord[first]) > 0 && !sqlStarts[first] || notNeeded(text) != nil {
		return r.unknown(text)
	}
	// Only an error within the first words can be due to a misspelt name.
	c, typed, slip := r.nearest(text)
	if slip && e.Hint == "" && e.Position <= len(text)-len(skipBlanks(text))+len(typed) {
		return e.WithHint("Did you mean the command %q?", c.Name)
	}
	return err
}
