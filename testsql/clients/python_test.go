package clients

import (
	"context"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"tributary/internal/pgtest"
)

// debianPython is the interpreter for which Debian's packages are installed, whichever comes first on the path.
const debianPython = "/usr/bin/python3"

func needPython(t *testing.T, module string) {
	found := "import importlib.util, sys; sys.exit(importlib.util.find_spec(sys.argv[1]) is None)"
	if exec.CommandContext(t.Context(), debianPython, "-c", found, module).Run() != nil {
		pgtest.Missing(t, "Debian's python3-"+module)
	}
}

func comparePython(t *testing.T, module, program string) {
	needPython(t, module)
	compare(t, func(s side) string {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		return output(t, exec.CommandContext(ctx, debianPython, "-B", filepath.Join("testdata", "python", program), s.url.String()))
	})
}

func TestPsycopg2(t *testing.T)   { comparePython(t, "psycopg2", "with_psycopg2.py") }
func TestPsycopg3(t *testing.T)   { comparePython(t, "psycopg", "with_psycopg3.py") }
func TestSQLAlchemy(t *testing.T) { comparePython(t, "sqlalchemy", "with_sqlalchemy.py") }
