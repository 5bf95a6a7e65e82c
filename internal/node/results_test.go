package node

import (
	"log/slog"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/gateway/computed"
)

func TestAPreparedStatementFollowsAKeptResult(t *testing.T) {
	n, err := Start(t.Context(), Config{Name: "n", Data: t.TempDir(), Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = n.Stop() }()
	conn, err := pgconn.Connect(t.Context(), "postgres://admin@"+n.PG+"/system_query?sslmode=disable")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(t.Context()) }()
	keep := func(column types.Type, v types.Value) {
		if err := n.gateway.Results.Keep(computed.Asker{User: access.Admin}, "kept", []types.Field{{Name: "v", Type: column}}, rows.Of(rows.Row{v})); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(want string) {
		t.Helper()
		r := conn.ExecPrepared(t.Context(), "p", nil, nil, nil).Read()
		if r.Err != nil || len(r.Rows) != 1 || string(r.Rows[0][0]) != want {
			t.Errorf("got %q, %v; want %q", r.Rows, r.Err, want)
		}
	}
	keep(types.Int4, types.NewInt(7))
	if _, err := conn.Prepare(t.Context(), "p", "select concat(v, ' ', data_type) from kept, information_schema.columns where table_name = 'kept'", nil); err != nil {
		t.Fatal(err)
	}
	expect("7 integer")
	keep(types.Text, types.NewStr("seven"))
	expect("seven text")
}
