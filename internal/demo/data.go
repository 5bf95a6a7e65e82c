package demo

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
	// pace is the time between an asset's readings.
	pace = time.Minute
)

// site is one cluster, and the machines that report to it.
type site struct {
	name   string
	assets int
	// ambient is the mean temperature in °C, and noon the hour, in UTC, at which work and heat peak.
	ambient, noon float64
}

var sites = []site{{"houston", 8, 24, 18}, {"rotterdam", 5, 12, 11}, {"singapore", 3, 28, 4}}

type model struct {
	kind    string
	ratedKW float64
}

var models = []model{{"pump", 45}, {"compressor", 110}, {"fan", 18.5}}

var definitions = []string{
	"create table assets (asset text not null, kind text not null, rated_kw numeric(5,1), installed date)",
	"create table readings (ts timestamptz not null, asset text not null, temperature double precision, vibration double precision, power_kw double precision)",
	"create index on readings (asset, ts)",
	"partition " + database + " readings using ts by 1 day",
}

// load stores each site's assets and readings at that site.
func (d *demo) load(ctx context.Context, conn *pgconn.PgConn) error {
	fmt.Fprintln(d.Out)
	for _, sql := range definitions {
		fmt.Fprintf(d.Out, "%s%s;\n", prompt, sql)
		if err := conn.Exec(ctx, sql).Close(); err != nil {
			return err
		}
	}
	fmt.Fprintln(d.Out)
	for i, s := range sites {
		assets, readings := s.generate(rand.New(rand.NewPCG(uint64(i), 0)), d.Now)
		if err := conn.Exec(ctx, "set tributary.cluster = "+s.name).Close(); err != nil {
			return err
		}
		if _, err := conn.CopyFrom(ctx, assets, "copy assets from stdin csv"); err != nil {
			return err
		}
		tag, err := conn.CopyFrom(ctx, readings, "copy readings from stdin csv")
		if err != nil {
			return err
		}
		fmt.Fprintf(d.Out, "%s holds %d readings from %d assets.\n", s.name, tag.RowsAffected(), s.assets)
	}
	return nil
}

// line is the number of the production line on which a site's ith asset stands. Each has one of each model.
func line(i int) int { return 1 + i/len(models) }

func (s site) asset(i int) string {
	return fmt.Sprintf("%.3s-%s-%d", s.name, models[i%len(models)].kind, line(i))
}

// name gives each asset a place in the namespace, as company/site/line/machine, and shows how the first got its own.
func (d *demo) name(ctx context.Context, conn *pgconn.PgConn) error {
	var commands []string
	for _, s := range sites {
		for i := range s.assets {
			commands = append(commands, fmt.Sprintf(`create uns acme/%s/line%d/%s where dbms = %s and table = readings and filter = "asset = '%s'"`,
				s.name, line(i), models[i%len(models)].kind, database, s.asset(i)))
		}
	}
	for _, command := range commands {
		if err := conn.Exec(ctx, command).Close(); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintf(d.Out, "\n%s%s;\n\nThe other %d assets have their places in the namespace too.\n", prompt, commands[0], len(commands)-1)
	return err
}

// generate gives CSV for the week that ends now. Load and heat follow the site's day, a sensor misses a reading now
// and then, and the bearing of the site's first asset wears out over the last two days.
func (s site) generate(random *rand.Rand, now time.Time) (assets, readings *bytes.Buffer) {
	assets, readings = new(bytes.Buffer), new(bytes.Buffer)
	names, duties := make([]string, s.assets), make([]float64, s.assets)
	for i := range s.assets {
		m := models[i%len(models)]
		names[i], duties[i] = s.asset(i), 0.5+0.25*random.Float64()
		fmt.Fprintf(assets, "%s,%s,%v,%s\n", names[i], m.kind, m.ratedKW, now.AddDate(0, 0, -200-random.IntN(3000)).Format(time.DateOnly))
	}
	end := now.UTC().Truncate(time.Second)
	for age := week - pace; age >= 0; age -= pace {
		at := end.Add(-age)
		daylight := math.Cos(2 * math.Pi * (at.Sub(at.Truncate(day)).Hours() - s.noon) / 24)
		for i, name := range names {
			load, wear := duties[i]+0.15*daylight+0.02*random.NormFloat64(), 0.0
			if i == 0 {
				wear = max(0, 1-age.Hours()/48)
			}
			temperature := fmt.Sprintf("%.1f", s.ambient+4*daylight+40*load+15*wear+0.5*random.NormFloat64())
			if random.IntN(500) == 0 {
				temperature = ""
			}
			vibration := 1 + 1.5*load + 5*wear*wear + 0.1*random.NormFloat64()
			fmt.Fprintf(readings, "%s,%s,%s,%.2f,%.1f\n", at.Format(time.RFC3339), name, temperature, vibration, load*models[i%len(models)].ratedKW)
		}
	}
	return assets, readings
}
