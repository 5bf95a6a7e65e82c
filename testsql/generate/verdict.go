package generate

import (
	"fmt"
	"slices"
	"strings"

	"tributary/testsql/client"
)

// Verdict is how two answers to a statement compare.
type Verdict string

const (
	Same      Verdict = "the same rows"
	SameEmpty Verdict = "no rows from either"
	SameError Verdict = "the same error"
	// The data errors are those of class 22, which a server meets or not by its order of evaluation.
	OnlyOurDataError   Verdict = "a data error from Tributary alone"
	OnlyTheirDataError Verdict = "a data error from PostgreSQL alone"
	OtherDataError     Verdict = "different data errors"
	// Unanswered means that PostgreSQL itself lacks a feature or a plan for the statement.
	Unanswered Verdict = "refused by PostgreSQL"

	WrongRows    Verdict = "wrong rows"
	WrongColumns Verdict = "wrong column names or types"
	WrongError   Verdict = "a wrong error"
	MissingError Verdict = "a missing error"
)

// Agrees reports whether both servers gave one answer.
func (v Verdict) Agrees() bool { return v == Same || v == SameEmpty || v == SameError }

// IsFault reports whether Tributary's answer cannot be right.
func (v Verdict) IsFault() bool {
	return v == WrongRows || v == WrongColumns || v == WrongError || v == MissingError
}

func failsWith(a client.Answer, prefix string) bool {
	return a.Err != nil && strings.HasPrefix(a.Err.Code, prefix)
}

func judge(got, want client.Answer, ordered bool) Verdict {
	const dataError = "22"
	switch {
	case failsWith(want, "0A"), failsWith(want, "XX"):
		return Unanswered
	case got.Err != nil && failsWith(want, got.Err.Code):
		return SameError
	case failsWith(got, dataError) && failsWith(want, dataError):
		return OtherDataError
	case failsWith(got, dataError) && want.Err == nil:
		return OnlyOurDataError
	case got.Err != nil:
		return WrongError
	case failsWith(want, dataError):
		return OnlyTheirDataError
	case want.Err != nil:
		return MissingError
	case got.Header() != want.Header():
		return WrongColumns
	case got.Tag != want.Tag || !slices.Equal(got.Lines(ordered), want.Lines(ordered)):
		return WrongRows
	case len(want.Rows) == 0 && want.Tag.RowsAffected() == 0:
		return SameEmpty
	}
	return Same
}

// contrast shows what each answer has that the other lacks, or all of both if only their order differs.
func contrast(got, want client.Answer) string {
	ours, theirs := lines(got), lines(want)
	if onlyOurs, onlyTheirs := without(ours, theirs), without(theirs, ours); len(onlyOurs)+len(onlyTheirs) > 0 {
		ours, theirs = onlyOurs, onlyTheirs
	}
	const shown = 6
	return fmt.Sprintf("Tributary:\n\t%.1500s\nPostgreSQL:\n\t%.1500s",
		strings.Join(ours[:min(len(ours), shown)], "\n\t"), strings.Join(theirs[:min(len(theirs), shown)], "\n\t"))
}

func lines(a client.Answer) []string {
	if a.Err != nil {
		return []string{a.Err.Error()}
	}
	return append([]string{a.Header(), a.Tag.String()}, a.Lines(true)...)
}

func without(all, others []string) (rest []string) {
	counts := map[string]int{}
	for _, line := range others {
		counts[line]++
	}
	for _, line := range all {
		if counts[line]--; counts[line] < 0 {
			rest = append(rest, line)
		}
	}
	return rest
}
