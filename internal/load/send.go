package load

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/schollz/progressbar/v3"
)

var errChanged = errors.New("the file changed while it was read")

// tally counts rows. Those that an earlier run had sent count only as repeated and, if so, rejected.
type tally struct{ stored, spooled, rejected, repeated, named int64 }

func (l *loader) send(ctx context.Context) error {
	if l.rows == 0 {
		fmt.Fprintln(l.Out, "The file has no rows.")
		return nil
	}
	const mostNamed = 100
	identity := sha256.Sum256(fmt.Appendf(nil, "%x %q", l.digests[len(l.digests)-1], l.Again))
	var t tally
	sent := 0
	bar := l.bar("loading", l.rows)
	err := l.eachBatch(func(b *batch) error {
		if b.number >= len(l.digests) || b.digest != l.digests[b.number] {
			return errChanged
		}
		r, err := l.node.put(ctx, fmt.Sprintf("load-%x-%d", identity[:16], b.number), b.body)
		if err != nil {
			return fmt.Errorf("the load stopped at %s: %w; the same command goes on from there", b.places[0], err)
		}
		if r.Repeated {
			t.repeated += int64(len(b.places)) - r.Rejected
		} else {
			t.stored, t.spooled = t.stored+r.Stored, t.spooled+r.Spooled
		}
		for _, refusal := range r.Refusals {
			if at := refusal.Position - 1; t.named < mostNamed && at >= 0 && at < len(b.places) {
				bar.clear()
				fmt.Fprintf(l.Log, "%s refused: %s\n", b.places[at], strings.TrimSuffix(refusal.Reason+": "+refusal.Detail, ": "))
				t.named++
			}
		}
		t.rejected += r.Rejected
		sent++
		bar.add(len(b.places))
		return nil
	})
	bar.clear()
	if err == nil && sent < len(l.digests) {
		err = errChanged
	}
	if err == nil || sent > 0 {
		l.summarise(t, err == nil)
	}
	if err == nil && t.rejected > 0 {
		return ErrRefused
	}
	return err
}

func (l *loader) summarise(t tally, finished bool) {
	table := l.Database + "." + l.Table
	if finished && t.repeated > 0 && t.stored+t.spooled == 0 {
		fmt.Fprintf(l.Out, "Nothing new: %s had the file's %s already. To load it once more, add --again with a label of your choice.\n", table, count(t.repeated))
	} else if t.repeated > 0 {
		fmt.Fprintf(l.Out, "Stored %s in %s, which had %d of the file's already.\n", count(t.stored), table, t.repeated)
	} else {
		fmt.Fprintf(l.Out, "Stored %s in %s.\n", count(t.stored), table)
	}
	if t.spooled > 0 {
		fmt.Fprintf(l.Out, "The publisher has spooled %s until an operator is back.\n", count(t.spooled))
	}
	if t.rejected > 0 {
		fmt.Fprintf(l.Out, "Refused %s, %d named above. See tributary.rejected_rows.\n", count(t.rejected), t.named)
	}
}

func count(rows int64) string { return english.Plural(int(rows), "row", "") }

// progress is a bar, which may be invisible. A terminal that cannot show it does not stop a load.
type progress struct{ bar *progressbar.ProgressBar }

func (l *loader) bar(doing string, rows int64) progress {
	return progress{progressbar.NewOptions64(rows, progressbar.OptionSetWriter(l.Log), progressbar.OptionSetVisibility(l.Bar),
		progressbar.OptionSetDescription(doing), progressbar.OptionShowCount(), progressbar.OptionShowIts(), progressbar.OptionSetItsString("rows"),
		progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionSetWidth(20))}
}

func (p progress) add(rows int) { _ = p.bar.Add(rows) }

func (p progress) clear() { _ = p.bar.Clear() }
