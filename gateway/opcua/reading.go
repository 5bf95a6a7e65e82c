package opcua

import (
	"cmp"
	"strconv"
	"time"

	"tributary/dialect/jsonb"
	"tributary/dialect/types"
	"tributary/gateway/opcua/remote"
	"tributary/ledger/uns"
)

// reading is a row of a client's table.
type reading struct {
	tag uns.Path
	// at is in microseconds since 1970. It is the source's own if sourced is set.
	at      int64
	sourced bool
	content
	// initial marks a variable's first value in a subscription, which an earlier one may have had too.
	initial bool
}

// content is comparable, and has the values as the table gives them back.
type content struct {
	value, text types.Value
	status      string
}

// readingOf gives a number only to what may count in an average. The text has whatever the number does not tell.
func readingOf(tag uns.Path, v remote.DataValue, arrived time.Time) reading {
	r := reading{tag: tag, at: cmp.Or(v.Source, v.Server, arrived).UnixMicro(), sourced: !v.Source.IsZero(), content: content{status: v.Status.String()}}
	switch {
	case v.Kind == remote.Null:
	case v.Status.Bad() || v.Kind == remote.Text || v.Kind == remote.JSON:
		r.text = types.NewStr(v.Text)
	case v.Kind == remote.Boolean && v.Text == "true":
		r.value = types.NewFloat(1)
	case v.Kind == remote.Boolean:
		r.value = types.NewFloat(0)
	default:
		number, _ := strconv.ParseFloat(v.Text, 64) // the text is a finite number
		if r.value = types.NewFloat(number); v.Kind == remote.Integer && strconv.FormatFloat(number, 'f', 0, 64) != v.Text {
			r.text = types.NewStr(v.Text)
		}
	}
	return r
}

// repeats reports whether r tells nothing that an earlier reading did not. A time that is not the source's is new at each subscription.
func (r reading) repeats(earlier reading) bool {
	return r.content == earlier.content && (r.at == earlier.at || !r.sourced)
}

func (r reading) time() string {
	return time.UnixMicro(r.at).UTC().Format("2006-01-02 15:04:05.999999")
}

func (r reading) appendRecord(out []byte) []byte {
	out = jsonb.AppendString(append(out, `{"`+timeColumn+`":`...), r.time())
	out = jsonb.AppendString(append(out, `,"`+tagColumn+`":`...), string(r.tag))
	if !r.value.IsNull() {
		out = strconv.AppendFloat(append(out, `,"`+valueColumn+`":`...), r.value.Float(), 'e', -1, 64)
	}
	if !r.text.IsNull() {
		out = jsonb.AppendString(append(out, `,"`+textColumn+`":`...), r.text.Str())
	}
	return append(jsonb.AppendString(append(out, `,"`+statusColumn+`":`...), r.status), "}\n"...)
}
