package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/peterh/liner"

	"tributary/gateway/reply"
)

// converse reads from a terminal until the user leaves. An error is shown, and ends only its own line.
func (s *shell) converse(ctx context.Context, historyFile string) error {
	// A Ctrl-C that comes just after its statement must not end the shell.
	late := make(chan os.Signal, 1)
	signal.Notify(late, os.Interrupt)
	defer signal.Stop(late)

	editor := liner.NewLiner()
	defer editor.Close()
	editor.SetCtrlCAborts(true)
	editor.SetMultiLineMode(true)
	editor.SetTabCompletionStyle(liner.TabPrints)
	editor.SetWordCompleter(func(line string, at int) (string, []string, string) {
		characters := []rune(line)
		head, words := s.complete(ctx, string(characters[:at]), string(characters[at:]))
		return head, words, string(characters[at:])
	})
	s.readLine = editor.Prompt
	past := openHistory(historyFile, editor)
	fmt.Println(`Type help for the commands, and \? for the shell's own.`)
	var typed []string
	for {
		line, err := s.readLine(s.prompt())
		switch {
		case errors.Is(err, liner.ErrPromptAborted):
			past.add(typed)
			s.splitter, typed = splitter{}, nil
			continue
		case err == io.EOF:
			fmt.Println()
			return nil
		case err != nil:
			return err
		}
		statements := s.splitter.add(line, s.vocabulary)
		if typed = append(typed, line); s.splitter.open == none {
			past.add(typed)
			typed = nil
		}
		if err = s.runEach(ctx, statements); errors.Is(err, errQuit) {
			return nil
		}
		if complain(err); s.conn.IsClosed() {
			if err = s.connect(ctx, s.config); err == nil {
				fmt.Println("Connected again, in a new session.")
			}
			complain(err)
		}
	}
}

func complain(err error) {
	if err != nil && !errors.Is(err, ErrReported) {
		fmt.Fprintln(os.Stderr, "ERROR: ", err)
	}
}

// prompt is psql's: - inside a statement, * in a transaction and ! in one that has failed.
func (s *shell) prompt() string {
	mark := "="
	if s.splitter.open != none {
		mark = "-"
	}
	switch s.conn.TxStatus() {
	case 'T':
		mark += "*"
	case 'E':
		mark += "!"
	}
	return string(reply.Visible([]byte(s.config.Database))) + mark + "> "
}
