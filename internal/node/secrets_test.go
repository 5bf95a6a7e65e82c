package node_test

import (
	"strings"
	"testing"

	"tributary/gateway/command/status"
	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/testsql/client"
)

func TestANodeWithoutTheSecretDoesNotJoinAndSaysWhy(t *testing.T) {
	member := nodetest.Start(t, node.Config{Name: "member", Secret: "right"})
	shown := func(n *node.Node, command string) string {
		return strings.Join(client.Connect(t, nodetest.URL(n, "postgres")).Must(command).Lines(true), "\n")
	}
	for secret, want := range map[string]string{"": "it has a secret, and this node has none", "wrong": "it has another secret"} {
		stranger := nodetest.Start(t, node.Config{Name: "stranger", Secret: secret, Join: []string{member.Peer}})
		for _, command := range []string{"get error log", "get processes"} {
			if got := shown(stranger, command); !strings.Contains(got, want) {
				t.Errorf("%s gives %s, want %q", command, got, want)
			}
		}
		if err := status.ProbeHTTP(t.Context(), stranger.HTTP); err == nil || !strings.Contains(err.Error(), "503") {
			t.Errorf("/healthz gives %v", err)
		}
		for n, name := range map[*node.Node]string{member: "member", stranger: "stranger"} {
			if got := shown(n, "select name from tributary.nodes"); got != name {
				t.Errorf("%s knows of %q", name, got)
			}
		}
	}
	if err := status.ProbeHTTP(t.Context(), member.HTTP); err != nil {
		t.Error(err)
	}
	if got := shown(member, "get error log"); strings.Count(got, "refused a caller") != 1 {
		t.Errorf("the member logged %s", got)
	}
}
