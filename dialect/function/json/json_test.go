package json_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"tributary/dialect/builtin"
	"tributary/dialect/function"
	"tributary/dialect/function/functiontest"
	"tributary/dialect/function/json"
	"tributary/dialect/types"
	"tributary/internal/engine/formtest"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var (
	documents = []string{
		`1.5`, `["a"]`, `[[2], 1.0]`, `[[]]`, `{"b": {}}`, `{"b": {"a": [2]}}`, `[{"a": null, "b": 1}, {"a": 10}]`, `[{"a": 1}]`,
		"\n[ 1e2 , { \"a\" : [ ] } ,\"x,]\\\"\" ]\t", `{ "b" : {"a":[7]}, "b": 2, "\u0061": "\u00e9\/", "": { } }`, `{"a": "\u0000"}`, `{"a\"b": 1}`,
	}
	keys  = []string{"b", "0", "-1", `a"b`}
	paths = strings.Split(`{a}|{b}|{b,a}|{b,a,0}|{b,a,-1}|{b,a,9}|{b,a,-9}|{b,a,x}|{b,NULL}|{a,NULL}|{b,c}|{c,d}|{0}|{-1}|{3,0}|{" +1"}|{"1 "}|{1,a}|{a,abc}`, "|")
)

func suite() functiontest.Suite {
	// The record functions need a column definition list, so the SQL scripts test them.
	entries := slices.DeleteFunc(json.Entries(), func(f *function.Function) bool {
		return strings.Contains(f.Name, "to_record") || f.Name == "row_to_json"
	})
	s := functiontest.Suite{Entries: entries, Messages: true, Extra: map[string]functiontest.Args{}, Only: map[string]functiontest.Args{}}
	for _, f := range entries {
		extra := functiontest.Args{}
		for i, t := range f.Args {
			switch {
			case t.Is(types.KindJSON, types.KindJSONB):
				extra[i] = documents
			case t.Is(types.KindText):
				extra[i], extra[i+1] = keys, keys
			case t.Array && t.Kind == types.KindText:
				extra[i] = paths
			}
		}
		s.Extra[f.Signature()] = extra
	}
	replacement := []string{`{"x": 1}`, functiontest.Null}
	s.Only["jsonb_set_lax"] = functiontest.Args{2: replacement,
		4: {"use_json_null", "delete_key", "return_target", "raise_exception", "other", functiontest.Null}}
	for _, name := range []string{"jsonb_set", "jsonb_insert"} {
		s.Only[name] = functiontest.Args{2: replacement[:1], 3: {"t", "f"}}
		delete(s.Extra[builtin.Named(name)[0].Signature()], 2)
	}
	return s
}

func TestAgreesWithPostgres(t *testing.T) { functiontest.Check(t, suite()) }

func TestDuckDBForms(t *testing.T) { formtest.Check(t, suite()) }

func TestEveryTypeAsValueAndKey(t *testing.T) {
	for _, zone := range []string{"UTC", "America/St_Johns"} {
		env, oracle, complaints := functiontest.NewEnv(t, zone), functiontest.NewOracle(t, zone), functiontest.Complaints{T: t}
		for _, name := range []string{"json_build_object", "jsonb_build_object"} {
			for _, kind := range strings.Fields("bool int2 int8 float4 bpchar bytea date time timestamp timestamptz interval uuid json jsonb oid") {
				one := types.Type{Kind: types.Kind(kind)}
				for _, actual := range [][]types.Type{{one, types.Text}, {types.Text, one}, {types.Text, types.ArrayOf(one)}} {
					f := &function.Function{Name: name, Args: actual, Result: builtin.Named(name)[0].Result, SeesNull: true, Eval: builtin.Named(name)[0].Eval}
					grid := functiontest.Suite{}.Grids(t, f, env)[0]
					queries := make([]functiontest.Query, len(grid))
					for i, c := range grid {
						queries[i] = functiontest.Query{SQL: "select " + name + "($1, $2)", Types: actual, Args: c.Texts()}
					}
					for i, want := range oracle.Ask(queries...) {
						if got := grid[i].Outcome(); !got.Matches(want) {
							complaints.Add("%s = %s, want %s", grid[i], got, want)
						}
					}
				}
			}
		}
	}
}

func BenchmarkMemberAsText(b *testing.B) {
	eval := builtin.Lookup("->>(jsonb,text)").Eval
	args := []types.Value{types.NewStr(`{"fw": "1.4.2", "rssi": -71, "tags": ["roof", "north"], "state": "running"}`), types.NewStr("state")}
	b.ReportAllocs()
	for b.Loop() {
		if v, err := eval(nil, args); err != nil || v.Str() != "running" {
			b.Fatal(v, err)
		}
	}
}
