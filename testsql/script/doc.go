// Package script reads and prints SQL test scripts. A script is records with blank lines between them:
//
//	# A comment.
//	query ordered
//	select id, name from t where id < $1 order by id
//	>>>>
//	3
//	----
//	id integer | name text
//	1 | "  padded"
//	2 | NULL
//	SELECT 2
//
// A record's first line has its kind and options, and its SQL follows. The lines after >>>> are its input: the
// data of a COPY, or else one parameter each. The lines after ---- are what it must give. In SQL and input,
// ${db} is the script's database, and ${N x TEXT} is TEXT, in which \n is a line break, repeated N times.
//
// The kinds:
//
//	statement      must succeed; gives its command tag
//	query          must succeed; gives its columns, its rows (sorted) and its tag
//	error          must fail; gives its SQLSTATE
//	spread TABLE   stores a query's rows in TABLE, unevenly over the clusters; gives a COPY tag
//	include FILE   runs another script of the same folder; has no SQL
//
// The options:
//
//	ordered        the rows must come in this order
//	approx         real and double precision cells may differ in their last digits, as sums depend on order
//	position       an error also gives its position, and likewise message, detail and context
//	copy-in        the SQL is COPY FROM STDIN
//	copy-out       the SQL is COPY TO STDOUT, and each line that it sends is a row
//	simple         use the simple protocol in every topology, as several statements at once must
//	on=NAME        use another connection, which is opened on first use
//	only=A,B       run only where the topology has these traits: tributary, clusters (a, b and c), pushdown
//	contains       each expected line is part of some line of the answer, or after a ! of none
//
// What a record must give is written by PostgreSQL, unless it has only=. Then it is written by hand, and a
// statement may leave it out.
package script
