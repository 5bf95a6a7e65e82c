// Package columnar keeps Parquet copies of the rows of a SQLite database, which the engine
// reads many times faster. A copy is only a cache, under these invariants:
//
//   - A copy holds the rows of one range of one segment. The store lists that range, and unlists
//     it in the same commit as any change to those rows. So whatever a snapshot lists is true of that snapshot.
//   - A range is listed, without a copy, before its rows are read, so a change during the copying is noticed too.
//   - A file is written once, under a new name, and is checked against its checksum before its first use.
//     One that is missing or damaged counts as no copy, and its rows are read from the store.
//   - A file is removed only when it is no longer listed and no query is reading it.
package columnar
