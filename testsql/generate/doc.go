// Package generate makes random tables and random, well-typed statements over them, and compares
// Tributary's answers with those of a real PostgreSQL.
//
// A seed and a number decide a statement, its session's settings, its tables and where their rows are. No
// statement depends on an earlier one, since a table that was written to is restored.
//
// Every statement has only one right answer, so cells are compared exactly:
//
//   - LIMIT, DISTINCT ON, ordered aggregates and windows that count rows get an order that leaves no tie that shows.
//   - Where a server may keep either of two equal values, such as 1.0 and 1.00, the value is settled into one form.
//   - Floats are summed only where every order gives the same sum, and their variances are rounded.
//
// SQL does not fix the order of evaluation, so one server may meet a division by zero or an overflow
// that the other never computes. Such statements are counted apart, and must be rare.
package generate
