package main

import (
	"regexp"
	"testing"
)

func TestVersionNamesEveryPart(t *testing.T) {
	t.Parallel()
	want := regexp.MustCompile(`^tributary \d+\.\d+\.\d+\ncommit: \S+\ngo: go1\..*\nduckdb: v\d+\.\d+\.\d+\ndata format: \d+\npeer protocol: \d+\n$`)
	for _, arg := range []string{"version", "--version"} {
		// Deployments often have such a variable, and it is no setting.
		if output, err := program(t, []string{"TRIBUTARY_VERSION=1.2"}, arg).Output(); err != nil || !want.Match(output) {
			t.Errorf("%s gives %v: %s", arg, err, output)
		}
	}
}
