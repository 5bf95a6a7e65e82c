package clients

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"tributary/internal/pgtest"
)

func psqlCommand(t *testing.T, s side, args ...string) *exec.Cmd {
	if _, err := exec.LookPath("psql"); err != nil {
		pgtest.Missing(t, "psql (postgresql-client)")
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "psql", append([]string{"--no-psqlrc", "--dbname", s.url.String()}, args...)...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "PGTZ=UTC", "TERM=dumb", "INPUTRC=/dev/null", "PSQL_HISTORY=/dev/null")
	return cmd
}

// psqlScript echoes each line of a script before its answer. Output is unaligned, as widths depend on the user's name.
func psqlScript(t *testing.T, s side, name string) string {
	script, err := os.ReadFile(filepath.Join("testdata", "psql", name))
	if err != nil {
		t.Fatal(err)
	}
	cmd := psqlCommand(t, s, "--echo-all", "--no-align")
	cmd.Stdin = bytes.NewReader(script)
	return output(t, cmd)
}

// psqlTables makes the tables, and on a network spreads the rows of one over partitions.
func psqlTables(t *testing.T, s side) string {
	account := psqlScript(t, s, "schema.sql")
	if s.isOurs() {
		s.Connect(t, s.database).Must("partition " + s.database + " readings using ts by day")
	}
	return account + psqlScript(t, s, "copy.sql")
}

func TestPsql(t *testing.T) {
	// Sizes are those of another kind of storage, so only their form is compared.
	sizes := regexp.MustCompile(`\|\d+ (bytes|kB)\|`)
	compare(t, func(s side) string {
		account := psqlTables(t, s) + psqlScript(t, s, "describe.sql")
		if !s.isOurs() {
			// Tributary has one role, and calls the order of code points C.
			account = strings.NewReplacer("pg_database_owner", s.url.User.Username(), "|UTF8|C.UTF-8|", "|UTF8|C|").Replace(account)
		}
		return sizes.ReplaceAllString(account, "|SIZE|") + psqlCompletions(t, s)
	})
}

// psqlCompletions types the start of each line at a terminal and presses tab.
func psqlCompletions(t *testing.T, s side) (account string) {
	s.Connect(t, s.database).Must("create database other_" + s.database + "_database")
	cmd := psqlCommand(t, s, "--quiet", "--set", "PROMPT1=ready> ")
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = terminal.Close()
	}()
	readThrough := func(end string) string {
		var seen []byte
		for next := []byte{0}; !bytes.HasSuffix(seen, []byte(end)); seen = append(seen, next[0]) {
			if _, err := io.ReadFull(terminal, next); err != nil {
				t.Fatalf("psql printed %q and no %q: %v", seen, end, err)
			}
		}
		return string(seen)
	}
	readThrough("ready> ")
	for _, c := range []struct{ typed, completed string }{
		{"select * from rea", "readings"},
		{"select * from public.wa", "warm"},
		{"select * from information_schema.key_c", "key_column_usage"},
		{`select * from "Od`, `"Odd Name`},
		{"select * from readings where te", "temp"},
		{"update devices set pri", "price"},
		{"insert into devices (con", "config"},
		{"alter table devices drop constraint nam", "named"},
		{"alter table devices alter column price type timestampt", "timestamptz"},
		{"drop index readings_t", "readings_ts_device_idx"},
		{"drop view wa", "warm"},
		{"set statement_t", "statement_timeout"},
		{"set timezone to 'Europe/Lis", "Europe/Lisbon"},
		{`\d dev`, "devices"},
		{`\dn pub`, "public"},
		{`\df date_tr`, "date_trunc"},
		{`\c other_` + s.database + "_", "_database"},
	} {
		// The # marks the end of the completion, and control-U then clears the line.
		if _, err := terminal.WriteString(c.typed + "\t#\x15"); err != nil {
			t.Fatal(err)
		}
		line := strings.ReplaceAll(readThrough("#"), "\a", "")
		if !strings.Contains(line, c.completed) {
			t.Errorf("%q was completed to %q, without %q", c.typed, line, c.completed)
		}
		account += line + "\n"
	}
	return account
}

// A view's definition is not worded as PostgreSQL's is, so what it selects is compared.
func TestViewDefinitionsFollowTheirTables(t *testing.T) {
	compare(t, func(s side) string { return psqlScript(t, s, "views.sql") })
}
