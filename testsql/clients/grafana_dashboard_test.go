package clients

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/lib/pq"

	"tributary/internal/demo"
)

type dashboard struct {
	Templating struct {
		List []struct{ Name, Query string }
	}
	Panels []struct {
		Title      string
		Datasource struct{ UID string }
		Targets    []struct{ Format, RawSQL string }
	}
}

// startDemo serves the demo's data until the test ends, and gives the user and database that it names, and its URL.
func startDemo(t *testing.T, now time.Time) (user, database, url string) {
	reader, writer := io.Pipe()
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		defer writer.Close()
		ended <- demo.Run(ctx, demo.Config{Now: now, Out: writer, Log: slog.New(slog.DiscardHandler)})
	}()
	t.Cleanup(func() {
		stop()
		_ = reader.Close()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	for lines := bufio.NewScanner(reader); lines.Scan(); {
		var host, port string
		if _, err := fmt.Sscanf(lines.Text(), " psql -h %s -p %s -U %s %s", &host, &port, &user, &database); err == nil {
			return user, database, fmt.Sprintf("postgres://%s@%s:%s/%s?sslmode=disable", user, host, port, database)
		}
	}
	t.Fatal("the demo gave no address")
	return "", "", ""
}

func grafanaFile(t *testing.T, name string) []byte {
	data, err := os.ReadFile("../../grafana/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestTheDashboardChartsTheDemosData(t *testing.T) {
	var board dashboard
	if err := json.Unmarshal(grafanaFile(t, "dashboards/plant.json"), &board); err != nil || len(board.Panels) == 0 {
		t.Fatalf("%d panels: %v", len(board.Panels), err)
	}
	now := time.Now().Truncate(time.Millisecond)
	user, database, url := startDemo(t, now)
	provisioned := string(grafanaFile(t, "datasources/tributary.yaml"))
	provides := func(setting string) {
		if !strings.Contains(provisioned, " "+setting+"\n") {
			t.Errorf("the data source lacks %q", setting)
		}
	}
	provides("user: " + user)
	provides("database: " + database)

	for _, driver := range grafanaDrivers {
		source, variables := driver.open(t, url), []string{"$__interval", "30m"}
		ask := func(query string) frame {
			query = strings.NewReplacer(variables...).Replace(query)
			return source.must(t, timeRange{from: now.Add(-72 * time.Hour), to: now}.expand(t, query))
		}
		// Each variable has all its values chosen.
		for _, variable := range board.Templating.List {
			var values []string
			for _, row := range ask(variable.Query).rows {
				values = append(values, pq.QuoteLiteral(row[0]))
			}
			variables = append(variables, "${"+variable.Name+":sqlstring}", strings.Join(values, ","))
		}
		for _, panel := range board.Panels {
			provides("uid: " + panel.Datasource.UID)
			for _, target := range panel.Targets {
				f := ask(target.RawSQL)
				if len(f.rows) == 0 {
					continue
				}
				if last := f.rows[0][len(f.columns)-1]; last == "NULL" || last == "0" {
					t.Errorf("%s shows %s", panel.Title, last)
				}
				const halfHours = 144
				if target.Format == "time_series" && (!strings.HasPrefix(f.columns[0], "time ") || len(f.rows) < halfHours) {
					t.Errorf("%s is no series: %d rows of %q", panel.Title, len(f.rows), f.columns)
				}
			}
		}
	}
}
