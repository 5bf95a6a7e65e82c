package journal

import (
	"context"
	"log/slog"
	"strconv"
	"strings"
)

// Handler records in j what is logged at level Info and above, and gives next whatever next's own level admits.
func (j *Journal) Handler(next slog.Handler) slog.Handler { return handler{journal: j, next: next} }

type handler struct {
	journal *Journal
	next    slog.Handler
	// attrs is those of With, already spelt, and groups goes before the keys of later ones.
	attrs, groups string
}

func (h handler) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo || h.next.Enabled(ctx, level)
}

func (h handler) Handle(ctx context.Context, r slog.Record) error {
	if r.Level >= slog.LevelInfo {
		text := r.Message + h.attrs
		for attr := range r.Attrs {
			text += spell(h.groups, attr)
		}
		h.journal.add(r.Time, r.Level, text)
	}
	if !h.next.Enabled(ctx, r.Level) {
		return nil
	}
	return h.next.Handle(ctx, r)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	for _, attr := range attrs {
		h.attrs += spell(h.groups, attr)
	}
	h.next = h.next.WithAttrs(attrs)
	return h
}

func (h handler) WithGroup(name string) slog.Handler {
	h.groups, h.next = within(h.groups, name), h.next.WithGroup(name)
	return h
}

func within(groups, name string) string {
	if name == "" {
		return groups
	}
	return groups + name + "."
}

// spell gives " key=value" for each value in attr.
func spell(groups string, attr slog.Attr) (text string) {
	value := attr.Value.Resolve()
	if value.Kind() == slog.KindGroup {
		for _, inner := range value.Group() {
			text += spell(within(groups, attr.Key), inner)
		}
		return text
	}
	if text = value.String(); text == "" || strings.ContainsAny(text, " \t\n=\"") {
		text = strconv.Quote(text)
	}
	return " " + groups + attr.Key + "=" + text
}
