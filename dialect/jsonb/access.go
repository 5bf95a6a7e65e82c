package jsonb

import (
	"iter"
	"strings"
)

// KindOf is the kind of a document.
func KindOf(doc string) Kind {
	if doc == "" {
		return Null
	}
	switch doc[0] {
	case 'n':
		return Null
	case '"':
		return String
	case 't', 'f':
		return Bool
	case '[':
		return Array
	case '{':
		return Object
	}
	return Number
}

// Unquote gives the characters of a document that is a string, and any other document as it is.
func Unquote(doc string) string {
	l := lexer{input: doc, decode: true}
	if KindOf(doc) != String || l.scanString() != nil {
		return doc
	}
	return l.text
}

// MemberOf cuts out the value that an object has for a key.
func MemberOf(doc, key string) (string, bool) {
	for k, value := range Members(doc) {
		if k == key {
			return value, true
		}
		if len(k) > len(key) {
			break
		}
	}
	return "", false
}

// ElementOf cuts out an array's element. The first is 0, and the last is also -1.
func ElementOf(doc string, index int) (string, bool) {
	if index < 0 {
		for range Elements(doc) {
			index++
		}
	}
	for element := range Elements(doc) {
		if index == 0 {
			return element, true
		}
		index--
	}
	return "", false
}

// Members gives an object's keys, each with its value's document. Other kinds have none.
func Members(doc string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		if KindOf(doc) != Object {
			return
		}
		for rest := doc[1:]; KindOf(rest) == String; {
			var key, value string
			key, rest = cutValue(rest)
			if value, rest = cutValue(rest); !yield(Unquote(key), value) {
				return
			}
		}
	}
}

// Elements gives the documents of an array's elements. Other kinds have none.
func Elements(doc string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if KindOf(doc) != Array {
			return
		}
		for element, rest := cutValue(doc[1:]); element != "" && yield(element); {
			element, rest = cutValue(rest)
		}
	}
}

// cutValue splits off the value that s starts with, and drops the comma or colon after it.
func cutValue(s string) (value, rest string) {
	for i, depth := 0, 0; i < len(s); i++ {
		switch s[i] {
		case '"':
			for i++; i < len(s) && s[i] != '"'; i++ {
				if s[i] == '\\' {
					i++
				}
			}
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth < 0 {
				return s[:i], ""
			}
		case ',', ':':
			if depth == 0 {
				return s[:i], strings.TrimPrefix(s[i+1:], " ")
			}
		}
	}
	return s, ""
}
