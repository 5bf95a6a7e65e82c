package schema

import "testing"

func TestNumbered(t *testing.T) {
	for n, want := range map[int]string{1: "aéé", 2: "aé_2", 10: "a_10"} {
		if got := Numbered("aééé", n, 5); got != want {
			t.Errorf("name %d is %q, want %q", n, got, want)
		}
	}
}
