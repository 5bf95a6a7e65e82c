package main

import (
	"slices"
	"strings"
	"testing"
)

func TestCompletionOffersWhatMayComeNext(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"tributary se":                    "secret serve",
		"tributary serve --admin-p":       "--admin-password --admin-password-file",
		"tributary serve --copies a":      "always auto",
		"tributary load --format=":        "csv json parquet",
		"tributary completion ":           "bash fish zsh",
		"tributary serve --secret-file s": "",
	} {
		output, err := program(t, []string{"COMP_LINE=" + line}).Output()
		if got := strings.Join(slices.Sorted(strings.FieldsSeq(string(output))), " "); err != nil || got != want {
			t.Errorf("%q gives %q, %v", line, got, err)
		}
	}
}
