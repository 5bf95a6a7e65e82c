package identifier

import "unicode/utf8"

// MaxBytes is the most that SQL keeps of a name.
const MaxBytes = 63

// Clip cuts a text to at most limit bytes, between characters.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}
