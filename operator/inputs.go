package operator

import (
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/internal/engine"
	"tributary/internal/spool"
	"tributary/operator/remote"
	"tributary/operator/scan"
	"tributary/operator/write"
	"tributary/planner/plan"
)

// smallInput is the most rows that an input may have to become constants.
const smallInput = 1000

// inputs are the rows that a query carried.
type inputs struct {
	scan.Inputs
	spools []*spool.Spool
	// arriving is the last input, if that is read straight from the caller.
	arriving rows.Reader
}

// receive takes in a query's inputs, but for one that can be written as it arrives.
func receive(q *remote.Query, dir string) (_ *inputs, err error) {
	uses, err := usesOf(q)
	if err != nil {
		return nil, err
	}
	in := &inputs{Inputs: scan.Inputs{All: map[int]engine.Input{}, Small: map[int][]rows.Row{}}}
	defer func() {
		if err != nil {
			in.close()
		}
	}()
	for i, input := range q.Inputs {
		reader, err := input.Open()
		if err != nil {
			return nil, err
		}
		reader = ofWidth(reader, uses[input.Ref])
		if i == len(q.Inputs)-1 && len(uses[input.Ref]) == 1 && writesAsItArrives(q, input.Ref) {
			in.arriving = reader
			in.All[input.Ref] = engine.Input{Once: true, Open: func() (rows.Reader, error) { return rows.Func(reader.Next, nil), nil }}
		} else if err := in.keep(input.Ref, reader, dir); err != nil {
			return nil, err
		}
	}
	return in, nil
}

// usesOf lists by Ref the nodes that read each input.
func usesOf(q *remote.Query) (uses map[int][]*tree.Rel, err error) {
	uses = map[int][]*tree.Rel{}
	note := func(r *tree.Rel) {
		if r.Op == tree.Input {
			uses[r.Ref] = append(uses[r.Ref], r)
		}
	}
	q.Tree.Walk(note)
	if q.Write != nil && q.Write.Returning != nil {
		q.Write.Returning.Walk(note)
		delete(uses, plan.Written)
	}
	for ref := range uses {
		if !slices.ContainsFunc(q.Inputs, func(in remote.Input) bool { return in.Ref == ref }) {
			return nil, pgerr.New(pgerr.ProtocolViolation, "malformed query: it reads input %d, which it does not carry", ref)
		}
	}
	return uses, nil
}

func writesAsItArrives(q *remote.Query, ref int) bool {
	return q.Write != nil && write.Plain(q.Write) && !scan.ReadsTables(q.Tree) && slices.Contains(plan.InputsOf(q.Tree), ref)
}

func ofWidth(reader rows.Reader, uses []*tree.Rel) rows.Reader {
	return rows.Map(reader, func(chunk []rows.Row) ([]rows.Row, error) {
		for _, use := range uses {
			if len(chunk[0]) != len(use.Columns) {
				return nil, pgerr.New(pgerr.ProtocolViolation, "malformed query: input %d has %d columns, not %d", use.Ref, len(chunk[0]), len(use.Columns))
			}
		}
		return chunk, nil
	})
}

func (in *inputs) keep(ref int, reader rows.Reader, dir string) error {
	kept := spool.New(dir)
	in.spools = append(in.spools, kept)
	if err := rows.Each(reader, kept.Append); err != nil {
		return err
	}
	in.All[ref] = engine.Input{Open: kept.Open, Rows: kept.Len()}
	if kept.Len() > smallInput {
		return nil
	}
	again, err := kept.Open()
	if err == nil {
		in.Small[ref], err = rows.Collect(again)
	}
	return err
}

// awaitEnd waits for the explicit end of the last input, which the query need not have read.
func (in *inputs) awaitEnd() error {
	if in.arriving == nil {
		return nil
	}
	return rows.Each(in.arriving, func([]rows.Row) error { return nil })
}

func (in *inputs) close() {
	for _, s := range in.spools {
		s.Close()
	}
}
