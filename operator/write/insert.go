package write

import (
	"slices"

	"tributary/dialect/eval"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/operator/database"
	"tributary/operator/writeset"
)

// inserter adds rows, and resolves their conflicts.
type inserter struct {
	*writer
	// first is where the first row that this statement adds lies.
	first writeset.Place
	// arbiters counts the keys, which stand first, on which a clash is no error.
	arbiters int
	// where and update read the existing row and then the proposed one.
	where  eval.Func
	update []eval.Func
}

func newInserter(w *writer) (*inserter, error) {
	in := &inserter{writer: w, first: w.target.Next()}
	c := w.Conflict
	if c == nil {
		return in, nil
	}
	for i, key := range w.keys {
		if slices.Contains(c.Keys, key.Name) {
			w.keys = slices.Insert(slices.Delete(w.keys, i, i+1), in.arbiters, key)
			in.arbiters++
		}
	}
	layout := slices.Concat(c.Existing, c.Excluded)
	for _, e := range c.Update {
		compute, err := eval.Compile(e, layout, w.Site.Env)
		if err != nil {
			return nil, err
		}
		in.update = append(in.update, compute)
	}
	var err error
	if c.Where != nil {
		in.where, err = eval.Compile(c.Where, layout, w.Site.Env)
	}
	return in, err
}

func (in *inserter) insert(chunk []rows.Row) error {
	chunk, err := in.number(chunk, 0)
	if err != nil {
		return err
	}
	stored := make([][]rows.Row, len(in.keys))
	for k, key := range in.keys {
		if stored[k], err = key.Stored(chunk); err != nil {
			return err
		}
	}
	for i, row := range chunk {
		if err = in.rules.Check(row); err == nil && len(in.keys) > 0 {
			err = in.insertKeyed(row, func(k int) rows.Row { return stored[k][i] })
		}
		if err != nil {
			refusal := *pgerr.From(err)
			refusal.Row = in.taken + int64(i) + 1
			return &refusal
		}
	}
	if len(in.keys) > 0 {
		return nil
	}
	for _, row := range chunk {
		in.wrote(row)
	}
	return in.target.Insert(chunk)
}

func (in *inserter) insertKeyed(row rows.Row, stored func(key int) rows.Row) error {
	for k, key := range in.keys {
		switch holder, err := key.Holder(row, stored(k)); {
		case err != nil:
			return err
		case holder == nil:
		case k >= in.arbiters:
			return database.Duplicate(in.Table, key.Index, row)
		case in.update == nil:
			return nil
		default:
			return in.resolve(holder, row)
		}
	}
	in.wrote(row)
	if in.update != nil { // among replacements, rows of the same form pack better
		return in.target.Put(row, types.Null)
	}
	return in.target.Insert([]rows.Row{row})
}

// resolve is DO UPDATE.
func (in *inserter) resolve(holder, proposed rows.Row) error {
	place, existing := writeset.PlaceOf(holder), holder[:len(proposed)]
	if place.Segment == writeset.Pending && place.Row >= in.first.Row {
		return pgerr.New(pgerr.CardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time").
			WithHint("Ensure that no rows proposed for insertion within the same command have duplicate constrained values.")
	}
	both := slices.Concat(existing, proposed)
	if in.where != nil {
		if holds, err := in.where(both); err != nil || !holds.Bool() {
			return err
		}
	}
	row := make(rows.Row, len(in.update))
	for i, compute := range in.update {
		var err error
		if row[i], err = compute(both); err != nil {
			return err
		}
	}
	in.wrote(row)
	return in.replace(place, existing, row, func(k int) (rows.Row, error) {
		found, err := in.keys[k].Stored([]rows.Row{row})
		if err != nil {
			return nil, err
		}
		return found[0], nil
	})
}
