package jsonb

import "strings"

// Contains is jsonb's @>. Only at the top does an array contain a bare scalar.
func Contains(doc, part string) bool {
	if KindOf(doc) == Array && KindOf(part) < Array {
		return hasElement(doc, part)
	}
	return covers(doc, part)
}

func covers(doc, part string) bool {
	kind := KindOf(part)
	switch {
	case doc == part:
		return true
	case KindOf(doc) != kind:
		return false
	case kind == Number:
		return withoutTrailingZeros(doc) == withoutTrailingZeros(part)
	}
	for key, wanted := range Members(part) {
		if value, ok := MemberOf(doc, key); !ok || !covers(value, wanted) {
			return false
		}
	}
	for wanted := range Elements(part) {
		if !hasElement(doc, wanted) {
			return false
		}
	}
	return kind >= Array
}

func hasElement(array, wanted string) bool {
	for element := range Elements(array) {
		if covers(element, wanted) {
			return true
		}
	}
	return false
}

func withoutTrailingZeros(number string) string {
	if !strings.Contains(number, ".") {
		return number
	}
	return strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
}

// Exists is jsonb's ?: whether text is a key of the document, one of its elements, or the document itself.
func Exists(doc, text string) bool {
	is := func(doc string) bool { return KindOf(doc) == String && Unquote(doc) == text }
	for element := range Elements(doc) {
		if is(element) {
			return true
		}
	}
	_, isKey := MemberOf(doc, text)
	return isKey || is(doc)
}
