package database_test

import (
	"fmt"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/operator/store/storetest"
)

func (f *fixture) expectDuplicate(err error, want pgerr.Error) {
	f.Helper()
	want.Code, want.Table = pgerr.UniqueViolation, "t"
	if got := refused(f, err, want.Code); *got != want {
		f.Fatalf("got %#v\nwant %#v", *got, want)
	}
}

func violation(constraint, detail string, row int64) pgerr.Error {
	return pgerr.Error{
		Message: `duplicate key value violates unique constraint "` + constraint + `"`, Constraint: constraint,
		Detail: "Key " + detail + " already exists.", Row: row,
	}
}

func TestTheFirstDuplicateIsNamed(t *testing.T) {
	onBothStores(t, func(f *fixture) {
		def := readings(key("t_pkey", "id"), key("t_v_key", "v"))
		must(f, f.insert(def, nil, "-1||x", "-2||", "-3||"))
		lines := make([]string, 3000)
		for i := range lines {
			lines[i] = fmt.Sprintf("%d||", i)
		}
		lines[2500] = "7||"
		f.expectDuplicate(f.insert(def, nil, lines...), violation("t_pkey", "(id)=(7)", 2501))
		lines[2400] = "2400||x"
		f.expectDuplicate(f.insert(def, nil, lines...), violation("t_v_key", "(v)=(x)", 2401))
		f.expectDuplicate(f.insert(def, nil, "1||", "2||", "1||"), violation("t_pkey", "(id)=(1)", 3))
		f.expect(def, "-3||", "-2||", "-1||x")
	})
}

func TestKeysHoldAcrossSegments(t *testing.T) {
	onBothStores(t, func(f *fixture) {
		def := readings(key("t_pkey", "id", "ts"))
		rules, lines := []*schema.Partitioning{nil, daily, monthly}, []string{"0|2026-08-11|", "1|2026-08-11|", "2|2026-08-11|"}
		for i, rule := range rules {
			must(f, f.insert(def, rule, lines[i]))
		}
		for _, rule := range rules {
			for i, line := range lines {
				detail := fmt.Sprintf("(id, ts)=(%d, 2026-08-11 00:00:00)", i)
				f.expectDuplicate(f.insert(def, rule, "0|2026-08-12|", line), violation("t_pkey", detail, 2))
			}
		}
		stored := f.read(def)
		found, err := f.snapshot().Lookup(def, def.Indexes[0], f.parse(def, lines[2], "1||", lines[0], "1|2026-08-12|", lines[1], lines[2]))
		must(f, err)
		storetest.Same(f, "looked up", found, []rows.Row{stored[2], nil, stored[0], nil, stored[1], stored[2]})
	})
}

func TestANewKeyMeetsOldRows(t *testing.T) {
	onBothStores(t, func(f *fixture) {
		def := readings()
		must(f, f.insert(def, daily, "1|2026-08-11|a", "1|2026-08-12|b", "2|2026-08-12|", "3|2026-08-12|"))
		failure := pgerr.Error{Message: `could not create unique index "k"`, Constraint: "k", Detail: "Key (id)=(1) is duplicated."}
		f.expectDuplicate(f.db.Define(f.Context(), readings(key("k", "id"))), failure)
		failure.Detail = "Key (ts)=(2026-08-12 00:00:00) is duplicated."
		f.expectDuplicate(f.db.Define(f.Context(), readings(key("k", "ts"))), failure)

		must(f, f.db.Define(f.Context(), readings(key("k", "v"))))
		f.expectDuplicate(f.insert(def, daily, "4|2026-08-13|a"), violation("k", "(v)=(a)", 1))
		f.expectDuplicate(f.insert(def, daily, "4|2026-08-13|c", "5|2026-08-14|c"), violation("k", "(v)=(c)", 2))
		must(f, f.db.Define(f.Context(), def))
		must(f, f.insert(def, daily, "4|2026-08-11|a"))
	})
}

func TestKeysGoByEqualityAndNotBySpelling(t *testing.T) {
	onBothStores(t, func(f *fixture) {
		for i, test := range []struct {
			t    types.Type
			a, b string
		}{{types.Float8, "0", "-0"}, {types.Float4, "NaN", "NaN"}, {types.Bpchar, "a", "a "}, {types.Decimal(5, 2), "1", "1.0"}, {types.Numeric, "1", "1.0"}} {
			def := table(fmt.Sprint("t", i), column("k", test.t))
			def.Indexes = []schema.Index{key("k", "k")}
			must(f, f.insert(def, nil, test.a))
			_ = refused(f, f.insert(def, nil, test.b), pgerr.UniqueViolation)
		}
	})
}
