package ingest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/gateway/access"
	"tributary/gateway/ingest/infer"
	"tributary/gateway/ingest/record"
	"tributary/gateway/session"
	"tributary/ledger"
)

// evolve makes the database, the table and the columns that the records need. It makes nothing for a body that is broken.
func (j *job) evolve(ctx context.Context) error {
	base := j.table
	if base == nil {
		base = j.newTable()
	}
	var failure error
	survey := infer.NewConverter(base, j.Types, j.Arrived, j.env).Survey(func(c schema.Column) bool {
		may, err := j.mayWiden(ctx, c)
		failure = cmp.Or(failure, err)
		return may
	})
	err := j.eachRecord(ctx, func(r *record.Record) error {
		survey.Add(r)
		return failure
	})
	if err != nil || survey.Fit == 0 {
		return err
	}
	var changes []ledger.Change
	if !j.view.HasDatabase(j.Database) {
		changes = append(changes, ledger.CreateDatabase(j.Database))
	}
	// A table is born with the fixed columns alone, so that sites which make it at once make the same one.
	if j.table == nil {
		changes = append(changes, j.view.PutTable(base))
		changes = append(changes, access.Owning(j.view.With(changes...), j.User, base)...)
	}
	revised := survey.Revised()
	if revised != nil {
		if err := access.Require(j.view, j.User, access.Create, j.Database, j.Table); err != nil {
			return pgerr.From(err).WithDetail("The records need a new or a wider column.").WithHint("That takes the privilege CREATE.")
		}
		changes = append(changes, j.view.With(changes...).PutTable(revised))
	}
	if len(changes) == 0 {
		return nil
	}
	if err := j.Gateway.Publish(ctx, changes...); err != nil {
		return err
	}
	j.table = cmp.Or(revised, base)
	return nil
}

func (j *job) newTable() *schema.Table {
	t := NewTable(j.view, j.Database, j.Table)
	t.Generation = j.view.NewGeneration(t)
	return t
}

// NewTable is a table with the columns and the index that arriving data starts with, and no generation yet.
func NewTable(view *ledger.View, database, name string) *schema.Table {
	return infer.NewTable(database, name, func(index string) bool { return NameTaken(view, database, index) })
}

// NameTaken reports whether a table, a view or an index has the name.
func NameTaken(view *ledger.View, database, name string) bool {
	return view.View(database, name) != nil || slices.ContainsFunc(view.Tables(database), func(other *schema.Table) bool {
		return other.Name == name || slices.ContainsFunc(other.Indexes, func(x schema.Index) bool { return x.Name == name })
	})
}

// widenPatience is how long a widening waits for a cluster. A site that is cut off must go on taking rows.
const widenPatience = 2 * time.Second

// mayWiden reports whether no view reads an integer column, and a double precision holds each of its values on the clusters that answer.
func (j *job) mayWiden(ctx context.Context, c schema.Column) (bool, error) {
	reads := func(r *tree.Rel) bool {
		return r.Op == tree.Scan && r.Table.Generation == j.table.Generation && slices.ContainsFunc(r.Attrs, func(a tree.Attr) bool { return a.ID == c.ID })
	}
	if slices.ContainsFunc(j.view.Views(j.Database), func(v *schema.View) bool { return v.Query.Any(reads) }) {
		return false, nil
	}
	// No row reaches the sender, who may have no right to read any.
	answer, err := j.Gateway.Ask(ctx, session.Single{
		User: access.Admin, Database: j.Database, Settings: map[string]string{"tributary.subset": "on"}, Patience: widenPatience, ReadOnly: true,
		Text: fmt.Sprintf("SELECT %[1]s FROM public.%[2]s WHERE %[1]s > %[3]d OR %[1]s < -%[3]d", identifier.Quote(c.Name), identifier.Quote(j.Table), int64(1<<53)),
	})
	fits := true
	if err == nil {
		err = rows.Each(answer.Rows, func(chunk []rows.Row) error {
			if fits = !slices.ContainsFunc(chunk, func(row rows.Row) bool { return !infer.FitsDouble(row[0].Int()) }); !fits {
				return errEnough
			}
			return nil
		})
	}
	// The query was bound to the table as it is now.
	if now := j.Gateway.View().Table(j.Database, j.Table); now != j.table {
		return false, pgerr.New(pgerr.SerializationFailure, "table %q keeps changing", j.Table)
	}
	if !fits {
		return false, nil
	}
	return err == nil, err
}
