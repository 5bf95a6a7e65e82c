package runner

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"tributary/testsql/client"
	"tributary/testsql/script"
)

// describe gives an answer as the lines that a record expects.
func describe(r *script.Record, a client.Answer) []string {
	switch {
	case a.Err != nil:
		lines := []string{a.Err.Code}
		for _, part := range []struct {
			wanted     bool
			name, text string
		}{
			{r.Position, "position", fmt.Sprint(a.Err.Position)},
			{r.Message, "message", a.Err.Message},
			{r.Detail, "detail", a.Err.Detail},
			{r.Context, "context", a.Err.Where},
		} {
			if part.wanted {
				lines = append(lines, part.name+" "+client.Quote(part.text))
			}
		}
		return lines
	case r.Kind != script.Query:
		return []string{cmp.Or(a.Tag.String(), "(empty query)")}
	case r.CopyOut:
		return append(a.Lines(r.Ordered), a.Tag.String())
	}
	return slices.Concat([]string{a.Header()}, a.Lines(r.Ordered || r.Contains), []string{a.Tag.String()})
}

// differ says how an answer fails a record, or gives "" if it does not.
func differ(r *script.Record, got []string) string {
	switch {
	case len(r.Want) == 0 && len(r.Only) == 0:
		return "has no expectation: run the scripts with -rewrite"
	case len(r.Want) == 0 && r.Kind == script.Statement:
		return ""
	case r.Contains:
		return lookFor(r.Want, got)
	case slices.Equal(got, r.Want), r.Approximate && nearlyEqual(got, r.Want, r.Ordered):
		return ""
	}
	return fmt.Sprintf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(r.Want, "\n\t"))
}

func lookFor(parts, got []string) string {
	for _, part := range parts {
		text, unwanted := strings.CutPrefix(part, "!")
		if slices.ContainsFunc(got, func(line string) bool { return strings.Contains(line, text) }) == unwanted {
			return fmt.Sprintf("%q does not hold for\n\t%s", part, strings.Join(got, "\n\t"))
		}
	}
	return ""
}

// nearlyEqual compares two queries' lines, of which the first is the header and the last the tag.
func nearlyEqual(got, want []string, ordered bool) bool {
	last := len(want) - 1
	if len(got) != len(want) || last < 1 || got[0] != want[0] || got[last] != want[last] {
		return false
	}
	header := strings.Split(want[0], client.Separator)
	unmatched := slices.Clone(got[1:last])
	for _, row := range want[1:last] {
		at := slices.IndexFunc(unmatched, func(other string) bool { return rowsAgree(header, row, other) })
		if at < 0 || ordered && at > 0 {
			return false
		}
		unmatched = slices.Delete(unmatched, at, at+1)
	}
	return true
}

func rowsAgree(header []string, want, got string) bool {
	wantCells, gotCells := strings.Split(want, client.Separator), strings.Split(got, client.Separator)
	if len(wantCells) != len(header) || len(gotCells) != len(header) {
		return false
	}
	for i, column := range header {
		if wantCells[i] != gotCells[i] && !within(tolerance(column), wantCells[i], gotCells[i]) {
			return false
		}
	}
	return true
}

// tolerance is the relative error that adding in another order may bring.
func tolerance(column string) float64 {
	switch {
	case strings.HasSuffix(column, " double precision"):
		return 1e-10
	case strings.HasSuffix(column, " real"):
		return 1e-5
	}
	return 0
}

func within(tolerance float64, want, got string) bool {
	w, wantErr := strconv.ParseFloat(want, 64)
	g, gotErr := strconv.ParseFloat(got, 64)
	return wantErr == nil && gotErr == nil && !math.IsInf(w, 0) && math.Abs(w-g) < tolerance*math.Abs(w)
}
