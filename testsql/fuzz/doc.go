// Package fuzz holds the fuzzers of everything that reads what users, devices and other nodes send.
// They share a package so that one instrumented build serves them all.
//
// A fuzzer takes a text and a list of edits. Go's engine changes single bytes, which seldom leaves a
// text of a language well formed; an edit exchanges whole words with those of the other seeds.
// Without -fuzz, each runs its seeds and a fixed sample of edits.
package fuzz
