package types_test

import (
	"fmt"
	"slices"
	"testing"

	"tributary/dialect/datetime"
	"tributary/dialect/function/functiontest"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

func sizedTypes(t *testing.T) (list []types.Type) {
	for _, c := range []struct {
		name      string
		modifiers []int32
	}{
		{"numeric", []int32{5, 2}}, {"numeric", []int32{4, 4}}, {"numeric", []int32{38}}, {"numeric", []int32{6, 1}},
		{"varchar", []int32{3}}, {"bpchar", []int32{5}}, {"time", []int32{0}}, {"timestamp", []int32{2}}, {"timestamptz", []int32{0}},
		{"interval", []int32{int32(datetime.AllFields), 0}}, {"interval", []int32{int32(datetime.DayField)}},
		{"interval", []int32{int32(datetime.MinuteField | datetime.SecondField), 2}},
		{"_varchar", []int32{2}}, {"_numeric", []int32{5, 2}},
	} {
		typ, err := types.ByName(c.name, c.modifiers)
		if err != nil {
			t.Fatal(err)
		}
		list = append(list, typ)
	}
	return list
}

// castTypes has a few of the arrays only, as they all convert alike.
func castTypes(t *testing.T) []types.Type {
	return slices.DeleteFunc(append(plainTypes(), sizedTypes(t)...), func(t types.Type) bool {
		return t.Array && !t.Element().Is(types.KindInt4, types.KindNumeric, types.KindText, types.KindVarchar, types.KindDate)
	})
}

func TestCatalogAsPostgres(t *testing.T) {
	var all comparison
	for _, typ := range slices.Concat(plainTypes(), sizedTypes(t), []types.Type{types.Record, types.ArrayOf(types.Record), types.Void, types.Unknown}) {
		all.add(query{
			SQL:  "select format_type(oid, nullif($2, -1)), typlen, typcategory, typispreferred::text from pg_type where oid = $1",
			Args: []string{fmt.Sprint(typ.OID()), fmt.Sprint(typ.Modifier())},
		}, outcome{Values: []string{typ.String(), fmt.Sprint(typ.Length()), string(typ.Category()), fmt.Sprint(typ.Preferred())}})
		bare, _ := types.ByOID(typ.OID())
		if back, err := bare.WithModifier(typ.Modifier()); err != nil || !back.Equal(typ) {
			t.Errorf("%s comes back from its OID and typmod as %s, %v", typ, back, err)
		}
	}
	all.check(t, functiontest.NewOracle(t, "UTC"), outcome.Matches)
}

func TestBadTypeNames(t *testing.T) {
	for _, c := range []struct {
		name      string
		modifiers []int32
		want      pgerr.Code
	}{
		{"nonesuch", nil, pgerr.UndefinedObject}, {"_void", nil, pgerr.UndefinedObject},
		{"inet", nil, pgerr.FeatureNotSupported}, {"_timetz", nil, pgerr.FeatureNotSupported},
		{"numeric", []int32{39}, pgerr.FeatureNotSupported}, {"numeric", []int32{5, -1}, pgerr.FeatureNotSupported},
		{"numeric", []int32{2, 3}, pgerr.FeatureNotSupported}, {"numeric", []int32{0}, pgerr.InvalidParameterValue},
		{"varchar", []int32{0}, pgerr.InvalidParameterValue}, {"text", []int32{1}, pgerr.SyntaxError},
	} {
		if _, err := types.ByName(c.name, c.modifiers); !pgerr.Is(err, c.want) {
			t.Errorf("%s%v gives %v, want %s", c.name, c.modifiers, err, c.want)
		}
	}
}

// TestCoercionsAsPostgres tries each conversion as a function's argument, in an INSERT and as a cast.
func TestCoercionsAsPostgres(t *testing.T) {
	oracle, list := functiontest.NewOracle(t, "UTC"), slices.DeleteFunc(castTypes(t), func(t types.Type) bool { return t.Sized })
	for i, to := range list {
		queries := []query{
			{SQL: fmt.Sprintf("create function pg_temp.f%d(%s) returns int language sql as 'select 1'", i, to.CastName())},
			{SQL: fmt.Sprintf("create temp table t%d (c %s)", i, to.CastName())},
		}
		for _, from := range list {
			for _, sql := range []string{"select $1::" + to.CastName(), fmt.Sprintf("insert into t%d values ($1)", i), fmt.Sprintf("select pg_temp.f%d($1)", i)} {
				queries = append(queries, query{SQL: sql, Types: []types.Type{from}, Args: []string{functiontest.Null}})
			}
		}
		outcomes := oracle.Ask(queries...)[2:]
		for j, from := range list {
			want := types.NoCoercion
			for _, o := range outcomes[3*j : 3*j+3] {
				if o.Err == nil {
					want++
				}
			}
			if got := types.CoercionOf(from, to); got != want || (types.Caster(from, to, true) == nil) != (want == types.NoCoercion) {
				t.Errorf("%s to %s has coercion %d, want %d", from, to, got, want)
			}
		}
	}
}

func TestCastsAsPostgres(t *testing.T) {
	const zone = "America/New_York"
	oracle, c, list := functiontest.NewOracle(t, zone), functiontest.NewEnv(t, zone).Types(), castTypes(t)
	for _, to := range list {
		t.Run(to.String(), func(t *testing.T) {
			var all comparison
			for _, from := range list {
				convert, store := types.Caster(from, to, true), types.Caster(from, to, false)
				// An object's name needs a catalog.
				if convert == nil || to.IsObjectID() && !to.Is(types.KindOID) && from.Category() != 'N' {
					continue
				}
				for _, v := range sampleValues(from, c) {
					converted, err := convert(v, c)
					if to.IsObjectID() && err == nil && converted.Int() < 20000 {
						continue
					}
					// PostgreSQL copies even a byte that text cannot hold.
					if from.Is(types.KindChar) && to.Is(types.KindBpchar) && len(v.Str()) != 1 {
						continue
					}
					q := query{SQL: "select $1::" + to.CastName(), Types: []types.Type{from}, Args: []string{types.Format(from, v, c)}}
					all.add(q, functiontest.OutcomeOf(to, converted, err, c))
					if _, err := store(v, c); err != nil && types.SafeCast(from, to) {
						t.Errorf("the cast from %s is called safe, but of %q fails: %v", from, q.Args, err)
					}
				}
			}
			all.check(t, oracle, matchesOrRefuses)
		})
	}
}

func TestLiteralsAsPostgres(t *testing.T) {
	var all comparison
	for _, typ := range sizedTypes(t) {
		for _, text := range []string{"12", "123456", "{12345}"} {
			v, err := types.Caster(types.Unknown, typ, true)(types.NewStr(text), types.Context{})
			all.add(query{SQL: fmt.Sprintf("select '%s'::%s", text, typ)}, functiontest.OutcomeOf(typ, v, err, types.Context{}))
		}
	}
	all.check(t, functiontest.NewOracle(t, "UTC"), outcome.Agrees)
}

func TestAssignsAsPostgres(t *testing.T) {
	oracle := functiontest.NewOracle(t, "UTC")
	for i, typ := range sizedTypes(t) {
		var all comparison
		all.add(query{SQL: fmt.Sprintf("create temp table t%d (c %s)", i, typ)}, outcome{})
		for _, text := range append(functiontest.Samples(typ), "ab      ", "7") {
			if text != functiontest.Null && (typ.IsString() || text != "ab      ") {
				v, err := types.Parse(typ, text, types.Context{})
				insert := fmt.Sprintf("insert into t%d values ($$%s$$) returning c", i, text)
				all.add(query{SQL: insert}, functiontest.OutcomeOf(typ, v, err, types.Context{}))
			}
		}
		all.check(t, oracle, outcome.Matches)
	}
}
