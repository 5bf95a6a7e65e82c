package types_test

import (
	"bytes"
	"slices"
	"strconv"
	"testing"

	"tributary/dialect/function/functiontest"
	"tributary/dialect/types"
)

func TestOrdersAsPostgres(t *testing.T) {
	oracle, c := functiontest.NewOracle(t, "UTC"), types.Context{}
	more := map[string][]string{
		"character": {"a ", "a\t"}, "bytea": {`\x0000`, `\x0001`, `\x00ff`}, "interval": {"720 hours", "-1 day 23 hours"},
		"integer[]": {"{{0,1,-1}}", "{{0},{1},{-1}}", "{0,1}", "{0,NULL}"}, "numeric": {"1.1", "1.11", "-1.1", "-1.11"},
	}
	for _, typ := range slices.DeleteFunc(append(plainTypes(), sizedTypes(t)...), unordered) {
		values := sampleValues(typ, c)
		for _, text := range more[typ.String()] {
			v, _ := types.Parse(typ, text, c)
			values = append(values, v)
		}
		var all comparison
		for _, a := range values {
			for _, b := range values {
				order, texts := types.Compare(typ, a, b), []string{types.Format(typ, a, c), types.Format(typ, b, c)}
				all.add(query{SQL: "select ($1 > $2)::int - ($1 < $2)::int", Types: []types.Type{typ, typ}, Args: texts},
					outcome{Values: []string{strconv.Itoa(order)}})
				checkKeys(t, typ, a, b, order)
				if order == 0 && a != b && typ.Canonical() {
					t.Errorf("%s is called canonical, but %q are equal", typ, texts)
				}
			}
		}
		all.check(t, oracle, outcome.Matches)
	}
}

func checkKeys(t *testing.T, typ types.Type, a, b types.Value, order int) {
	t.Helper()
	aKey, bKey := types.AppendKey(nil, typ, a), types.AppendKey(nil, typ, b)
	if bytes.Compare(aKey, bKey) != order || order != 0 && bytes.HasPrefix(aKey, bKey) ||
		bytes.Compare(aKey, types.AppendKey(nil, typ, types.Null)) >= 0 {
		t.Errorf("the %s keys %x and %x do not have the order %d", typ, aKey, bKey, order)
	}
}

func TestOrdersRecords(t *testing.T) {
	typ := types.RecordOf([]types.Field{{Type: types.Text}, {Type: types.Float8}})
	var ascending []types.Value
	for _, s := range []types.Value{types.NewStr(""), types.NewStr("a"), types.NewStr("ab"), types.Null} {
		for _, f := range []types.Value{types.NewFloat(-1), types.NewFloat(2), types.Null} {
			ascending = append(ascending, types.NewRecord([]types.Value{s, f}))
		}
	}
	for i, a := range ascending {
		for j, b := range ascending {
			want := min(max(i-j, -1), 1)
			if got := types.Compare(typ, a, b); got != want {
				t.Errorf("records %d and %d compare as %d", i, j, got)
			}
			checkKeys(t, typ, a, b, want)
		}
	}
}

func TestPacksEveryValue(t *testing.T) {
	for _, typ := range plainTypes() {
		for _, v := range append(sampleValues(typ, types.Context{}), types.Null) {
			packed := string(types.AppendPacked(nil, v))
			if back, rest, err := types.Unpack(packed + "x"); back != v || rest != "x" || err != nil {
				t.Errorf("the %s %q comes back as %v, %q, %v", typ, packed, back, rest, err)
			}
			if _, _, err := types.Unpack(packed[:len(packed)-1]); err == nil {
				t.Errorf("the %s %q unpacks without its last byte", typ, packed)
			}
		}
	}
}

// unordered includes xid, which has only equality.
func unordered(t types.Type) bool { return !t.Comparable() || t.Kind == types.KindXID }
