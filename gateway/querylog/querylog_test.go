package querylog

import (
	"log/slog"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"tributary/dialect/pgerr"
)

func (l *Log) run(text string, err error) {
	s := &Statement{Text: text}
	l.Begin(s)
	l.End(s, time.Unix(1, 0), 0, err)
}

func TestARunningStatementOutlastsTheRing(t *testing.T) {
	var l Log
	l.Begin(&Statement{Text: "." + strings.Repeat("é", longestText)})
	for range Kept + 5 {
		l.run("select 1", nil)
	}
	list := l.List()
	if len(list) != Kept+1 || !list[0].Ended.IsZero() || list[1].ID != 7 {
		t.Errorf("%d are listed, the first two being %d and %d", len(list), list[0].ID, list[1].ID)
	}
	if text := list[0].Text; len(text) > longestText || !utf8.ValidString(text) {
		t.Errorf("a long text is shown in %d bytes, valid: %t", len(text), utf8.ValidString(text))
	}
}

func TestOnlyTheNodesFaultsAreLogged(t *testing.T) {
	var out strings.Builder
	l := Log{Faults: slog.New(slog.NewTextHandler(&out, nil))}
	l.run("a", pgerr.New(pgerr.SyntaxError, "a slip"))
	l.run("b", pgerr.New(pgerr.DiskFull, "no room"))
	if logged := out.String(); strings.Contains(logged, "a slip") || !strings.Contains(logged, "no room") {
		t.Errorf("logged %q", logged)
	}
}

func BenchmarkNotingAStatement(b *testing.B) {
	var l Log
	for b.Loop() {
		l.run("select 1", nil)
	}
}
