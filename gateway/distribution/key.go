package distribution

import (
	"encoding/json"
	"math"
	"regexp"
	"strconv"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/types"
)

// Key is the one spelling of a value that is hashed. It does not depend on the column's
// type, which may widen, or not be known yet. That of NULL is empty.
type Key string

var (
	utc      = types.Context{Zone: datetime.UTC}
	decimal  = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
	dateTime = regexp.MustCompile(`^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)? ?(Z|[+-]\d\d(:?\d\d)?)?)?$`)
)

// OfValue is the key of an SQL value.
func OfValue(t types.Type, v types.Value) Key {
	switch {
	case v.IsNull():
		return ""
	case t.Is(types.KindBool):
		return Key(strconv.FormatBool(v.Bool()))
	case t.Is(types.KindJSON, types.KindJSONB):
		return OfJSON(v.Str())
	}
	return OfText(types.Format(t, v, utc))
}

// OfJSON is the key of a JSON value, as it is written.
func OfJSON(text string) Key {
	switch {
	case text == "" || text == "null":
		return ""
	case text[0] == '"':
		return OfText(unquoted(text))
	case text[0] == '{' || text[0] == '[':
		if v, err := types.Parse(types.JSONB, text, utc); err == nil {
			text = v.Str()
		}
	}
	return OfText(text)
}

func unquoted(text string) (s string) {
	if len(text) > 1 && !strings.Contains(text, `\`) {
		return text[1 : len(text)-1]
	}
	// A malformed string has the empty key, and is refused where it goes.
	_ = json.Unmarshal([]byte(text), &s)
	return s
}

// OfText is the key of a string.
func OfText(text string) Key {
	text = strings.Trim(text, " ")
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Key(strconv.FormatInt(n, 10))
	}
	if decimal.MatchString(text) {
		// Beyond a double's range, that is an infinity.
		f, _ := strconv.ParseFloat(text, 64)
		if f == math.Trunc(f) && math.Abs(f) < 1<<63 {
			return Key(strconv.FormatInt(int64(f), 10))
		}
		return Key(strconv.FormatFloat(f, 'f', -1, 64))
	}
	if dateTime.MatchString(text) {
		if v, err := types.Parse(types.Timestamptz, text, utc); err == nil {
			return Key(strconv.FormatInt(v.Int(), 10))
		}
	}
	// Unicode's cases change with its versions, and ASCII's do not.
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return Key(lower)
}
