//go:build linux

package limits

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"tributary/dialect/jsonb"
	"tributary/internal/ceiling"
	"tributary/internal/pgtest"
)

func padded(before, after string, size int) string {
	return before + strings.Repeat(" ", size-len(before)-len(after)) + after
}

func numbered(format, between string, count int) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, between)
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func spelled(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok || err == nil {
		return refusal(e)
	}
	return err.Error()
}

// attempt does something of a size, and gives the refusal or "".
type attempt func(t *testing.T, size int) string

func (n node) query(sql func(size int) string) attempt {
	return func(t *testing.T, size int) string { return refusal(n.connect(t).Simple(sql(size)).Err) }
}

func (n node) send(method string, body func(size int) string, headers ...string) attempt {
	return func(t *testing.T, size int) string {
		return failure(n.request(t, method, bytes.NewReader(zipped(body(size))), headers...))
	}
}

func failure(status int, text string) string {
	if status == http.StatusOK {
		return ""
	}
	return fmt.Sprint(status, " ", text)
}

// message sends one of a size, though only its header if the node need read no more.
func (n node) message(t *testing.T, size int) string {
	c := pgtest.Connect(t, n.URL("plant"))
	if size > ceiling.MessageBytes {
		length := size + 4
		if _, err := c.Conn().Write([]byte{'B', byte(length >> 24), byte(length >> 16), byte(length >> 8), byte(length)}); err != nil {
			t.Fatal(err)
		}
		_, err := c.ReceiveMessage(t.Context())
		return spelled(err)
	}
	empty, _ := (&pgproto3.Bind{Parameters: [][]byte{{}}}).Encode(nil)
	value := bytes.Repeat([]byte{'x'}, size-len(empty)+5)
	result := c.ExecParams(t.Context(), "select octet_length($1::text)", [][]byte{value}, nil, nil, nil).Read()
	if result.Err == nil && string(result.Rows[0][0]) != fmt.Sprint(len(value)) {
		t.Errorf("%d bytes arrived as %s", len(value), result.Rows[0][0])
	}
	return spelled(result.Err)
}

func (n node) dataBody(t *testing.T, size int) string {
	const piece = 1 << 20
	var parts []io.Reader
	for whole := zipped(padded(`{"a": 1}`, "\n", piece)); size >= piece; size -= piece {
		parts = append(parts, bytes.NewReader(whole))
	}
	parts = append(parts, bytes.NewReader(zipped(strings.Repeat("\n", size))))
	return failure(n.request(t, "PUT", io.MultiReader(parts...), "dbms", "plant", "table", "huge"))
}

