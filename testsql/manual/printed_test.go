package manual

import (
	"regexp"
	"strings"
	"testing"
)

var (
	elapsed = regexp.MustCompile(`[\d.]+ ms\b`)
	rule    = regexp.MustCompile(`--+`)
)

// plain leaves out what differs between runs: times, and the padding that follows from them.
func plain(output string) (lines []string) {
	for line := range strings.Lines(rule.ReplaceAllString(elapsed.ReplaceAllString(output, "N ms"), "--")) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " ")+"\n")
		}
	}
	return lines
}

// shows tells whether a page's text is a fair copy of an output.
func shows(text, output string) bool {
	var pattern strings.Builder
	for _, line := range plain(text) {
		if line == "…\n" {
			pattern.WriteString(`(.*\n)+`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".+"))
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(strings.Join(plain(output), ""))
}

func TestDriftIsNoticed(t *testing.T) {
	const output = " site | mean\n------+------\n oslo | 17.9\nin 3.2 ms\n\n"
	for text, want := range map[string]bool{
		"site | mean\n--+--\noslo | 17.9\nin 10 ms\n":        true,
		"site | …\n…\nin 1 ms\n":                             true,
		"site | mean\n--+--\noslo | 17.8\nin 3.2 ms\n":       false,
		"site | mean\n--+--\noslo | 1.79\nin 3.2 ms\n":       false,
		"site | mean\n--+--\nin 3.2 ms\n":                    false,
		"site | mean\n--+--\noslo | 17.9\n":                  false,
		"site | mean\n--+--\noslo | 17.9\nin 3.2 ms\nmore\n": false,
		"site | …\nin 3.2 ms\n":                              false,
		"":                                                   false,
	} {
		if shows(text, output) != want {
			t.Errorf("%q passes: %v", text, !want)
		}
	}
}
