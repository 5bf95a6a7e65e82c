// Package jsonb reads, prints and orders JSON as PostgreSQL's jsonb does.
//
// A jsonb value travels as its printed form, which this package calls a document:
// members are in PostgreSQL's order without repeats, and numbers are numerics in
// plain notation. Any part of a document is itself a document, so a member or an
// element can be cut out of one without parsing the rest.
package jsonb

import (
	"cmp"
	"slices"
	"strings"
)

// Kind is the type of a JSON value. The kinds are in jsonb's sort order.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	String
	Number
	Bool
	Array
	Object
)

// Value is a parsed JSON value. Its zero value is JSON's null.
type Value struct {
	Kind Kind
	Bool bool
	// Text is a string's characters, or a number as a numeric prints.
	Text     string
	Elements []Value
	// Members are in the order that NewObject gives them.
	Members []Member
}

// Member is one pair of an object.
type Member struct {
	Key   string
	Value Value
}

// NewObject makes an object in place: shorter keys come first, and the last of equal keys wins.
func NewObject(members []Member) Value {
	slices.SortStableFunc(members, func(a, b Member) int {
		return cmp.Or(cmp.Compare(len(a.Key), len(b.Key)), strings.Compare(a.Key, b.Key))
	})
	kept := members[:0]
	for i, m := range members {
		if i+1 == len(members) || members[i+1].Key != m.Key {
			kept = append(kept, m)
		}
	}
	return Value{Kind: Object, Members: kept}
}
