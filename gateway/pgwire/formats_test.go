package pgwire_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"tributary/dialect/types"
	"tributary/internal/pgtest"
)

// samples has values of every kind that a client can send.
var samples = map[types.Kind][]string{
	types.KindBool: {"t", "f"}, types.KindInt2: {"-32768"}, types.KindInt4: {"2147483647"}, types.KindInt8: {"-9223372036854775808"},
	types.KindFloat4: {"1.1", "-0", "-Infinity"}, types.KindFloat8: {"1e-310", "NaN"},
	types.KindNumeric: {"0.000", "-12345678901234567890.00100", "1e40", "0.00000007"},
	types.KindText:    {"", `é "{,}\`}, types.KindVarchar: {"NULL"}, types.KindBpchar: {"a  "}, types.KindBytea: {`\x00ff`, ""},
	types.KindDate: {"0044-03-15 BC", "infinity"}, types.KindTime: {"24:00", "01:02:03.000004"},
	types.KindTimestamp: {"1999-12-31 23:59:59.999999", "-infinity"}, types.KindTimestamptz: {"2024-06-01 12:00+05:30", "infinity"},
	types.KindInterval: {"-1 year 2 days -00:00:00.5"}, types.KindUUID: {"00112233-4455-6677-8899-aabbccddeeff"},
	types.KindJSON: {`{"b": 1,  "a": [null]}`}, types.KindJSONB: {`{"b": 1.50,  "a": [null]}`},
	types.KindName: {"pg_class"}, types.KindChar: {"r", ""}, types.KindOID: {"4294967295"}, types.KindXID: {"7"},
	types.KindRegclass: {"pg_class"}, types.KindRegtype: {"integer[]"}, types.KindRegproc: {"array_recv"},
	types.KindRegnamespace: {"public"}, types.KindRegrole: {"-"}, types.KindInt2Vector: {"1 -2"}, types.KindOIDVector: {"23 25"},
}

// unsendable are the kinds that PostgreSQL cannot read in both formats either.
var unsendable = []types.Kind{types.KindUnknown, types.KindRecord, types.KindVoid, types.KindNodeTree, types.KindACLItem}

func TestEveryTypeTravelsInBothFormats(t *testing.T) {
	_, url := loneNode(t)
	ours, theirs := connect(t, url), connect(t, pgtest.NewDatabase(t))
	const text, binary = 0, 1
	// echo gives what PostgreSQL makes of a value.
	echo := func(t *testing.T, typ types.Type, value string, in, out int16) string {
		t.Helper()
		messages := step{parse("", "select $1 as v", typ.OID()), formats(bind("", "", value), []int16{in}, []int16{out}), portal(""), execute("", 0), sync}
		got, want := ours.exchange(messages), theirs.exchange(messages)
		at := slices.IndexFunc(want, func(reply string) bool { return strings.HasPrefix(reply, "Row ") })
		if !slices.Equal(got, want) || at < 0 {
			t.Fatalf("%s %q from format %d to %d:\n got %q\nwant %q", typ, value, in, out, got, want)
		}
		echoed, _ := strconv.Unquote(strings.TrimPrefix(want[at], "Row "))
		return echoed
	}
	travel := func(t *testing.T, typ types.Type, value string) {
		t.Helper()
		echo(t, typ, value, text, text)
		sent := echo(t, typ, value, text, binary)
		echo(t, typ, sent, binary, text)
		echo(t, typ, sent, binary, binary)
		// Bytes that are cut short, or too many, are another value or an error.
		for _, damaged := range []string{sent[:max(len(sent)-1, 0)], sent + "\x01"} {
			messages := step{formats(bind("", "", damaged), []int16{binary}, nil), execute("", 0), sync}
			got, want := ours.exchange(messages), theirs.exchange(messages)
			// PostgreSQL has several codes for this.
			if !slices.Equal(got, want) && (!strings.HasPrefix(want[0], "ERROR") || !strings.HasPrefix(got[0], "ERROR 22") && !strings.HasPrefix(got[0], "ERROR 08P01")) {
				t.Errorf("%s %q:\n got %q\nwant %q", typ, damaged, got, want)
			}
		}
	}
	for _, kind := range types.Kinds() {
		t.Run(string(kind), func(t *testing.T) {
			if (samples[kind] == nil) != slices.Contains(unsendable, kind) {
				t.Fatal("the kind needs samples")
			}
			for _, value := range samples[kind] {
				typ, element := types.Type{Kind: kind}, strconv.Quote(value)
				travel(t, typ, value)
				for _, array := range []string{"{}", "{" + element + ",NULL}"} {
					travel(t, types.ArrayOf(typ), array)
				}
			}
		})
	}
}
