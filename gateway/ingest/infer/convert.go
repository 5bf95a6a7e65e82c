package infer

import (
	"errors"
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/gateway/ingest/record"
)

// maxKey bounds a key that makes a column, since the table's definition keeps it.
const maxKey = 1024

// Converter makes records into rows of one revision of a table. It serves one goroutine.
type Converter struct {
	table    *schema.Table
	env      *function.Env
	declared map[string]types.Type
	shapes   shapes
	columns  []column
	// gaps lists the members of the last record that the table has no room for.
	gaps []gap
	// checks are compiled when they are first needed.
	checks []eval.Func
}

type column struct {
	read reader
	// absent gives the value where no key feeds the column. If it is nil, null does.
	absent eval.Func
	null   types.Value
}

// gap is a member that needs a new column, if column is -1, or else a wider one.
type gap struct {
	record.Member
	column int
}

// NewConverter converts for t. declared gives, by key, types that are not to be inferred. A record that
// has no time gets arrived, and env.Now is the time of storing.
func NewConverter(t *schema.Table, declared []types.Field, arrived int64, env *function.Env) *Converter {
	c := &Converter{table: t, env: env, declared: map[string]types.Type{}, shapes: shapes{table: t}, columns: make([]column, len(t.Columns))}
	for _, f := range declared {
		c.declared[f.Name] = f.Type
	}
	for i, def := range t.Columns {
		col := &c.columns[i]
		col.read = readerOf(def.Type, env.Types())
		switch {
		case def.Serial == schema.IdentityAlways:
			col.read = func(record.Kind, string) (types.Value, error) {
				return types.Null, pgerr.New(pgerr.GeneratedAlways, "an identity that is GENERATED ALWAYS takes no value")
			}
		case def.Default != nil:
			col.absent = defaultOf(def, env)
		case def.Name == insertTimestamp && isMoment(def.Type):
			col.null, _ = types.Caster(types.Timestamptz, def.Type, false)(types.NewInt(env.Now), env.Types())
		case def.Name == timestamp && isMoment(def.Type):
			col.null, _ = types.Caster(types.Timestamptz, def.Type, false)(types.NewInt(arrived), env.Types())
		}
	}
	return c
}

func defaultOf(c schema.Column, env *function.Env) eval.Func {
	var err error = pgerr.Unsupported("a default that reads the session, outside SQL,")
	if builtin.Portable(c.Default) {
		var compute eval.Func
		if compute, err = eval.Compile(c.Default, nil, env); err == nil {
			return compute
		}
	}
	return func(rows.Row) (types.Value, error) { return types.Null, err }
}

// Convert fills a row, which begins with the table's columns, or says why it cannot. outgrown says that
// the record has no other fault than that the table lacks a column for it, or has one too narrow.
func (c *Converter) Convert(r *record.Record, row rows.Row) (refusal *pgerr.Error, outgrown bool) {
	if refusal := c.fill(r, row); refusal != nil {
		return refusal, false
	}
	at := slices.IndexFunc(c.gaps, func(g gap) bool {
		_, declared := c.declared[g.Key]
		return declared || g.Kind != record.Null
	})
	if at < 0 {
		return nil, false
	}
	if refusal := c.violation(row); refusal != nil {
		return refusal, false
	}
	refusal = pgerr.New(pgerr.TooManyColumns, "table %q has no room for key %q", c.table.Name, identifier.Clip(c.gaps[at].Key, identifier.MaxBytes)).
		WithDetail("Arriving data makes a table at most %d columns wide.", maxColumns)
	for _, g := range c.gaps {
		if g.column >= 0 {
			refusal = c.blame(g.column, inexact(c.table.Columns[g.column].Type, g.Text)).
				WithDetail("A column widens only if arriving data chose its type, no view or CHECK reads it, and a double precision holds all its integers.")
		} else if _, err := c.classify(g.Member); err != nil {
			return pgerr.From(err), false
		}
	}
	return refusal, true
}

// fill converts what the table has room for, and lists the rest in gaps.
func (c *Converter) fill(r *record.Record, row rows.Row) *pgerr.Error {
	if c.gaps = c.gaps[:0]; r.Err != nil {
		return r.Err
	}
	shape := c.shapes.of(r.Members)
	for i := range shape.fields {
		f, m := &shape.fields[i], &r.Members[i]
		switch {
		case f.repeats >= 0:
			if *m != r.Members[f.repeats] {
				return pgerr.New(pgerr.DuplicateColumn, "the record gives key %q twice, with different values", m.Key)
			}
		case f.column < 0:
			c.gaps = append(c.gaps, gap{*m, -1})
		case m.Kind == record.Null:
			row[f.column] = c.columns[f.column].null
		default:
			v, err := c.columns[f.column].read(m.Kind, m.Text)
			if row[f.column] = v; err != nil && !errors.Is(err, errFraction) {
				return c.blame(f.column, err)
			} else if err != nil {
				c.gaps = append(c.gaps, gap{*m, f.column})
			}
		}
	}
	for _, at := range shape.absent {
		col := &c.columns[at]
		if row[at] = col.null; col.absent != nil {
			var err error
			if row[at], err = col.absent(nil); err != nil {
				return c.blame(at, err)
			}
		}
	}
	return nil
}

// blame names the column in an error.
func (c *Converter) blame(column int, err error) *pgerr.Error {
	e := about("column", c.table.Columns[column].Name, err)
	e.Table, e.Column = c.table.Name, c.table.Columns[column].Name
	return e
}

// about says what an error concerns. A value that the message quotes is cut short, as the record is kept whole.
func about(what, name string, err error) *pgerr.Error {
	const maxMessage = 400
	e := *pgerr.From(err)
	if len(e.Message) > maxMessage {
		e.Message = identifier.Clip(e.Message, maxMessage) + "…"
	}
	e.Message = what + ` "` + identifier.Clip(name, identifier.MaxBytes) + `": ` + e.Message
	return &e
}
