package arithmetic_test

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tributary/dialect/function"
	"tributary/dialect/function/arithmetic"
	"tributary/dialect/function/functiontest"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/engine/formtest"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestAgreesWithPostgres(t *testing.T) { functiontest.Check(t, suite()) }

func TestDuckDBForms(t *testing.T) { formtest.Check(t, suite()) }

func suite() functiontest.Suite {
	extra := map[string]functiontest.Args{
		"<<":    {1: {"15", "16", "31", "32", "63", "64"}},
		">>":    {1: {"15", "16", "31", "32", "63", "64"}},
		"round": {0: {"-0.5", "1.5", "0.49999999999999994", "4503599627370497", "999.9999"}, 1: {"-2", "-40", "4", "30"}},
		"exp":   {0: {"709", "710", "-745", "-746", "5999", "6000", "-5999", "-6000", "123.456"}},
		"power": {0: {"10", "1.0000000001", "0.999", "1.5"}, 1: {"17", "-3", "1000", "-1000", "100000", "4294967297", "0.25"}},
	}
	for _, name := range strings.Fields("sind cosd tand cotd") {
		extra[name] = functiontest.Args{0: strings.Fields("30 45 60 90 135 180 210 270 360 -45 -90 -180 -270 29.9 60.1 725.5")}
	}
	for _, name := range strings.Fields("asind acosd ln log10 sqrt") {
		extra[name] = functiontest.Args{0: strings.Fields("-0.5 0.75 -0.75 0.9 1.1 1.0000001 0.99999 1000 22026.47 1e-300")}
	}
	ends := append(strings.Fields("-2 0 5 1.50"), functiontest.Null)
	return functiontest.Suite{
		Entries:  arithmetic.Entries(),
		Extra:    extra,
		Only:     map[string]functiontest.Args{"generate_series": {0: ends, 1: ends, 2: strings.Fields("0 1 -1 3 0.7")}},
		Messages: true,
		Spelling: func(f *function.Function, args int) string {
			if f.Name != "greatest" && f.Name != "least" {
				return ""
			}
			return f.Name + "(" + strings.Join([]string{"$1", "$2"}[:args], ", ") + ")"
		},
		// Where the width of a bucket overflows, PostgreSQL converts NaN or infinity to an integer.
		Excused: func(c functiontest.Case, want, got functiontest.Outcome) bool {
			return c.Entry.Name == "width_bucket" && got.Err != nil && got.Err.Code == pgerr.NumericValueOutOfRange &&
				slices.Equal(want.Values, []string{strconv.Itoa(-1 << 31)})
		},
	}
}

// A missing or an extra overload would change which one a call resolves to.
func TestHasPostgresOverloads(t *testing.T) {
	var ours, names []string
	for _, f := range arithmetic.Entries() {
		if !f.Variadic && !slices.ContainsFunc(f.Args, function.Polymorphic) {
			ours, names = append(ours, f.Signature()), append(names, f.Name)
		}
	}
	theirs := functiontest.NewOracle(t, "UTC").Ask(functiontest.Query{Args: []string{strings.Join(names, " ")}, SQL: `
		with entries(name, args) as (
			select proname, proargtypes::oid[] from pg_proc
			union all select oprname, array_remove(array[oprleft, oprright], 0) from pg_operator)
		select name || '(' || array_to_string(array(
			select typname from unnest(args) with ordinality a(oid, n) join pg_type using (oid) order by n), ',') || ')'
		from entries
		where name = any(string_to_array($1, ' ')) and args <@ '{int2,int4,int8,float4,float8,numeric}'::regtype[]::oid[]`,
	})[0]
	slices.Sort(ours)
	if slices.Sort(theirs.Values); !slices.Equal(ours, theirs.Values) {
		t.Errorf("the signatures are\n%v\nand in PostgreSQL\n%v %v", ours, theirs.Values, theirs.Err)
	}
}

func TestResultsStaySized(t *testing.T) {
	column := func(t types.Type) *tree.Expr { return tree.Column{ID: 1, Type: t}.Ref() }
	literal := func(t types.Type, text string) *tree.Expr {
		v, err := types.Parse(t, text, types.Context{})
		if err != nil {
			panic(err)
		}
		return tree.Const(t, v)
	}
	price, wide := column(types.Decimal(10, 2)), column(types.Decimal(38, 2))
	for _, c := range []struct {
		name string
		args []*tree.Expr
		want string
	}{
		{"+", []*tree.Expr{price, literal(types.Numeric, "0.125")}, "numeric(12,3)"},
		{"*", []*tree.Expr{price, tree.Cast(column(types.Int4), types.Numeric)}, "numeric(20,2)"},
		{"*", []*tree.Expr{price, tree.Cast(literal(types.Int8, "100"), types.Decimal(19, 0))}, "numeric(13,2)"},
		{"%", []*tree.Expr{wide, literal(types.Numeric, "7")}, "numeric(3,2)"},
		{"round", []*tree.Expr{price, literal(types.Int4, "1")}, "numeric(10,1)"},
		{"round", []*tree.Expr{price, column(types.Int4)}, "numeric"},
		{"+", []*tree.Expr{wide, price}, "numeric"},
		{"%", []*tree.Expr{column(types.Numeric), price}, "numeric"},
		{"*", []*tree.Expr{price, tree.Cast(column(types.Float8), types.Numeric)}, "numeric"},
	} {
		signature, entries := function.Signature(c.name, tree.TypesOf(c.args)...), arithmetic.Entries()
		f := entries[slices.IndexFunc(entries, func(f *function.Function) bool { return f.Signature() == signature })]
		if got := f.ResultFor(c.args).String(); got != c.want {
			t.Errorf("%s of %v gives %s, want %s", c.name, tree.TypesOf(c.args), got, c.want)
		}
	}
}
