// Package duckdb writes any tree as one DuckDB query that gives
// PostgreSQL's answer. It is pure: package engine runs what it writes.
//
// DuckDB is trusted to move, join, group and sort rows, and with the functions that have
// a form. Everything else is a Site, which DuckDB calls back into Go for, and rows come
// from Feeds and Files. Every computed value is cast to its physical type, so DuckDB never picks one.
//
// Names are generated (a column is "c" and its ID), so none of a user's reaches the SQL.
package duckdb

import (
	"strconv"
	"strings"

	"tributary/dialect/function"
	"tributary/dialect/tree"
)

// Query is a rendered tree. Its result has the tree's columns, or one to ignore if the tree has none.
type Query struct {
	SQL   string
	Sites []*Site
	Feeds []*Feed
}

// Feed is a part of the tree that eval.Stream computes, and that DuckDB reads as a table.
// Its columns are the tree's, or one BOOLEAN to ignore if the tree has none.
type Feed struct {
	Rel *tree.Rel
	// Repeated says that DuckDB may read it more than once.
	Repeated bool
}

// The functions that a Query expects besides those of Callbacks. FeedFunction takes a Feed's
// handle. FailFunction raises a SQLSTATE and a message, and forms may call it too.
const (
	FeedFunction = "go_feed"
	FailFunction = "fail"
)

// A handle is a query's number, then the position of one of its sites or feeds in these low bits.
const positionBits = 24

// SplitHandle reads the first argument of a callback.
func SplitHandle(handle int64) (query int64, position int) {
	return handle >> positionBits, int(handle & (1<<positionBits - 1))
}

// Render writes q as the query with this number.
func Render(q *tree.Rel, env *function.Env, files Files, number int64) (*Query, error) {
	r := &renderer{env: env, paths: files, number: number, ids: tree.IDsAfter(q), aliases: map[tree.ColumnID]string{}}
	r.SQL = r.selectAs(q.Rewrite(r.unshared).RewriteExprs(lazySubqueries).Rewrite(matchedFirst).Rewrite(r.floatsAsText), q.Output())
	for i, feed := range r.Feeds {
		feed.Repeated = feed.Repeated || strings.Count(r.SQL, r.feedCall(i)) > 1
	}
	return &r.Query, r.err
}

type renderer struct {
	Query
	env    *function.Env
	paths  Files
	number int64
	ids    *tree.IDs
	// aliases holds the SQL of the columns that stand for an expression and lie in no table.
	aliases map[tree.ColumnID]string
	names   int
	// depth counts the expressions above, and recursions the recursive terms.
	depth, recursions int
	// err is the first failure. Rendering goes on after it, and what it writes is thrown away.
	err error
}

// ok notes a failure, and reports whether there was none.
func (r *renderer) ok(err error) bool {
	if r.err == nil {
		r.err = err
	}
	return err == nil
}

func (r *renderer) handle(position int) string {
	return "CAST(" + strconv.FormatInt(r.number<<positionBits|int64(position), 10) + " AS BIGINT)"
}

func (r *renderer) feedCall(position int) string {
	return FeedFunction + "(" + r.handle(position) + ")"
}

// fresh makes a name for a table or for a column that the tree does not have.
func (r *renderer) fresh(prefix string) string {
	r.names++
	return prefix + strconv.Itoa(r.names)
}

// columnName is what the SQL calls a column.
func columnName(id tree.ColumnID) string { return "c" + strconv.Itoa(int(id)) }

func columnNames(columns []tree.Column) []string {
	return each(columns, func(c tree.Column) string { return columnName(c.ID) })
}

func each[T, U any](list []T, change func(T) U) []U {
	changed := make([]U, len(list))
	for i, element := range list {
		changed[i] = change(element)
	}
	return changed
}

func commas(terms []string) string { return strings.Join(terms, ", ") }

// clause is a keyword and its terms, or nothing if there are none.
func clause(keyword string, terms []string) string {
	if len(terms) == 0 {
		return ""
	}
	return " " + keyword + " " + commas(terms)
}
