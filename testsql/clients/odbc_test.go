package clients

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"tributary/internal/pgtest"
)

const odbcDriver = "PostgreSQL Unicode"

func needODBC(t *testing.T) {
	if _, err := os.Stat("/usr/include/sqlext.h"); err != nil || exec.Command("odbcinst", "-q", "-d", "-n", odbcDriver).Run() != nil {
		pgtest.Missing(t, "psqlODBC (Debian: odbc-postgresql, unixodbc and unixodbc-dev)")
	}
}

func TestODBC(t *testing.T) {
	needODBC(t)
	program := filepath.Join(t.TempDir(), "account")
	output(t, exec.Command("cc", "-o", program, "testdata/odbc/account.c", "-lodbc"))
	for name, options := range map[string]string{
		"defaults":           "",
		"declare-and-fetch":  "UseDeclareFetch=1;Fetch=7",
		"parameters-in-text": "UseServerSidePrepare=0",
	} {
		t.Run(name, func(t *testing.T) {
			compare(t, func(s side) string {
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				// Debian's settings have the driver leave a log in /tmp.
				return output(t, exec.CommandContext(ctx, program, fmt.Sprintf("Driver={%s};Server=%s;Port=%s;Database=%s;Uid=%s;CommLog=0;%s",
					odbcDriver, s.url.Hostname(), s.url.Port(), s.database, s.url.User.Username(), options)))
			})
		})
	}
}
