package sqlite_test

import (
	"fmt"
	"testing"

	driver "zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/store/sqlite"
	"tributary/operator/store/storetest"
)

func TestOtherProgramsSpellings(t *testing.T) {
	const moment, refused = "2026-08-11 21:05:00", ""
	cases := []struct{ declared, value, want string }{
		{"datetime", "'2026-08-11 21:05:00'", moment},
		{"datetime", "'2026-08-11T21:05Z'", moment},
		{"timestamp", "'2026-08-11T23:05:00.000+02:00'", moment},
		{"timestamp", "'2026-08-11 23:05:00 +0200 CEST m=+0.001'", moment},
		{"timestamp", "'2026-08-11 21:05:00 +0000 UTC'", moment},
		{"timestamp", "'2026/08/11 21:05'", moment},
		{"datetime", "julianday('2026-08-11 21:05:00')", moment},
		{"datetime", "unixepoch('2026-08-11 21:05:00')", moment},
		{"datetime", "unixepoch('2026-08-11 21:05:00') + 0.25", moment + ".25"},
		{"datetime", "unixepoch('2026-08-11 21:05:00') * 1000 + 1", moment + ".001"},
		{"datetime", "unixepoch('2026-08-11 21:05:00') * 1000000 + 1", moment + ".000001"},
		{"datetime", "unixepoch('2026-08-11 21:05:00') * 1000000000 + 1000", moment + ".000001"},
		{"timestamptz", "'2026-08-11 23:05+02'", moment + "+00"},
		{"datetime", "20260811", refused},
		{"datetime", "'01/02/2026'", refused},
		{"datetime", "'now'", refused},
		{"datetime", "''", refused},
		{"date", "'2026-08-11 00:00:00'", "2026-08-11"},
		{"date", "julianday('1969-08-11')", "1969-08-11"},
		{"date", "'2026-08-11 21:05:00'", refused},
		{"time", "'21:05'", "21:05:00"},
		{"time", "2105", refused},
		{"boolean", "'TRUE'", "t"},
		{"boolean", "'n'", "f"},
		{"bool", "1.0", "t"},
		{"boolean", "2", refused},
		{"decimal(10,2)", "0.1 + 0.2", "0.30000000000000004"},
		{"numeric", "'many'", refused},
		{"int", "5000000000", "5000000000"},
		{"integer", "1.5", refused},
		{"integer", "'x'", refused},
		{"real", "'x'", refused},
		{"varchar(2)", "12345", "12345"},
		{"text", "cast(x'ff' as text)", refused},
		{"text", "x'00'", refused},
		{"json", `'{"b":1,"a":2}'`, `{"a": 2, "b": 1}`},
	}
	folder := sqlite.Folder(t.TempDir())
	other, err := driver.OpenConn(folder.Path("d"))
	storetest.Must(t, err)
	var script string
	for i, c := range cases {
		script += fmt.Sprintf("create table t%d (v %s); insert into t%[1]d values (%[3]s);", i, c.declared, c.value)
	}
	storetest.Must(t, sqlitex.ExecuteScript(other, script, nil))
	storetest.Must(t, other.Close())
	snapshot, err := storetest.Open(t, folder, "d").Snapshot(t.Context())
	storetest.Must(t, err)
	defer snapshot.Close()

	for i, c := range cases {
		name := fmt.Sprint("t", i)
		described, err := snapshot.Describe(name)
		storetest.Must(t, err)
		column := tree.Column{ID: 1, Name: "v", Type: described.Columns[0].Type}
		scan := &tree.Rel{Op: tree.Scan, Table: &tree.TableRef{Name: name}, Columns: []tree.Column{column}, Attrs: []tree.Attr{{ID: "v"}}}
		stream, _, err := snapshot.QueryForeign(scan, datetime.UTC)
		storetest.Must(t, err)
		found, err := rows.Collect(stream)
		got := refused
		if !pgerr.Is(err, pgerr.DataException) {
			storetest.Must(t, err)
			got = types.Format(column.Type, found[0][0], types.Context{Zone: datetime.UTC})
		}
		if got != c.want {
			t.Errorf("%s in a column of %s reads as %q (%v), want %q", c.value, c.declared, got, err, c.want)
		}
	}
}
