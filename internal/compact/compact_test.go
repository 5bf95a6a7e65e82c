package compact_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/compact"
)

var trees = compact.For[tree.Rel]()

// fill gives random values to whatever fields there are, so that it covers those that are added later.
func fill(t *rapid.T, v reflect.Value, depth int) {
	if v.Type() == reflect.TypeFor[types.Value]() {
		values := []types.Value{types.Null, types.NewInt(-7), types.NewFloat(0.1), types.NewStr(""), types.NewArray([]types.Value{types.NewStr("a")})}
		v.Set(reflect.ValueOf(rapid.SampledFrom(values).Draw(t, "value")))
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if rapid.Bool().Draw(t, "set") {
				fill(t, v.Field(i), depth)
			}
		}
	case reflect.Pointer:
		if depth > 0 {
			v.Set(reflect.New(v.Type().Elem()))
			fill(t, v.Elem(), depth-1)
		}
	case reflect.Slice:
		n := rapid.IntRange(0, min(depth, 2)).Draw(t, "length")
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			fill(t, v.Index(i), depth-1)
		}
	case reflect.String:
		v.SetString(rapid.StringN(0, 4, -1).Draw(t, "text"))
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.SetInt(rapid.Int64().Draw(t, "number"))
	}
}

func drawTree(t *rapid.T) (*tree.Rel, []byte) {
	r := new(tree.Rel)
	fill(t, reflect.ValueOf(r).Elem(), 4)
	written, err := trees.Append(nil, r)
	if err != nil {
		t.Fatal(err)
	}
	return r, written
}

func TestATreeArrivesAsItWouldInJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r, written := drawTree(t)
		var got tree.Rel
		if err := trees.Read(written, &got); err != nil {
			t.Fatal(err)
		}
		clear(written)
		want, _ := json.Marshal(r)
		if text, _ := json.Marshal(&got); !bytes.Equal(text, want) {
			t.Fatalf("got  %s\nwant %s", text, want)
		}
	})
}

func TestDamageGivesAnErrorOrAWholeTree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		_, written := drawTree(t)
		at := rapid.IntRange(0, len(written)-1).Draw(t, "at")
		if trees.Read(written[:at], new(tree.Rel)) == nil || trees.Read(append(slices.Clone(written), 0), new(tree.Rel)) == nil {
			t.Fatal("a message that was cut or added to was read")
		}
		for b := range 256 {
			written[at] = byte(b)
			var got tree.Rel
			if trees.Read(written, &got) != nil {
				continue
			}
			if again, err := trees.Append(nil, &got); err != nil || trees.Read(again, new(tree.Rel)) != nil {
				t.Fatalf("%x was read, but cannot be sent on", written)
			}
		}
	})
}

func TestNestingIsBounded(t *testing.T) {
	type link struct{ Next *link }
	codec, loop := compact.For[link](), &link{}
	two, _ := codec.Append(nil, &link{loop})
	if err := codec.Read(bytes.Repeat(two[:3], 1<<20), new(link)); !pgerr.Is(err, pgerr.StatementTooComplex) {
		t.Errorf("reading gave %v", err)
	}
	loop.Next = loop
	if _, err := codec.Append(nil, loop); !pgerr.Is(err, pgerr.StatementTooComplex) {
		t.Errorf("writing gave %v", err)
	}
}

func TestFieldsGoByName(t *testing.T) {
	type older struct{ A, B int }
	type newer struct{ C, B, A int }
	var got older
	written, _ := compact.For[newer]().Append(nil, &newer{A: 1, B: 2})
	if err := compact.For[older]().Read(written, &got); err != nil || got != (older{1, 2}) {
		t.Errorf("got %v, %v", got, err)
	}
	written, _ = compact.For[newer]().Append(nil, &newer{C: 3})
	if err := compact.For[older]().Read(written, &got); err == nil || !strings.Contains(err.Error(), "does not know") {
		t.Errorf("a field that is unknown gave %v", err)
	}
}
