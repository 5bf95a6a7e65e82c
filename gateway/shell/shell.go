// Package shell is `tributary shell`: a client of the wire protocol that takes commands and SQL.
// It has no registry of its own. What it knows of commands it learns from the server's help.
package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/term"
)

// Config says where to connect and what to run.
type Config struct {
	// Address is HOST:PORT or a postgres:// URL. What is left empty comes from the PG* variables, or else is a node's default.
	Address, User, Database string
	// Commands, if there are any, are run in place of the standard input.
	Commands []string
	// History is the file that keeps what was typed at a terminal. Empty keeps nothing.
	History string
}

// ErrReported ends a shell that has printed the cause already.
var ErrReported = errors.New("a statement failed")

var errQuit = errors.New("the user has left")

type shell struct {
	config     *pgconn.Config
	conn       *pgconn.PgConn
	vocabulary vocabulary
	splitter   splitter
	out        *bufio.Writer
	// readLine gives the next line of input, or io.EOF. Only a terminal shows the prompt.
	readLine func(prompt string) (string, error)
}

// Run serves the process's standard streams until the input ends. Without a terminal it stops at the first error.
// It takes over the interrupt signal, which cancels the running statement.
func Run(ctx context.Context, c Config) error {
	config, err := c.connection()
	if err != nil {
		return err
	}
	s := &shell{out: bufio.NewWriter(os.Stdout)}
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { s.report((*pgconn.PgError)(n), "") }
	if err := s.connect(ctx, config); err != nil {
		return err
	}
	defer func() { _ = s.conn.Close(ctx) }()
	switch {
	case len(c.Commands) > 0:
		for i := 0; i < len(c.Commands) && err == nil; i++ {
			err = s.runAll(ctx, strings.NewReader(c.Commands[i]))
		}
	case isTerminal(os.Stdin) && isTerminal(os.Stdout):
		err = s.converse(ctx, c.History)
	default:
		err = s.runAll(ctx, os.Stdin)
	}
	if errors.Is(err, errQuit) {
		return nil
	}
	return err
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// runAll runs a script. Its last SQL statement needs no semicolon.
func (s *shell) runAll(ctx context.Context, script io.Reader) error {
	lines := bufio.NewReader(script)
	s.readLine = func(string) (string, error) {
		line, err := lines.ReadString('\n')
		if err == io.EOF && line != "" {
			err = nil
		}
		return strings.TrimSuffix(line, "\n"), err
	}
	for {
		line, err := s.readLine("")
		if err == io.EOF {
			break
		}
		if err == nil {
			err = s.runEach(ctx, s.splitter.add(line, s.vocabulary))
		}
		if err != nil {
			return err
		}
	}
	last, err := s.splitter.end()
	if err != nil {
		return err
	}
	return s.runEach(ctx, last)
}

func (s *shell) runEach(ctx context.Context, statements []statement) error {
	for _, st := range statements {
		run := s.execute
		if st.kind == local {
			run = s.obey
		}
		if err := run(ctx, st); err != nil {
			return err
		}
	}
	return nil
}

const localHelp = `A command ends with its line, or is wrapped in < and >. SQL ends with a semicolon.
  help          list the server's commands
  \c DATABASE   connect to another database
  \q, exit      leave
`

// obey does what is the shell's own business.
func (s *shell) obey(ctx context.Context, st statement) error {
	name, argument, _ := strings.Cut(st.text, " ")
	switch argument = strings.TrimSpace(argument); strings.ToLower(name) {
	case `\q`, "exit", "quit":
		return errQuit
	case `\?`:
		fmt.Fprint(s.out, localHelp)
	case `\c`, `\connect`:
		config := s.config.Copy()
		if argument != "" {
			config.Database = strings.Trim(argument, `"`)
		}
		if err := s.connect(ctx, config); err != nil {
			return err
		}
		fmt.Fprintf(s.out, "Connected to database %q as %q.\n", config.Database, config.User)
	default:
		return fmt.Errorf(`the shell has no %s: \? lists what it has`, name)
	}
	return s.out.Flush()
}
