package demo

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const prompt = database + "=> "

var questions = []struct{ about, sql, explain string }{
	{
		"Each site aggregates its own week, and sends one row.",
		`select _cluster as site, count(*) as readings, round(avg(temperature)::numeric, 1) as mean, max(temperature) as peak
from readings group by 1 order by 1`,
		"explain",
	},
	{
		"A filter on time leaves most of the daily partitions unread.",
		`select date_trunc('hour', ts) as hour, round(avg(power_kw)::numeric, 1) as mean_kw
from readings where ts > now() - interval '3 hours' group by 1 order by 1`,
		"explain analyze",
	},
	{
		"Each site sends only its own top three.",
		`select ts, asset, vibration from readings order by vibration desc limit 3`,
		"explain",
	},
	{
		"Tables join across sites. Which machines shook in the last hour?",
		`select asset, kind, installed, max(vibration) as vibration
from readings join assets using (asset) where ts > now() - interval '1 hour'
group by 1, 2, 3 having max(vibration) > 4 order by 1`,
		"explain",
	},
	{
		"The namespace finds readings by their place. How warm was each site's first line in the last hour?",
		`select path, round(avg(value)::numeric, 1) as mean
from uns('acme/+/line1/+/temperature') where timestamp > now() - interval '1 hour' group by 1 order by 1`,
		"explain",
	},
}

// show prints each question with its answer and its plan.
func (d *demo) show(ctx context.Context, conn *pgconn.PgConn) error {
	for _, q := range questions {
		indented := strings.ReplaceAll(q.sql, "\n", "\n"+strings.Repeat(" ", len(prompt)))
		fmt.Fprintf(d.Out, "\n-- %s\n%s%s;\n\n", q.about, prompt, indented)
		began := time.Now()
		answer := conn.ExecParams(ctx, q.sql, nil, nil, nil, nil).Read()
		if answer.Err != nil {
			return answer.Err
		}
		elapsed := time.Since(began)
		if err := d.printTable(answer); err != nil {
			return err
		}
		fmt.Fprintf(d.Out, "  (%d rows in %d ms)\n\n%s%s …\n\n", len(answer.Rows), elapsed.Milliseconds(), prompt, q.explain)
		plan := conn.ExecParams(ctx, q.explain+" "+q.sql, nil, nil, nil, nil).Read()
		if plan.Err != nil {
			return plan.Err
		}
		for _, line := range plan.Rows {
			fmt.Fprintf(d.Out, "  %s\n", line[0])
		}
	}
	return nil
}

func (d *demo) printTable(result *pgconn.Result) error {
	table := tabwriter.NewWriter(d.Out, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, field := range result.FieldDescriptions {
		fmt.Fprintf(table, "%s\t", field.Name)
	}
	fmt.Fprintln(table)
	for _, row := range result.Rows {
		for _, cell := range row {
			fmt.Fprintf(table, "%s\t", cell)
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
}
