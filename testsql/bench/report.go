package bench

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// nothing fills a cell that does not apply or was not measured.
const nothing = "–"

// report prints Markdown as figures arrive, and keeps the targets for the end.
type report struct {
	out     io.Writer
	targets [][]string
}

func (r *report) say(format string, args ...any) { fmt.Fprintf(r.out, "\n"+format+"\n", args...) }
func (r *report) heading(title string)           { r.say("### %s", title) }
func (r *report) row(cells ...string)            { fmt.Fprintln(r.out, "|", strings.Join(cells, " | "), "|") }

func (r *report) header(names ...string) {
	r.say("| %s |\n|---|%s", strings.Join(names, " | "), strings.Repeat("--:|", len(names)-1))
}

func (r *report) target(name, measured string, met bool) {
	verdict := "**no**"
	if met {
		verdict = "yes"
	}
	r.targets = append(r.targets, []string{name, measured, verdict})
}

func (r *report) printTargets() {
	if len(r.targets) == 0 {
		return
	}
	r.heading("Targets")
	r.header("Target", "Measured", "Met")
	for _, target := range r.targets {
		r.row(target...)
	}
}

func grouped(n int64) string { return message.NewPrinter(language.English).Sprintf("%d", n) }

// figure keeps about three digits.
func figure(x float64) string {
	switch {
	case x < 10:
		return fmt.Sprintf("%.2f", x)
	case x < 100:
		return fmt.Sprintf("%.1f", x)
	}
	return grouped(int64(math.Round(x)))
}

func times(ratio float64) string     { return figure(ratio) + " times" }
func seconds(d time.Duration) string { return fmt.Sprintf("%.1f s", d.Seconds()) }

func size(bytes int64) string {
	switch {
	case bytes == 0:
		return nothing
	case bytes < 1e6:
		return figure(float64(bytes)/1e3) + " kB"
	}
	return figure(float64(bytes)/1e6) + " MB"
}

func median[T int64 | float64](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func geometricMean(values []float64) float64 {
	var sum float64
	for _, v := range values {
		sum += math.Log(v)
	}
	return math.Exp(sum / float64(len(values)))
}
