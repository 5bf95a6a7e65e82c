package main

import (
	"strings"
	"testing"
)

func TestHelpIsACommandToo(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"", "serve", "load"} {
		want, _ := program(t, nil, strings.Fields(command+" --help")...).Output()
		got, err := program(t, nil, strings.Fields("help "+command)...).Output()
		if err != nil || string(got) != string(want) || !strings.HasPrefix(string(got), "Usage: tributary "+command) {
			t.Errorf("help %s gives %v: %s\nwant %s", command, err, got, want)
		}
	}
	if got, err := program(t, nil, "help", "sevre").CombinedOutput(); err == nil || !strings.Contains(string(got), `"serve"`) {
		t.Errorf("help for a misspelt command gives %v: %s", err, got)
	}
}
