// Package types is PostgreSQL's data types: what they are called, how their values
// are held, read and written, how they order, and how one converts to another.
//
// Text and binary forms, and the errors for bad ones, are PostgreSQL 15's, except
// that strings order by code point and that numeric has no NaN or infinity. Each
// value has one representation, so that == and the packed form tell identity.
// Work that depends only on the type can be done once: see Parser, Comparer and Caster.
package types
