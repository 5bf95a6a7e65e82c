// Package lookup is the two small languages that select from JSON: conditions, as in
// `name = x and [a][b] > 2`, and `bring [a] ":" [b]`. It knows nothing of the ledger.
//
// A text is compiled once, into something that any number of goroutines may apply to any
// number of values. A value is checked once and never decoded: a path scans its text, so
// keys keep their order and numbers their digits.
package lookup

import (
	"encoding/json"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"tributary/dialect/pgerr"
)

// maxDepth bounds the nesting of a value, and of the parentheses of a condition.
const maxDepth = 64

// Value is a JSON value. The zero Value is what a path gives when it finds nothing.
type Value struct {
	json gjson.Result
	// policy says that the value is an object of one key, which a path may leave out.
	policy bool
}

// Parse checks a JSON text.
func Parse(text []byte) (Value, error) {
	if !utf8.Valid(text) {
		return Value{}, pgerr.New(pgerr.CharacterNotInRepertoire, "JSON must be UTF-8")
	}
	if tooDeep(text) {
		return Value{}, pgerr.New(pgerr.ProgramLimitExceeded, "JSON may nest at most %d levels deep", maxDepth)
	}
	if !gjson.ValidBytes(text) {
		return Value{}, pgerr.New(pgerr.InvalidTextRepresentation, "invalid JSON: %v", json.Unmarshal(text, new(json.RawMessage)))
	}
	return Value{json: gjson.Parse(strings.TrimSpace(string(text)))}, nil
}

// Policy is the value of a policy's text, which must be valid. Paths into it may leave out the root key.
func Policy(text []byte) Value { return Value{json: gjson.ParseBytes(text), policy: true} }

func tooDeep(text []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(text) && depth <= maxDepth; i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth > maxDepth
}

func stringValue(text string) Value { return Value{json: gjson.Result{Type: gjson.String, Str: text}} }

func listValue(items []string) Value {
	return Value{json: gjson.Result{Type: gjson.JSON, Raw: "[" + strings.Join(items, ",") + "]"}}
}

// IsNull reports whether the value is null or missing.
func (v Value) IsNull() bool { return v.json.Type == gjson.Null }

// Text is a string's contents, the JSON of any other value, and empty for null.
func (v Value) Text() string {
	switch v.json.Type {
	case gjson.Null:
		return ""
	case gjson.String:
		return v.json.Str
	}
	return v.json.Raw
}

// JSON is the value as it was spelt.
func (v Value) JSON() string {
	switch {
	case v.IsNull():
		return "null"
	case v.json.Raw == "":
		return quote(v.json.Str)
	}
	return v.json.Raw
}

func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // every string can be encoded
	return strings.TrimSpace(quoted.String())
}

// Members gives an object's keys and values, or a list's items with empty keys.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.json.Type == gjson.JSON {
			v.json.ForEach(func(key, member gjson.Result) bool { return yield(key.Str, Value{json: member}) })
		}
	}
}

// IsString reports whether the value is a string.
func (v Value) IsString() bool { return v.json.Type == gjson.String }
