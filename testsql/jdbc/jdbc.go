// Package jdbc builds Java programs against Debian's pgJDBC, for tests and benchmarks.
package jdbc

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"tributary/internal/pgtest"
)

const driver = "/usr/share/java/postgresql.jar"

// Compile builds the sources in a folder, and gives the class path that runs them.
func Compile(t testing.TB, folder string) string {
	t.Helper()
	if _, err := exec.LookPath("javac"); err != nil {
		pgtest.Missing(t, "a JDK (Debian: default-jdk-headless)")
	}
	if _, err := os.Stat(driver); err != nil {
		pgtest.Missing(t, "pgJDBC (Debian: libpostgresql-jdbc-java)")
	}
	sources, err := filepath.Glob(filepath.Join(folder, "*.java"))
	if err != nil {
		t.Fatal(err)
	}
	classes := t.TempDir()
	args := append([]string{"-J-XX:TieredStopAtLevel=1", "-cp", driver, "-d", classes}, sources...)
	if out, err := exec.CommandContext(t.Context(), "javac", args...).CombinedOutput(); err != nil {
		t.Fatalf("javac: %v\n%s", err, out)
	}
	return classes + string(os.PathListSeparator) + driver
}

// URL spells a postgres:// address as JDBC does.
func URL(address *url.URL) string {
	return "jdbc:postgresql://" + address.Host + address.Path + "?user=" + url.QueryEscape(address.User.Username())
}
