package chaos

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/pgerr"
	"tributary/testsql/chaos/history"
)

// patience is how long a client waits for a reply. It outlasts any one fault.
const patience = 15 * time.Second

// ask gives the rows of the last statement, and the count in its tag.
func ask(ctx context.Context, conn *pgconn.PgConn, sql string) (rows [][]string, count int, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err != nil {
		return nil, 0, err
	}
	last := results[len(results)-1]
	for _, values := range last.Rows {
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = string(value)
		}
		rows = append(rows, row)
	}
	return rows, int(last.CommandTag.RowsAffected()), nil
}

// askOnce runs a statement on a connection of its own.
func askOnce(ctx context.Context, url, sql string) ([][]string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	rows, _, err := ask(ctx, conn, sql)
	return rows, err
}

// askAlone queries an operator's own rows.
func askAlone(ctx context.Context, operator *node, query string) ([][]string, error) {
	return askOnce(ctx, operator.URL(database), "sql "+database+" "+query)
}

// put gives the count of stored rows. A refusal is a *pgconn.PgError, as it is for SQL.
func put(ctx context.Context, to *node, cluster, table, key, body string) (stored int, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, "http://"+to.HTTP, strings.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header = http.Header{"Dbms": {database}, "Table": {table}, "Cluster": {cluster}, "Idempotency-Key": {key}}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	var reply struct {
		Stored   int
		SQLState string
		Text     string `json:"err_text"`
		Refusals []struct{ SQLState, Reason string }
	}
	if err = json.NewDecoder(response.Body).Decode(&reply); err == nil && response.StatusCode != http.StatusOK {
		if len(reply.Refusals) > 0 {
			reply.SQLState, reply.Text = reply.Refusals[0].SQLState, reply.Refusals[0].Reason
		}
		err = &pgconn.PgError{Severity: "ERROR", Code: reply.SQLState, Message: reply.Text}
	}
	return reply.Stored, err
}

// noReply stands for the SQLSTATE of a request whose connection failed.
const noReply = "no reply"

func sqlState(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Severity == "ERROR" {
		return refusal.Code
	}
	return noReply
}

// outcome holds a node to its word: any error but 08007 promises that nothing was stored.
func outcome(err error) history.Outcome {
	switch state := sqlState(err); {
	case err == nil:
		return history.Acknowledged
	case state == noReply || state == string(pgerr.TransactionResolutionUnknown):
		return history.Unknown
	}
	return history.Refused
}

// summary is one statement that sums up each batch of every table, among the rows that meet a condition.
func summary(condition string) string {
	var parts []string
	for _, table := range []string{events, accounts, claims} {
		parts = append(parts, fmt.Sprintf("select _cluster, _node, '%s', batch, count(*), count(distinct item), min(version), max(version), "+
			"sum(amount), max(k) from %[1]s where %s group by _cluster, _node, batch", table, condition))
	}
	return strings.Join(parts, " union all ")
}

// groups reads the rows of a summary, by cluster.
func groups(rows [][]string) (map[string][]history.Group, error) {
	byCluster := map[string][]history.Group{}
	for _, row := range rows {
		g := history.Group{Node: row[1], Batch: history.Batch{Table: row[2]}}
		for i, field := range []*int{&g.ID, &g.Rows, &g.DistinctRows, &g.LeastVersion, &g.MostVersion, &g.Amount, &g.Key} {
			var err error
			if *field, err = strconv.Atoi(row[3+i]); err != nil {
				return nil, fmt.Errorf("the row %q: %w", row, err)
			}
		}
		byCluster[row[0]] = append(byCluster[row[0]], g)
	}
	return byCluster, nil
}
