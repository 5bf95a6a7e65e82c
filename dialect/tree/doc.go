// Package tree is the typed query tree: relational operators over expressions in
// which every name is resolved and every cast explicit. The binder makes it, the
// planner rewrites it, operators receive it, and each dialect renders it.
//
// Every column that a statement computes has an ID of its own, so a reference
// means the same at any depth, and a correlated reference is one whose column is
// defined outside. Nodes are never changed once shared: a rewrite makes new ones.
//
// The JSON form lies in the ledger for views, defaults and checks, and its names also
// cross the network, so the names of operators, fields and functions are a stored format.
package tree
