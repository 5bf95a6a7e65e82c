package mapping

import (
	"bytes"
	"strings"
	"time"
	"unicode/utf8"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/gateway/ingest/infer"
	"tributary/ledger/lookup"
	"tributary/ledger/uns"
)

// The columns of a dynamic topic's table that a bare value goes to.
const timeColumn, valueColumn = "timestamp", "value"

// exactDigits is how many digits any integer may have for a double precision to hold it.
const exactDigits = 15

// pathOf is the place of a topic in the namespace.
func pathOf(topic string) (uns.Path, error) {
	levels := strings.Split(topic, "/")
	for i, level := range levels {
		levels[i] = uns.Level(level)
	}
	return uns.ParsePath(strings.Join(levels, "/"))
}

// bareText makes a message of a payload that is not JSON. It fails with notJSON for one that sets out to be.
func bareText(payload []byte, notJSON error) ([]lookup.Value, error) {
	payload = bytes.TrimPrefix(payload, byteOrderMark)
	isControl := func(c rune) bool { return c < ' ' && !strings.ContainsRune(blanks, c) }
	if !utf8.Valid(payload) || bytes.ContainsFunc(payload, isControl) {
		return nil, pgerr.New(pgerr.CharacterNotInRepertoire, "the payload is binary, and a dynamic topic takes JSON or UTF-8 text")
	}
	if bytes.HasPrefix(bytes.TrimLeft(payload, "["+blanks), []byte("{")) {
		return nil, notJSON
	}
	text := strings.Trim(string(payload), blanks)
	if text == "" {
		return nil, nil
	}
	message, err := lookup.Parse([]byte(quote(text)))
	return []lookup.Value{message}, err
}

// stamped is the record of a reading whose topic maps no columns. Without a time of its own it gets that of its
// message, since the readings of a batch would otherwise all have one, and no order.
func stamped(reading lookup.Value, arrived int64) []byte {
	var record object
	if !isObject(reading) {
		record.add(quote(timeColumn), moment(arrived))
		record.add(quote(valueColumn), reading.JSON())
		return record.end()
	}
	text, empty := reading.JSON(), true
	for key := range reading.Members() {
		if empty = false; infer.Name(key) == timeColumn {
			return []byte(text)
		}
	}
	if record.add(quote(timeColumn), moment(arrived)); empty {
		return record.end()
	}
	record.WriteString("," + text[1:])
	return record.Bytes()
}

// bareType is the type of a new column for a bare value. It does not depend on what else is in the batch, so sites
// that hear the same messages agree, and a first 20 leaves room for 20.5.
func bareType(reading lookup.Value) []types.Field {
	text, of := reading.JSON(), types.Float8
	switch {
	case reading.IsString():
		of = types.Text
	case text == "true" || text == "false":
		of = types.Bool
	case reading.IsNull() || isObject(reading) || isList(reading):
		return nil
	case !strings.ContainsAny(text, ".eE") && len(strings.TrimPrefix(text, "-")) > exactDigits:
		return nil
	}
	return []types.Field{{Name: valueColumn, Type: of}}
}

// moment is a time, in microseconds since 1970, as JSON.
func moment(micros int64) string {
	return time.UnixMicro(micros).UTC().Format(`"2006-01-02T15:04:05.999999Z"`)
}
