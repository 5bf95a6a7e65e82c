package formtest

import (
	"testing"

	"tributary/dialect/builtin"
	"tributary/dialect/function/functiontest"
	"tributary/internal/engine"
)

// The engine uses the table's own entry, so giving a copy of it another's Go code makes its form wrong.
func TestFindsWrongForms(t *testing.T) {
	e, err := engine.Open(engine.Config{TempDir: t.TempDir(), NoShortPath: true})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	for other, want := range map[string]string{
		"+(int4,int4)": "",
		"-(int4,int4)": `("-1"), but $1 + $2 gives ("1")`,
		"+(int8,int8)": "but $1 + $2 gives integer out of range",
		"+(int2,int2)": "smallint out of range (SQLSTATE 22003), but",
	} {
		f := *builtin.Lookup("+(int4,int4)")
		f.Eval = builtin.Lookup(other).Eval
		r := &functiontest.Recorder{TB: t}
		c := checker{Complaints: functiontest.Complaints{T: r}, engine: e}
		c.check(callsOf(functiontest.Suite{}.Grids(t, &f, functiontest.NewEnv(t, "UTC"))[0]))
		r.Expect(want)
	}
}
