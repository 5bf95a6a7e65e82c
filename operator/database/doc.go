// Package database keeps a node's tables in one store, under these invariants:
//
//   - A table is a base table and any number of partitions, together its segments. They have
//     the same columns and indexes, and a row of a partition is within its range.
//   - Our bookkeeping lies in the same store. A batch's rows, its log record and the version
//     vector commit together, and so do a change of schema and the catalog that describes it.
//   - One goroutine writes, so a key that was looked up in other segments cannot appear there
//     before the commit. Batches that wait meanwhile share the next commit.
//   - Physical names are the logical ones wherever the store allows. Only the catalog relates them.
package database
