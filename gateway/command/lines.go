package command

import (
	"slices"
	"strings"
)

// Line is one command or statement of a script.
type Line struct {
	Number int
	Text   string
}

// Lines splits a script into its commands and statements: one to a line, or to several lines between < and >.
func Lines(script string) ([]Line, error) {
	var lines []Line
	all := strings.Split(strings.TrimPrefix(script, "\ufeff"), "\n")
	for i := 0; i < len(all); i++ {
		line := Line{Number: i + 1, Text: strings.TrimSpace(all[i])}
		if strings.HasPrefix(line.Text, "<") {
			length := slices.IndexFunc(all[i:], closesWrap)
			if length < 0 {
				return nil, syntaxError("the < on line %d is never closed", line.Number)
			}
			line.Text, i = unwrapped(strings.Join(all[i:i+length+1], "\n")), i+length
		}
		if skipBlanks(line.Text) != "" {
			lines = append(lines, line)
		}
	}
	return lines, nil
}

func closesWrap(line string) bool {
	end := strings.LastIndexByte(line, '>')
	return end >= 0 && isEnd(line[end+1:])
}
