package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	duck "github.com/duckdb/duckdb-go-bindings"
)

func TestDuckDBKeepsToItsFolder(t *testing.T) {
	file := filepath.Join(t.TempDir(), "outside.txt")
	if err := os.WriteFile(file, []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	allowed := filepath.Join(filepath.Dir(file), "out")
	if err := os.Mkdir(allowed, 0o700); err != nil {
		t.Fatal(err)
	}
	d, err := openDatabase(Config{TempDir: t.TempDir(), FileDir: allowed})
	if err != nil {
		t.Fatal(err)
	}
	defer d.close()
	conn, err := d.connect()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.release(true)
	for sql, want := range map[string]string{
		"SELECT * FROM read_text('" + file + "')":                   "Permission",
		"SELECT * FROM read_text('" + allowed + "/../outside.txt')": "Permission",
		"COPY (SELECT 1) TO '" + file + "'":                         "Permission",
		"LOAD '" + file + "'":                                       "Permission",
		"SET memory_limit = '1GB'":                                  "locked",
	} {
		var result duck.Result
		duck.Query(conn.handle, sql, &result)
		if got := duck.ResultError(&result); !strings.Contains(got, want) {
			t.Errorf("%s gave %q, want a refusal", sql, got)
		}
		duck.DestroyResult(&result)
	}
}
