package duckdb

import (
	"strconv"

	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
)

// Files holds, by a Scan's Ref, the Parquet files that it reads. They have the same columns.
type Files map[int][]string

// FileColumn is how a Scan names the column at a position of a file that Saving wrote.
func FileColumn(position int) tree.Attr {
	return tree.Attr{ID: tree.AttrID("f" + strconv.Itoa(position))}
}

// Confinement is the statements that keep DuckDB from the network, and from all files but its temporary ones and those under dir.
func Confinement(dir string) (sql string) {
	if dir != "" {
		sql = "SET GLOBAL allowed_directories = [" + identifier.SingleQuoted(dir) + "];"
	}
	return sql + "SET GLOBAL enable_external_access = false;"
}

// rowGroupSize is small, because a row group is the least that a reader can skip.
const rowGroupSize = 8192

// Saving makes a query of so many columns write its rows to a file, in their order, and give only their number.
// Values keep their physical types, all of which Parquet holds exactly, but for the sign of a zero.
// There are no Bloom filters, as DuckDB misses a BLOB in them, and 0 when it looks for -0.
func Saving(sql string, columns int, path string) string {
	names := make([]string, columns)
	for i := range names {
		names[i] = string(FileColumn(i).ID)
	}
	return "COPY (SELECT * FROM (" + sql + ") AS saved(" + commas(names) + ")) TO " + identifier.SingleQuoted(path) +
		" (FORMAT parquet, COMPRESSION lz4_raw, WRITE_BLOOM_FILTER false, ROW_GROUP_SIZE " + strconv.Itoa(rowGroupSize) + ")"
}

func (r *renderer) files(q *tree.Rel) relation {
	paths := r.paths[q.Ref]
	if len(paths) == 0 {
		r.ok(pgerr.New(pgerr.InternalError, "the engine cannot scan a table"))
	}
	items := make([]string, len(q.Columns))
	for i, c := range q.Columns {
		items[i] = item(string(q.Attrs[i].ID), c.ID)
	}
	// A folder with a name such as f0=1 would otherwise stand for a column.
	from := "read_parquet([" + commas(each(paths, identifier.SingleQuoted)) + "], hive_partitioning = false)"
	return r.table(relation{from: from}.query(r.padded(items), ""))
}
