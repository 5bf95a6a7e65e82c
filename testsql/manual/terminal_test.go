package manual

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience bounds the wait for a block's output.
const patience = time.Minute

// done is printed after what was typed, to mark the end of its output.
const done = "-- done --"

// terminal is a running bash, with all that it starts. They are killed when the test ends.
type terminal struct {
	t        *testing.T
	keyboard io.Writer
	screen   *os.File
	lines    *bufio.Reader
}

func (r *reader) openTerminal(args ...string) *terminal {
	t := r.t
	t.Helper()
	screen, output, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	bash := exec.Command("bash", args...)
	bash.Dir, bash.Env, bash.Stdout, bash.Stderr = r.folder, r.environment, output, output
	bash.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	keyboard, err := bash.StdinPipe()
	if err == nil {
		err = bash.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	term := &terminal{t, keyboard, screen, bufio.NewReader(screen)}
	t.Cleanup(func() {
		_ = syscall.Kill(-bash.Process.Pid, syscall.SIGKILL)
		_ = bash.Wait() // It was killed.
		// The screen closes once the last of the group has gone, and has let go of the folder.
		_ = screen.SetReadDeadline(time.Now().Add(patience))
		_, _ = io.Copy(io.Discard, screen)
		_ = screen.Close()
	})
	return term
}

// enter types a text, and gives what is printed before the first line that starts with one of the ends.
func (term *terminal) enter(text string, ends ...string) string {
	term.t.Helper()
	if _, err := io.WriteString(term.keyboard, text); err != nil {
		term.t.Fatal(err)
	}
	if err := term.screen.SetReadDeadline(time.Now().Add(patience)); err != nil {
		term.t.Fatal(err)
	}
	var printed strings.Builder
	for {
		line, err := term.lines.ReadString('\n')
		if err != nil {
			term.t.Fatalf("%v, after\n%s\nprinted\n%s%s", err, text, &printed, line)
		}
		for _, end := range ends {
			if strings.HasPrefix(line, end) {
				return printed.String()
			}
		}
		printed.WriteString(line)
	}
}

// failed starts the line that a command which fails adds to its output.
const failed = "failed with status"

// shell gives bash a block, whose commands cannot read what is typed after them.
func (term *terminal) shell(block string, ends ...string) string {
	term.t.Helper()
	return term.enter("trap 'echo "+failed+" $?' ERR; {\n"+block+"} </dev/null; echo; echo '"+done+"'\n", append(ends, done)...)
}

func (term *terminal) sql(block string) string {
	term.t.Helper()
	return term.enter(block+`\echo '`+done+"'\n", done)
}
