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
	if KindOf(doc) != String {
		return doc
	}
	if len(doc) > 1 && strings.IndexByte(doc, '\\') < 0 {
		return doc[1 : len(doc)-1]
	}
	l := lexer{input: doc, decode: true}
	if l.scanString() != nil {
		return doc
	}
	return l.text
}

// MemberOf cuts out the value that a document has for a key. It reads no further than where the key would be.
func MemberOf(doc, key string) (string, bool) {
	if KindOf(doc) != Object {
		return "", false
	}
	for rest := doc[1:]; KindOf(rest) == String; {
		var k, value string
		if k, rest = cutKey(rest); len(k) > len(key) {
			break
		}
		if value, rest = cutValue(rest); k == key {
			return value, true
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
		for rest := Trim(doc[1:]); KindOf(rest) == String; {
			var key, value string
			key, rest = cutKey(rest)
			if value, rest = cutValue(rest); !yield(key, value) {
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
		for element, rest := cutValue(Trim(doc[1:])); element != "" && yield(element); {
			element, rest = cutValue(rest)
		}
	}
}

// Trim drops the space around the text of a json. KindOf, Unquote, Members, Elements and
// ElementOf can then read it as they do a document, and the parts they give keep their spelling.
func Trim(text string) string {
	for text != "" && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text[skipSpace(text, 0):]
}

// cutKey splits off the string that s starts with, as its characters, and drops the colon after it.
func cutKey(s string) (key, rest string) {
	end := min(closingQuote(s, 0)+1, len(s))
	return Unquote(s[:end]), s[skipSpace(s, min(skipSpace(s, end)+1, len(s))):]
}

// cutValue splits off the value that s starts with, and drops the comma after it.
func cutValue(s string) (value, rest string) {
	for i, depth := 0, 0; i < len(s); i++ {
		switch s[i] {
		case '"':
			i = closingQuote(s, i)
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth < 0 {
				return Trim(s[:i]), ""
			}
		case ',':
			if depth == 0 {
				return Trim(s[:i]), s[skipSpace(s, i+1):]
			}
		}
	}
	return s, ""
}

// closingQuote finds the end of the string that opens at i.
func closingQuote(s string, i int) int {
	for i++; i < len(s) && s[i] != '"'; i++ {
		if s[i] == '\\' {
			i++
		}
	}
	return i
}
