package scan

import (
	"maps"

	"tributary/dialect/eval"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/internal/engine"
	"tributary/internal/spool"
)

// runByArms computes q, some of whose inputs are the rows of several queries, each run when the last has ended.
// Unless q streams they are spooled first, so that the engine never waits for a query of its own.
func (s Site) runByArms(q *tree.Rel, arms map[int][]*tree.Rel, carried Inputs, account *Account) (rows.Reader, error) {
	inputs := Inputs{All: map[int]engine.Input{}, Small: carried.Small}
	maps.Copy(inputs.All, carried.All)
	var spools []*spool.Spool
	release := func() {
		for _, kept := range spools {
			kept.Close()
		}
	}
	for ref, queries := range arms {
		sources := make([]rows.Source, len(queries))
		for i, arm := range queries {
			sources[i] = func() (rows.Reader, error) { return s.Run(arm, Inputs{}, account) }
		}
		if eval.Streams(q) {
			inputs.All[ref] = engine.Input{Open: func() (rows.Reader, error) { return rows.Concat(sources...), nil }}
			continue
		}
		kept := s.Engine.NewSpool()
		spools = append(spools, kept)
		if err := rows.Each(rows.Concat(sources...), kept.Append); err != nil {
			release()
			return nil, err
		}
		inputs.All[ref] = engine.Input{Open: kept.Open, Rows: kept.Len()}
	}
	result, err := s.Run(q, inputs, account)
	if err != nil {
		release()
		return nil, err
	}
	return rows.Func(result.Next, func() {
		result.Close()
		release()
	}), nil
}
