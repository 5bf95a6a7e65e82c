package clients

import (
	"database/sql"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/lib/pq"
)

// timeRange is what a dashboard's time picker and the data source's TimescaleDB switch say.
type timeRange struct {
	from, to  time.Time
	timescale bool
}

var macroCall = regexp.MustCompile(`\$__(\w+)\(([^)]*)\)`)

// expand writes out macros as Grafana's PostgreSQL data source does.
func (r timeRange) expand(t *testing.T, query string) string {
	from, to := r.from.UTC().Format("'"+time.RFC3339Nano+"'"), r.to.UTC().Format("'"+time.RFC3339Nano+"'")
	return macroCall.ReplaceAllStringFunc(query, func(call string) string {
		parts := macroCall.FindStringSubmatch(call)
		name, aliased := strings.CutSuffix(parts[1], "Alias")
		column, width, _ := strings.Cut(parts[2], ",")
		var seconds float64
		if strings.HasSuffix(name, "Group") {
			d, err := time.ParseDuration(strings.Trim(width, " '"))
			if err != nil {
				t.Fatalf("%s: %v", call, err)
			}
			seconds = d.Seconds()
		}
		expansions := map[string]string{
			"time":                column + ` AS "time"`,
			"timeEpoch":           "extract(epoch from " + column + `) as "time"`,
			"timeFilter":          column + " BETWEEN " + from + " AND " + to,
			"timeFrom":            from,
			"timeTo":              to,
			"timeGroup":           fmt.Sprintf("floor(extract(epoch from %s)/%v)*%[2]v", column, seconds),
			"unixEpochFilter":     fmt.Sprintf("%s >= %d AND %[1]s <= %[3]d", column, r.from.Unix(), r.to.Unix()),
			"unixEpochFrom":       fmt.Sprint(r.from.Unix()),
			"unixEpochTo":         fmt.Sprint(r.to.Unix()),
			"unixEpochNanoFilter": fmt.Sprintf("%s >= %d AND %[1]s <= %[3]d", column, r.from.UnixNano(), r.to.UnixNano()),
			"unixEpochNanoFrom":   fmt.Sprint(r.from.UnixNano()),
			"unixEpochNanoTo":     fmt.Sprint(r.to.UnixNano()),
			"unixEpochGroup":      fmt.Sprintf("floor((%s)/%v)*%[2]v", column, seconds),
		}
		if r.timescale {
			expansions["timeGroup"] = fmt.Sprintf("time_bucket('%.3fs',%s)", seconds, column)
		}
		text, known := expansions[name]
		if !known {
			t.Fatalf("no macro %s", call)
		}
		if aliased {
			text += ` AS "time"`
		}
		return text
	})
}

// frame is an answer: each column's name and type, and the rows.
type frame struct {
	columns []string
	rows    [][]string
}

// dataSource asks over the simple protocol, as Grafana does.
type dataSource func(query string) (frame, error)

// grafanaDrivers are those of newer and of older versions.
var grafanaDrivers = []struct {
	name string
	open func(t *testing.T, url string) dataSource
}{{"pgx", pgxDataSource}, {"lib/pq", pqDataSource}}

func (ask dataSource) must(t *testing.T, query string) frame {
	t.Helper()
	f, err := ask(query)
	if err != nil {
		t.Errorf("%s: %v", query, err)
	} else if len(f.rows) == 0 {
		t.Errorf("%s: no rows", query)
	}
	return f
}

func pgxDataSource(t *testing.T, url string) dataSource {
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
	return func(query string) (f frame, err error) {
		rows, err := conn.Query(t.Context(), query, pgx.QueryExecModeSimpleProtocol)
		if err != nil {
			return f, err
		}
		for _, field := range rows.FieldDescriptions() {
			f.columns = append(f.columns, fmt.Sprintf("%s %d", field.Name, field.DataTypeOID))
		}
		f.rows, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (cells []string, _ error) {
			for _, cell := range row.RawValues() {
				if cell == nil {
					cell = []byte("NULL")
				}
				cells = append(cells, string(cell))
			}
			return cells, nil
		})
		return f, err
	}
}

func pqDataSource(t *testing.T, url string) dataSource {
	connector, err := pq.NewConnector(url)
	if err != nil {
		t.Fatal(err)
	}
	db := sql.OpenDB(connector)
	t.Cleanup(func() { _ = db.Close() })
	return func(query string) (f frame, err error) {
		rows, err := db.QueryContext(t.Context(), query)
		if err != nil {
			return f, err
		}
		defer rows.Close()
		columns, err := rows.ColumnTypes()
		if err != nil {
			return f, err
		}
		var targets []any
		for _, c := range columns {
			f.columns, targets = append(f.columns, c.Name()+" "+c.DatabaseTypeName()), append(targets, new(sql.NullString))
		}
		for rows.Next() {
			if err := rows.Scan(targets...); err != nil {
				return f, err
			}
			cells := make([]string, len(targets))
			for i, target := range targets {
				if cells[i] = "NULL"; target.(*sql.NullString).Valid {
					cells[i] = target.(*sql.NullString).String
				}
			}
			f.rows = append(f.rows, cells)
		}
		return f, rows.Err()
	}
}
