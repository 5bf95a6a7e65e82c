package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tidwall/gjson"
)

// field is a member of a JSON object. A list of them keeps the order that a map would lose.
type field struct {
	name  string
	value json.RawMessage
}

// textField leaves < and > as they are, since people read policies.
func textField(name, text string) field {
	var value bytes.Buffer
	encoder := json.NewEncoder(&value)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // every string can be encoded
	return field{name, bytes.TrimSpace(value.Bytes())}
}

// withField sets f in its place among fields, or else after them.
func withField(fields []field, f field) []field {
	at := slices.IndexFunc(fields, func(old field) bool { return old.name == f.name })
	if at < 0 {
		return append(fields, f)
	}
	fields[at] = f
	return fields
}

// canonicalJSON spells a value with sorted keys and one form of each string.
func canonicalJSON(text []byte) string {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return string(text)
	}
	return asJSON(value)
}

// splitObject lists an object's members, with their values compacted.
func splitObject(text []byte) ([]field, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, text); err != nil {
		return nil, err
	}
	object := gjson.Parse(compact.String())
	if !object.IsObject() {
		return nil, errors.New("it is not a JSON object")
	}
	var fields []field
	object.ForEach(func(name, value gjson.Result) bool {
		fields = append(fields, field{name.Str, json.RawMessage(value.Raw)})
		return true
	})
	return fields, nil
}

func joinObject(fields []field) json.RawMessage {
	text := []byte{'{'}
	for i, f := range fields {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(append(text, asJSON(f.name)...), ':'), f.value...)
	}
	return append(text, '}')
}
