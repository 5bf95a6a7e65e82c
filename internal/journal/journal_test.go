package journal

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func expect(t *testing.T, entries []Entry, want ...string) {
	t.Helper()
	var got []string
	for _, e := range entries {
		got = append(got, fmt.Sprintf("%d ×%d %s %s", e.ID, e.Count, e.Level, e.Text))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLevelsAreIndependentOfTheNextHandler(t *testing.T) {
	for level, passed := range map[slog.Level]int{slog.LevelDebug: 4, slog.LevelError: 1} {
		var j Journal
		var out strings.Builder
		log := slog.New(j.Handler(slog.NewTextHandler(&out, &slog.HandlerOptions{Level: level})))
		log.Debug("probing")
		log.Info("serving", "port", 1)
		log.With("db", "d").WithGroup("peer").Warn("slow", "name", "a", slog.Group("at", "port", 2))
		log.Error("failed", "error", errors.New("disk full"))
		problems := []string{"2 ×1 WARN slow db=d peer.name=a peer.at.port=2", `3 ×1 ERROR failed error="disk full"`}
		expect(t, j.Errors(), problems...)
		expect(t, j.Events(), append([]string{"1 ×1 INFO serving port=1"}, problems...)...)
		if got := strings.Count(out.String(), "\n"); got != passed {
			t.Errorf("at level %s, %d records were passed on, want %d", level, got, passed)
		}
	}
}

func TestRepeatsAreCountedAndEventsPushNoErrorOut(t *testing.T) {
	var j Journal
	log := slog.New(j.Handler(slog.DiscardHandler))
	for _, text := range []string{"a", "b", "a", "b", "a"} {
		log.Warn(text)
	}
	for i := range Kept + 1 {
		log.Info("event", "n", i)
	}
	expect(t, j.Errors(), "4 ×2 WARN b", "5 ×3 WARN a")
	if events := j.Events(); len(events) != Kept || events[0].Text != "event n=1" {
		t.Errorf("%d events are kept, from %q", len(events), events[0].Text)
	}
}

func TestTextsAreBoundedAndValid(t *testing.T) {
	var j Journal
	slog.New(j.Handler(slog.DiscardHandler)).Error("\x00\xff." + strings.Repeat("é", longestText))
	if text := j.Errors()[0].Text; len(text) > longestText+len("…") || !utf8.ValidString(text) || text[0] != '.' {
		t.Errorf("kept %d bytes: %.20q", len(text), text)
	}
}
