package scram

import (
	"errors"
	"strings"
	"testing"
)

// What PostgreSQL 15 stored: for a plain password, one that SASLprep changes, and one that it refuses.
var fromPostgreSQL = map[string]string{
	"pencil":          "SCRAM-SHA-256$4096:Fn1x1WJ3zBECYqNjhlx4Zg==$HzxuljjifYmWPYLdpfVy6tHGQyfY+hIP3Vp5grE3eks=:7gmqtnoJxpblkP/ABsHo2x0Sc6FxlvyiU8TUPF4npkg=",
	"I\u00adX \u2168": "SCRAM-SHA-256$4096:pBrGoP3fG2XGdKd8Xr4dRw==$s/pP5sjcHLcSp+wpFmXKzsmYxM6Tn6yXccXugIto8M8=:vo6fbtqv0BH7NxxSbYnMG+ynac6bedxETZTYNo3mauM=",
	"bell\a\u2168":    "SCRAM-SHA-256$4096:kPyABxt9/FJ+ingNcZWX0w==$UEmd//7waBquQXCndVP9FfOn8148K3K/wYBlLAwS/HY=:FnrrJi4bWFeL8WHeK9JECwkByruanvKlYhJzyeFwtLU=",
}

func TestPostgreSQLVerifiers(t *testing.T) {
	for password, text := range fromPostgreSQL {
		v, err := Parse(text)
		if err != nil || !v.Accepts(password) || v.Accepts(password+"x") {
			t.Errorf("%q is not the one password of its verifier: %v", password, err)
		}
		if got := Salted(password, []byte(v.salt)).String(); got != text {
			t.Errorf("%q gives %s, want %s", password, got, text)
		}
	}
	if a, b := New("pencil"), New("pencil"); a.salt == b.salt {
		t.Error("two verifiers share a salt")
	}
	if (Verifier{}).Accepts("") || Decoy([]byte("salt")).Accepts("") {
		t.Error("a verifier without a password accepts the empty one")
	}
}

func TestParseRefuses(t *testing.T) {
	good := fromPostgreSQL["pencil"]
	for _, text := range []string{"", "pencil", good + "x", good[:len(good)-4], strings.Replace(good, "4096", "-1", 1)} {
		if _, err := Parse(text); !errors.Is(err, ErrNotVerifier) {
			t.Errorf("%q: %v", text, err)
		}
	}
	for _, count := range []string{"0", "1000001", strings.Repeat("9", 30)} {
		if _, err := Parse(strings.Replace(good, "4096", count, 1)); err == nil || errors.Is(err, ErrNotVerifier) {
			t.Errorf("%s iterations: %v", count, err)
		}
	}
}
