package operator

import (
	"cmp"
	"context"
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/database"
	"tributary/operator/partition"
	"tributary/operator/remote"
	"tributary/operator/scan"
)

// keeper implements remote.Keeper.
type keeper struct{ *Operator }

func (k keeper) Inventory(ctx context.Context, s remote.Survey) remote.Inventory {
	found := remote.Inventory{Now: k.config.Now().UnixMicro()}
	names := k.surveyed(s)
	for i, refusal := range k.refusals(ctx, names) {
		name := names[i]
		if refusal != nil {
			found.Failure = cmp.Or(found.Failure, pgerr.From(refusal))
			continue
		}
		tables, err := k.survey(ctx, name, s, found.Now)
		// A table that is dropped or altered meanwhile spoils a snapshot of PostgreSQL.
		for attempt := 1; pgerr.Is(err, pgerr.SerializationFailure) && attempt < maxAttempts; attempt++ {
			tables, err = k.survey(ctx, name, s, found.Now)
		}
		if err != nil {
			found.Failure = cmp.Or(found.Failure, pgerr.From(err))
			continue
		}
		tables = append(tables, k.awaited(name, s, tables)...)
		slices.SortStableFunc(tables, func(a, b remote.StoredTable) int { return cmp.Compare(a.Name, b.Name) })
		found.Tables = append(found.Tables, tables...)
	}
	return found
}

// surveyed lists the databases that are stored here, and those that should be and may be on their way from a replica.
func (k keeper) surveyed(s remote.Survey) []string {
	awaited := slices.DeleteFunc(slices.Clone(k.config.Ledger.View().Databases()), func(name string) bool {
		return !k.config.replicated() || len(k.databases.hosted(name)) == 0
	})
	names := slices.Compact(slices.Sorted(slices.Values(append(awaited, k.databases.names()...))))
	return slices.DeleteFunc(names, func(name string) bool { return s.Database != "" && s.Database != name })
}

func (k keeper) survey(ctx context.Context, name string, s remote.Survey, now int64) (tables []remote.StoredTable, err error) {
	h, err := k.databases.find(ctx, name)
	if h == nil || err != nil {
		return nil, err
	}
	snapshot, release, err := h.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	for _, def := range snapshot.Tables() {
		if s.Table != "" && s.Table != def.Name && !k.named(def.Generation, s.Table) {
			continue
		}
		t := &scan.Table{Database: h.db, Snapshot: snapshot, Segments: snapshot.Segments(def.Generation), Copies: h.copies}
		stored, err := surveyTable(def, t, s, now)
		if err != nil {
			return nil, h.explain(err)
		}
		tables = append(tables, stored)
	}
	return tables, nil
}

// awaited gives as empty, just as a query finds them, the hosted tables of which no batch has reached this replica yet.
func (k keeper) awaited(name string, s remote.Survey, stored []remote.StoredTable) (tables []remote.StoredTable) {
	have := remote.Inventory{Tables: stored}
	for _, def := range k.databases.hosted(name) {
		if (s.Table == "" || s.Table == def.Name) && !def.Registered && have.Table(def.Generation) == nil && k.config.replicas.Awaits(name, def.Generation) {
			tables = append(tables, remote.StoredTable{TableRef: *def.Ref()})
		}
	}
	return tables
}

// named goes by the ledger, as the store may not have followed a renaming yet.
func (k keeper) named(g tree.Generation, name string) bool {
	def := k.config.Ledger.View().TableOf(g)
	return def != nil && def.Name == name
}

func surveyTable(def *schema.Table, t *scan.Table, s remote.Survey, now int64) (stored remote.StoredTable, err error) {
	stored = remote.StoredTable{TableRef: *def.Ref(), Store: t.Database.Kind()}
	for _, segment := range t.Segments {
		var size remote.Size
		if s.Rows {
			size.Rows, err = countRows(def, t.Snapshot, segment)
		}
		if s.Bytes && err == nil {
			size.Bytes, err = measureSegment(t, segment, &remote.Measure{Parts: function.StoredRows | function.StoredIndexes | function.StoredCopies})
		}
		switch {
		case err != nil:
			return stored, err
		case segment.Partition:
			stored.Partitions = append(stored.Partitions, remote.StoredPartition{Name: segment.Name, Key: segment.Key, Size: size})
		default:
			stored.Unpartitioned = size
		}
	}
	for i, state := range partition.States(stored.Keys(), now) {
		stored.Partitions[i].State = state
	}
	return stored, nil
}

func countRows(def *schema.Table, snapshot *database.Snapshot, segment database.Segment) (int64, error) {
	count := tree.GroupCall{Column: tree.Column{ID: 1, Type: types.Int8}, Func: builtin.Fitting("count", nil).Signature()}
	query := (&tree.Rel{Op: tree.Scan, Table: def.Ref()}).Grouped(nil, []tree.GroupCall{count})
	reader, _, err := snapshot.Run(segment, query, datetime.UTC)
	if err != nil {
		return 0, err
	}
	counted, err := rows.Collect(reader)
	if err != nil {
		return 0, err
	}
	return counted[0][0].Int(), nil
}
