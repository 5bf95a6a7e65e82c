package shell

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/peterh/liner"

	"tributary/gateway/command"
)

// history gives the editor what was typed, and a file the same with its passwords masked.
// Entries are appended at once, so shells that run side by side, or are killed, lose none.
type history struct {
	path   string
	editor *liner.State
}

func openHistory(path string, editor *liner.State) *history {
	h := &history{path: path, editor: editor}
	h.withFile(func(file *os.File) error {
		content, err := io.ReadAll(file)
		all := slices.Collect(strings.Lines(string(content)))
		recent := all[max(len(all)-liner.HistoryLimit, 0):]
		for _, entry := range recent {
			editor.AppendHistory(strings.TrimSuffix(entry, "\n"))
		}
		if err == nil && len(all) > 2*len(recent) {
			err = os.WriteFile(path, []byte(strings.Join(recent, "")), 0o600)
		}
		return err
	})
	return h
}

// add keeps the lines of one statement.
func (h *history) add(lines []string) {
	text := strings.TrimSpace(strings.Join(lines, "\n"))
	if text == "" {
		return
	}
	for entry := range strings.SplitSeq(joined(text), "\n") {
		h.editor.AppendHistory(entry)
	}
	h.withFile(func(file *os.File) error {
		_, err := fmt.Fprintln(file, joined(command.Masked(text)))
		return err
	})
}

// joined puts a statement on the one line that the editor can recall, unless a comment or a quote might change its meaning.
func joined(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines[:len(lines)-1] {
		if strings.ContainsAny(line, `#$\`) || strings.Contains(line, "--") || strings.Count(line, "'")%2 == 1 || strings.Count(line, `"`)%2 == 1 {
			return text
		}
		lines[i+1] = strings.TrimLeft(lines[i+1], " ")
	}
	return strings.Join(lines, " ")
}

// withFile says once that the file cannot be used, and then does without it.
func (h *history) withFile(use func(*os.File) error) {
	if h.path == "" {
		return
	}
	file, err := os.OpenFile(h.path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		defer file.Close()
		if err = makePrivate(file); err == nil {
			err = use(file)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "WARNING:  the history is not kept:", err)
		h.path = ""
	}
}

// makePrivate leaves a device such as /dev/null as it is.
func makePrivate(file *os.File) error {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Mode().Perm() == 0o600 {
		return err
	}
	return file.Chmod(0o600)
}
