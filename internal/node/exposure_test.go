package node

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The checks come before any port is opened, so these addresses are never used.
func TestANodeIsClosedByDefault(t *testing.T) {
	const long, open = "a secret of a fair length", "0.0.0.0:32148"
	file := func(text string) string {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for _, c := range []struct {
		Config
		refusal string
	}{
		{Config{}, ""},
		{Config{PG: "[::1]:1", Secret: "s"}, ""},
		{Config{PG: ":1"}, "--pg :1 is beyond loopback, which needs --secret and --admin-password: run `tributary secret"},
		{Config{HTTP: "192.0.2.1:1", Secret: long}, "--http 192.0.2.1:1 is beyond loopback, which also needs --admin-password"},
		{Config{Peer: "[::]:1", AdminPassword: "p"}, "--peer [::]:1 is beyond loopback, which also needs --secret"},
		{Config{Peer: open, Secret: long, AdminPassword: "p", Join: []string{"192.0.2.1:1"}}, ""},
		{Config{Peer: open, SecretFile: file(long + "\n"), AdminPasswordFile: file("p\r\n")}, ""},
		{Config{Peer: open, Secret: "s", AdminPassword: "p"}, "fewer than 16"},
		{Config{Peer: open, SecretFile: file(long + "\ns"), AdminPassword: "p"}, "fewer than 16"},
		{Config{Peer: open, Secret: " ", AdminPassword: "p"}, "holds no secret"},
		{Config{Peer: open, Secret: long, AdminPasswordFile: file("\n")}, "must hold one line"},
		{Config{SecretFile: filepath.Join(t.TempDir(), "missing")}, "no such file"},
		{Config{Secret: long, SecretFile: file(long)}, "not both"},
		{Config{Advertise: "192.0.2.1"}, "needs --secret"},
		{Config{Advertise: "0.0.0.0", Secret: long}, "no address that other nodes can dial"},
		{Config{Join: []string{"192.0.2.1:1"}}, "needs that network's --secret"},
		{Config{Join: []string{"192.0.2.1:1"}, Secret: long}, "could not call back"},
	} {
		c.Data = "unused"
		config, err := c.complete()
		if n := (&Node{config: config}); err == nil {
			err = n.openSecret()
			_ = n.Stop()
		}
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%+v gives %v, want %q", c.Config, err, c.refusal)
		}
		if c.AdminPasswordFile != "" && err == nil && config.AdminPassword != "p" {
			t.Errorf("the password is read as %q", config.AdminPassword)
		}
	}
}
