package faults_test

import (
	"testing"

	"tributary/testsql/client"
	"tributary/testsql/process"
)

func TestAKilledNodeIsRetiredWithoutForce(t *testing.T) {
	t.Parallel()
	stays := process.New(t, "stays")
	goes := process.New(t, "goes", "--role", "query", "--join", stays.Peer)
	start(stays, goes)
	c := client.Connect(t, stays.URL("postgres"))
	if a := c.Simple("retire node goes"); a.Err == nil || a.Err.Code != "55006" {
		t.Fatalf("retiring a running node gives %q and %v", text(a), a.Err)
	}
	goes.Kill()
	c.Must("retire node goes")
}
