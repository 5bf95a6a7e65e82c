package postgres

import (
	"slices"
	"strconv"

	"tributary/dialect/identifier"
	dialect "tributary/dialect/postgres"
	"tributary/dialect/render"
	"tributary/dialect/types"
	"tributary/operator/store"
)

// ourSession exempts our own rows, which the planner has checked by the definition that their statement knew.
var ourSession = "current_setting('application_name') = " + identifier.QuoteLiteral(settings["application_name"])

// fitting is something that a table has for the sake of other programs, as the actions of ALTER TABLE that add and remove it.
type fitting struct{ add, remove string }

// fittings lists all that a part has. None is a trigger for each row, which would slow our COPY.
func fittings(g store.Guard, p store.Part) (all []fitting) {
	for i, c := range g.Columns {
		column := render.Quote(c.Name)
		if value := defaultOf(g, c); value != "" {
			all = append(all, fitting{"ALTER " + column + " SET DEFAULT " + value, "ALTER " + column + " DROP DEFAULT"})
		}
		if c.NotNull {
			all = append(all, check(i, c, "must not be null", column+" IS NOT NULL"))
		}
		if c.Type.Is(types.KindNumeric) {
			all = append(all, check(i, c, "must be a finite number", column+" > '-Infinity' AND "+column+" < 'Infinity'"))
		}
		if i == p.Bounded {
			all = append(all, check(i, c, "must be in the partition's range",
				column+" IS NOT NULL AND "+column+" >= "+dialect.Literal(c.Type, p.From)+" AND "+column+" < "+dialect.Literal(c.Type, p.To)))
		}
	}
	return all
}

// check has its demand for a name, as that is all that PostgreSQL's error shows. NOT VALID spares the rows that are there.
func check(position int, c store.GuardedColumn, demand, condition string) fitting {
	name := c.Name + " " + demand
	if len(name) > identifier.MaxBytes {
		name = "column " + strconv.Itoa(position+1) + " " + demand
	}
	name = render.Quote(name)
	return fitting{"ADD CONSTRAINT " + name + " CHECK (" + condition + " OR " + ourSession + ") NOT VALID", "DROP CONSTRAINT IF EXISTS " + name}
}

func defaultOf(g store.Guard, c store.GuardedColumn) string {
	switch {
	case c.Fill == store.FillConstant:
		return dialect.Literal(c.Type, c.Constant)
	case c.Fill == store.FillSerial:
		return "nextval(" + identifier.QuoteLiteral(serialSequence(g.ID)) + ")"
	case c.Fill == store.FillClock && c.Type.Is(types.KindTimestamptz):
		return "now()"
	case c.Fill == store.FillClock:
		return "(now() AT TIME ZONE 'UTC')"
	}
	return ""
}

func serialSequence(id int64) string {
	return qualified(store.OwnPrefix + "serial_" + strconv.FormatInt(id, 10))
}

func (w *writer) Guard(g store.Guard, parts []store.Part) error {
	if slices.ContainsFunc(g.Columns, func(c store.GuardedColumn) bool { return c.Fill == store.FillSerial }) {
		if err := w.exec("CREATE SEQUENCE IF NOT EXISTS " + serialSequence(g.ID) + " INCREMENT -1"); err != nil {
			return err
		}
	}
	return w.refit(g, parts, func(f fitting) string { return f.add })
}

func (w *writer) Unguard(g store.Guard, parts []store.Part) error {
	return w.refit(g, parts, func(f fitting) string { return f.remove })
}

func (w *writer) DropGuard(id int64) error {
	return w.exec("DROP SEQUENCE IF EXISTS " + serialSequence(id) + " CASCADE")
}

func (w *writer) refit(g store.Guard, parts []store.Part, action func(fitting) string) error {
	for _, p := range parts {
		if actions := store.List(fittings(g, p), action); actions != "" {
			if err := w.Alter(p.Name, actions); err != nil {
				return err
			}
		}
	}
	return nil
}