func TestSizes(t *testing.T) {
	t.Parallel()
	n := start(t, "sizes", ceiling.DefaultMemory).withDatabase(t)
	c := n.connect(t)
	c.Must("create table notes (note text); create table days (day date, size int)")
	c.Must("partition plant days using day by day")
	c.Must("run msg client where broker = rest and topic = (name = doors and dbms = plant and table = doors)")
	put := func(table string, body func(int) string) attempt {
		return n.send("PUT", body, "dbms", "plant", "table", table)
	}
	for _, limit := range []struct {
		name string
		most int
		code string
		slow bool
		try  attempt
	}{
		{"bytes of a statement", ceiling.StatementBytes, "54000", false, n.query(func(size int) string { return padded("select", "1", size) })},
		{"tokens of a query", ceiling.StatementTokens, "54000", false, n.query(func(size int) string { return "select 1" + strings.Repeat(";", size-2) })},
		{"tokens of a list", ceiling.StatementTokens, "54000", true, n.query(func(size int) string {
			return "select 0 in (1" + strings.Repeat(",1", (size-6)/2) + ")" + strings.Repeat(";", size%2)
		})},
		{"tokens of rows", ceiling.StatementTokens, "54000", true, n.query(func(size int) string {
			return "insert into notes values ('')" + strings.Repeat(",('')", (size-7)/4) + strings.Repeat(";", (size-7)%4)
		})},
		{"depth of a statement", ceiling.StatementDepth, "54001", false, n.query(func(size int) string {
			return "select " + strings.Repeat("(", size-2) + "1" + strings.Repeat(")", size-2)
		})},
		{"depth of JSON", jsonb.MaxDepth, "54001", false, n.query(func(size int) string { return "select '" + nested(size) + "'::jsonb" })},
		{"columns of a table", 1600, "54011", false, n.query(func(size int) string {
			return fmt.Sprintf("create table wide%d (%s)", size, numbered("c%d int", ",", size))
		})},
		{"columns of a result", 1664, "54011", false, n.query(func(size int) string { return "select " + numbered("%d", ",", size) })},
		{"prepared statements", ceiling.PreparedStatements, "54000", true, n.query(func(size int) string { return numbered("prepare p%d as select", ";", size) })},
		{"cursors", ceiling.Cursors, "54000", false, n.query(func(size int) string { return numbered("declare c%d cursor for select", ";", size) })},
		{"new partitions", ceiling.NewPartitions, "54000", true, n.query(func(size int) string {
			return fmt.Sprintf("insert into days select date '2000-01-01' + %[1]d * (%[1]d %% 2) + i, %[1]d from generate_series(1, %[1]d) i", size)
		})},
		{"bytes of a message", ceiling.MessageBytes, "08P01", false, n.message},
		{"bytes of a COPY row", ceiling.CopyRowBytes, "54000", true, func(t *testing.T, size int) string {
			return refusal(n.connect(t).CopyIn("copy notes from stdin", padded("x", "x", size)+"\n").Err)
		}},
		{"bytes of a command's body", ceiling.CommandBodyBytes, "54000", false, func(t *testing.T, size int) string {
			return failure(n.request(t, "POST", strings.NewReader(padded(`{"command": "get status"`, "}", size))))
		}},
		{"bytes of a record", ceiling.RecordBytes, "54000", false, put("long", func(size int) string { return padded(`{"a": 1`, "}", size) })},
		{"depth in a record", jsonb.MaxDepth, "22P02", false, put("deep", func(size int) string { return `{"a": ` + nested(size) + "}" })},
		{"inferred columns", ceiling.InferredColumns, "54011", false, func(t *testing.T, size int) string {
			const systemColumns = 5
			return put(fmt.Sprint("keys", size), func(int) string { return "{" + numbered(`"k%d": 1`, ",", size-systemColumns) + "}" })(t, size)
		}},
		{"bytes for a topic", ceiling.TopicBodyBytes, "54000", false, n.send("POST", func(size int) string {
			return strings.Repeat(padded(`{"a": 1}`, "\n", size/4), 4) + strings.Repeat("\n", size%4)
		}, "command", "data", "topic", "doors")},
		{"bytes of a body", ceiling.DataBodyBytes, "54000", true, n.dataBody},
	} {
		t.Run(limit.name, func(t *testing.T) {
			if limit.slow {
				needsTime(t)
			}
			if got := limit.try(t, limit.most); got != "" {
				t.Errorf("%d is refused: %.300s", limit.most, got)
			}
			wantRefusal(t, limit.try(t, limit.most+1), limit.code, fmt.Sprint(limit.most))
		})
	}
	t.Run("bytes of headers", func(t *testing.T) {
		// The server allows a few kilobytes more.
		const margin = 8 << 10
		for size, want := range map[int]int{ceiling.HeaderBytes - margin: http.StatusOK, ceiling.HeaderBytes + margin: http.StatusRequestHeaderFieldsTooLarge} {
			if status, text := n.request(t, "GET", nil, "command", padded("get", "status", size)); status != want {
				t.Errorf("%d bytes get %d %.200s, and want %d", size, status, text, want)
			}
		}
	})
	wantValue(t, c, fmt.Sprint("select count(*) from days where size > ", ceiling.NewPartitions), 0)
}
