package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tributary/internal/node"
	"tributary/internal/node/nodetest"
)

func TestToolsLogIn(t *testing.T) {
	folder := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(folder, name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	n := nodetest.Start(t, node.Config{Name: "locked", Data: filepath.Join(folder, "node"), AdminPassword: "right"})
	authority, archive := filepath.Join(folder, "node", "tls", "ca.pem"), filepath.Join(folder, "archive")
	load := "load " + write("rows.csv", "a,b\n1,2\n3,4\n") + " --dbms d --table t --http "
	for _, c := range []struct {
		environment, args, want string
		succeeds                bool
	}{
		{"", load + n.HTTP, `password authentication failed for user "admin"`, false},
		{"TRIBUTARY_PASSWORD=right", load + "https://" + n.HTTP, "--ca-file", false},
		{"TRIBUTARY_PASSWORD=right", load + n.HTTP + " --ca-file " + authority, "2 rows", true},
		{"PGPASSWORD=right PGSSLMODE=verify-full PGSSLROOTCERT=" + authority, "shell " + n.PG + " -d d -c select(sum(a*100+b))from\"t\"", "406", true},
		{"PGPASSWORD=wrong", "shell " + n.PG + " -U nobody -c help", `password authentication failed for user "nobody"`, false},
		{"TRIBUTARY_ADMIN_PASSWORD=right", "backup " + archive + " --http " + n.HTTP, "saved node", true},
		{"TRIBUTARY_ADMIN_PASSWORD=right", "backup " + archive + " -U ann --http " + n.HTTP, `failed for user "ann"`, false},
		{"", "backup " + archive + " --http " + n.HTTP + " --ca-file " + authority + " --password-file " + write("password", "right\n"), "saved node", true},
		{"", "serve --clear-text-from 192.0.2.1,192.0.2.0/24,north", `"north" is neither`, false},
	} {
		output, err := program(t, strings.Fields(c.environment), strings.Fields(c.args)...).CombinedOutput()
		if (err == nil) != c.succeeds || !strings.Contains(string(output), c.want) {
			t.Errorf("%s %s gives %v: %s", c.environment, c.args, err, output)
		}
	}
}
