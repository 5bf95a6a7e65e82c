package clients

import (
	"context"
	"database/sql"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	_ "github.com/jackc/pgx/v5/stdlib"

	"tributary/internal/certificate"
	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
	"tributary/testsql/jdbc"
)

// lockedNode has an admin password and the certificate that it made.
type lockedNode struct {
	*node.Node
	authority string
}

const password = "pâss:wörd"

func (n lockedNode) url(user, password, options string) string {
	return fmt.Sprintf("postgres://%s@%s/postgres?sslrootcert=%s&%s", url.UserPassword(user, password), n.PG, n.authority, options)
}

func run(t *testing.T, stdin, name string, args ...string) string {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stdin = strings.NewReader(stdin)
	if cmd.Err != nil {
		pgtest.Missing(t, name)
	}
	out, _ := cmd.CombinedOutput() // a refusal is told by its text
	return string(out)
}

func TestLoggingInOverTLS(t *testing.T) {
	data := t.TempDir()
	n := lockedNode{nodetest.Start(t, node.Config{Name: "locked", Data: data, AdminPassword: password}), filepath.Join(data, "tls", certificate.AuthorityFile)}
	admin, err := pgx.Connect(t.Context(), n.url("admin", password, "sslmode=verify-full"))
	if err != nil {
		t.Fatal(err)
	}
	defer admin.Close(t.Context())
	const whoAmI, verified, bound = "select 'in as ' || current_user", "sslmode=verify-full", "sslmode=verify-full&channel_binding=require"
	// both gives a user's URL with the right password and with a wrong one.
	both := func(user, options string) []string {
		return []string{n.url(user, password, options), n.url(user, "wrong", options)}
	}
	python := func(t *testing.T, user string) string {
		needPython(t, user)
		return run(t, "", debianPython, append([]string{"-B", "testdata/login/login.py", user}, both(user, bound)...)...)
	}
	inGo := func(driver, options string) func(*testing.T, string) string {
		return func(t *testing.T, user string) (said string) {
			for _, address := range both(user, options) {
				var who string
				db, err := sql.Open(driver, address)
				if err == nil {
					err = db.QueryRowContext(t.Context(), whoAmI).Scan(&who)
					_ = db.Close()
				}
				said += fmt.Sprintln(who, err)
			}
			return said
		}
	}
	for user, client := range map[string]func(t *testing.T, user string) string{
		"pgx": inGo("pgx", bound), "pgx_in_clear": inGo("pgx", "sslmode=disable"), "lib_pq": inGo("postgres", verified),
		"psycopg": python, "psycopg2": python,
		"psql": func(t *testing.T, user string) (said string) {
			for _, address := range both(user, bound) {
				said += run(t, "", "psql", "-XAtw", "-c", whoAmI, address)
			}
			return said
		},
		"jdbc": func(t *testing.T, user string) string {
			address := fmt.Sprintf("jdbc:postgresql://%s/postgres?user=%s&sslrootcert=%s&%s&password=", n.PG, user, n.authority, verified)
			return run(t, "", "java", "-XX:TieredStopAtLevel=1", "-cp", jdbc.Compile(t, "testdata/login"), "Login", address+url.QueryEscape(password), address+"wrong")
		},
		"odbc": func(t *testing.T, user string) (said string) {
			needODBC(t)
			host, port, _ := net.SplitHostPort(n.PG)
			for _, password := range []string{password, "wrong"} {
				said += run(t, whoAmI+"\n", "isql", "-b", "-v", "-k", fmt.Sprintf(
					"Driver={%s};Server=%s;Port=%s;Database=postgres;Uid=%s;Pwd=%s;CommLog=0;SSLmode=verify-full;pqopt={sslrootcert=%s}", odbcDriver, host, port, user, password, n.authority))
			}
			return said
		},
	} {
		t.Run(user, func(t *testing.T) {
			if _, err := admin.Exec(t.Context(), fmt.Sprintf("create user %s password '%s'", user, password)); err != nil {
				t.Fatal(err)
			}
			said := client(t, user)
			if strings.Count(said, "in as "+user) != 1 || !strings.Contains(said, `password authentication failed for user "`+user+`"`) {
				t.Error(said)
			}
		})
	}

	t.Run("a cancel", func(t *testing.T) {
		done := make(chan error)
		go func() {
			_, err := admin.Exec(t.Context(), "select count(*) from generate_series(1, 2000000) a, generate_series(1, 2000000) b where a + b < 0")
			done <- err
		}()
		for {
			select {
			case err := <-done:
				if !strings.Contains(fmt.Sprint(err), "57014") {
					t.Error(err)
				}
				return
			case <-time.After(20 * time.Millisecond):
				_ = admin.PgConn().CancelRequest(t.Context()) // one that comes too early does nothing
			}
		}
	})

	t.Run("the user's certificate", func(t *testing.T) {
		file := filepath.Join(data, "tls", certificate.NodeFile)
		folder := t.TempDir()
		other := lockedNode{nodetest.Start(t, node.Config{Name: "other", Data: folder, TLSCert: file, TLSKey: file}), n.authority}
		conn, err := pgx.Connect(t.Context(), other.url("anyone", "", verified))
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close(t.Context())
		if _, err := os.Stat(filepath.Join(folder, "tls")); err == nil {
			t.Error("the node made a certificate as well")
		}
	})
}
