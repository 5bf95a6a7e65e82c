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
	for _, name := range k.databases.names() {
		if s.Database != "" && s.Database != name {
			continue
		}
		tables, err := k.survey(ctx, name, s, found.Now)
		// A table that is dropped or altered meanwhile spoils a snapshot of PostgreSQL.
		for attempt := 1; pgerr.Is(err, pgerr.SerializationFailure) && attempt < maxAttempts; attempt++ {
			tables, err = k.survey(ctx, name, s, found.Now)
		}
		if found.Tables = append(found.Tables, tables...); err != nil && found.Failure == nil {
			found.Failure = pgerr.From(err)
		}
	}
	return found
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
	slices.SortStableFunc(tables, func(a, b remote.StoredTable) int { return cmp.Compare(a.Name, b.Name) })
	return tables, nil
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
