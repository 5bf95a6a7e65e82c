package load

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/internal/waittest"
)

func TestMain(m *testing.M) { nodetest.Main(m) }

// lossy loses the replies to some PUTs, which it counts from 1.
type lossy struct {
	puts  int
	loses func(put int) bool
}

func (l *lossy) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(r)
	if r.Method == http.MethodPut {
		if l.puts++; err == nil && l.loses(l.puts) {
			return nil, errors.Join(errors.New("lost"), response.Body.Close())
		}
	}
	return response, err
}

func TestIntoANode(t *testing.T) {
	data := t.TempDir()
	n := nodetest.Start(t, node.Config{Name: "site", Data: data})
	conn, err := pgx.Connect(t.Context(), nodetest.URL(n, "postgres"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	ask := func(query string) (answer string) {
		if err := conn.QueryRow(t.Context(), query).Scan(&answer); err != nil {
			return err.Error()
		}
		return answer
	}
	holds := func(query, want string) {
		t.Helper()
		if got := ask(query); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
	load := func(table, file string, c Config, want string) {
		t.Helper()
		var said strings.Builder
		c.Path, c.Stdin, c.Node, c.Database, c.Table, c.Out, c.Log = "-", strings.NewReader(file), n.HTTP, "postgres", table, &said, &said
		fmt.Fprintln(&said, "error:", Run(t.Context(), c))
		if !strings.Contains(said.String(), want) {
			t.Errorf("got %s, want %s", &said, want)
		}
	}
	losing := func(put int) *http.Client {
		return &http.Client{Transport: &lossy{loses: func(n int) bool { return n == put }}}
	}

	long := "n\n" + strings.Repeat("1\n", batchRows) + "2.5\n"
	load("long", long, Config{HTTP: losing(1)}, "the load stopped at line 2")
	load("long", long, Config{}, "Stored 1 row in postgres.long, which had 20000")
	load("long", long, Config{}, "Nothing new")
	holds("SELECT count(*) || ' ' || sum(n) FROM long", "20001 20002.5")

	load("Short One", "Größe,n\nx,1\n", Config{HTTP: losing(1), Patience: time.Minute}, "error: <nil>")
	load("Short One", "Größe,n\nx,1\n", Config{Again: "twice"}, "Stored 1 row")
	load("Short One", "N;GRÖßE\n2,5;12\n", Config{}, "Stored 1 row")
	holds(`SELECT string_agg("größe" || '=' || n, ' ' ORDER BY n) FROM short_one`, "x=1 x=1 12=2.5")

	if _, err := conn.Exec(t.Context(), "CREATE TABLE typed (code varchar(3), price numeric(6,2), seen timestamptz, ok boolean)"); err != nil {
		t.Fatal(err)
	}
	load("typed", "Prices\nCode;Price;Seen;OK\n1.0;1.234,50;1706695200;1\n\nlong;2;1706695200;0\n", Config{}, "line 5 refused: ")
	holds("SELECT concat_ws(' ', code, price, seen, ok) FROM typed", "1.0 1234.50 2024-01-31 10:00:00+00 t")

	if err := os.WriteFile(filepath.Join(data, "watch", "postgres.watched.1.json"), []byte(`[{"n":1},{"n":2}]`), 0o600); err != nil {
		t.Fatal(err)
	}
	waittest.Until(t, time.Minute, "the watched file is loaded", func() bool { return ask("SELECT sum(n)::text FROM watched") == "3" })
}
