// Package plan is what the planner gives its callers: bound statements, which say
// what is wanted, and plans, which say where each part of it is computed.
package plan
