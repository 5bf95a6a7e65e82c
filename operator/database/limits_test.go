package database_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
)

// prose is so many bytes of words of one length, drawn from so many.
func prose(random *rand.Rand, length, wordLength, words int) string {
	letters := make([]byte, wordLength*words)
	for i := range letters {
		letters[i] = byte('A' + random.IntN(58))
	}
	var text strings.Builder
	for text.Len() < length {
		text.Write(letters[wordLength*random.IntN(words):][:wordLength])
	}
	return text.String()[:length]
}

func TestNoStoreIndexesWhatPostgresCannot(t *testing.T) {
	byValue := key("by_value", "v")
	byValue.Unique = false
	indexed, random := readings(byValue), rand.New(rand.NewPCG(1, 2))
	lite, postgres := newFixture(t, "sqlite"), newFixture(t, "psql")
	for _, f := range []*fixture{lite, postgres} {
		must(t, f.insert(readings(), nil, "0||"+prose(random, 2693, 2693, 1)))
		_ = refused(t, f.db.Define(t.Context(), indexed), pgerr.ProgramLimitExceeded)
		must(t, f.db.Empty(t.Context(), indexed.Generation))
		must(t, f.db.Define(t.Context(), indexed))
		must(t, f.insert(indexed, nil, "1||"+prose(random, 2692, 2692, 1), "2||"+strings.Repeat("abc", 30_000)))
		_ = refused(t, f.insert(indexed, nil, "3||"+prose(random, 2693, 2693, 1)), pgerr.ProgramLimitExceeded)
		_ = refused(t, f.insert(indexed, nil, "3||"+strings.Repeat("abc", 100_000)), pgerr.ProgramLimitExceeded)
	}
	var accepted []string
	for range 600 {
		line := "4||" + prose(random, 2700+random.IntN(1<<random.IntN(17)), 1+random.IntN(1<<random.IntN(11)), 1+random.IntN(1<<random.IntN(8)))
		if err := lite.insert(indexed, nil, line); err == nil {
			accepted = append(accepted, line)
		} else {
			_ = refused(t, err, pgerr.ProgramLimitExceeded)
		}
	}
	if must(t, postgres.insert(indexed, nil, accepted...)); len(accepted) < 100 || len(accepted) > 590 {
		t.Fatalf("%d of 600 long values were accepted", len(accepted))
	}
}
