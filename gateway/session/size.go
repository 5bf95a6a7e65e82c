package session

import (
	"context"

	"tributary/dialect/function"
	"tributary/operator/remote"
)

func (i identity) RelationSize(ctx context.Context, relation uint32, parts function.Storage) (bytes int64, exists bool, err error) {
	table, index, exists := i.Stored(relation)
	if index != nil {
		if parts&function.StoredRows == 0 {
			return 0, true, nil
		}
		parts = function.StoredIndexes
	}
	if table == nil || parts == 0 {
		return 0, exists, nil
	}
	bytes, err = i.gateway.Network.Measure(ctx, i.gateway.View(), i.database, remote.Measure{Table: table.Ref(), Parts: parts, Index: index})
	return bytes, true, err
}

func (i identity) DatabaseSize(ctx context.Context, name string, oid uint32) (bytes int64, exists bool, err error) {
	if name, exists = i.DatabaseName(name, oid); exists {
		bytes, err = i.gateway.Network.Measure(ctx, i.gateway.View(), name, remote.Measure{})
	}
	return bytes, exists, err
}
