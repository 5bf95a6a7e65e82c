package fuzz

import (
	"context"
	"math/rand/v2"
	"regexp"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/testsql/client"
)

func TestMain(m *testing.M) { nodetest.Main(m) }

const (
	// An edit is what to do, where, and two bytes that choose a word.
	editBytes = 4
	mostEdits = 8
	// samples is how many edited seeds a fuzzer starts with.
	samples = 300
	// now is 2026-04-01 12:00 UTC.
	now = 1775044800_000000
)

var (
	word = regexp.MustCompile(`(?s)[\pL_]\w*|\d+|.`)
	// phrase is a call, something in brackets, or a quoted text.
	phrase = regexp.MustCompile(`\w*\((?:[^()]|\([^()]*\))*\)|\[[^][]*]|'[^']*'|"[^"]*"`)
	// awkward are words for every language.
	awkward = []string{"0", "-1", "32768", "2147483647", "2147483648", "-2147483648", "9223372036854775807", "-9223372036854775808",
		"1e308", "1e-400", "null", "''", `""`, "[]", "{}", "()", `\u0000`, `\ud800`, "\x00", "\xff", "İ", "ſ", "\U0001F600", strings.Repeat("n", 70)}
)

// vocabulary is the words and phrases of some seeds.
type vocabulary []string

func wordsOf(seeds []string) vocabulary {
	words := slices.Clone(awkward)
	for _, seed := range seeds {
		words = append(append(words, word.FindAllString(seed, -1)...), phrase.FindAllString(seed, -1)...)
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func (v vocabulary) edit(text string, edits []byte) string {
	if len(edits) < editBytes {
		return text
	}
	words := word.FindAllString(text, -1)
	for e := range slices.Chunk(edits[:min(len(edits), mostEdits*editBytes)], editBytes) {
		if len(e) < editBytes || len(words) == 0 {
			break
		}
		at, choice := int(e[1])*len(words)>>8, int(e[2])<<8|int(e[3])
		if words[at] == " " && at > 0 {
			at--
		}
		end := min(len(words), at+1+choice%8)
		switch e[0] % 6 {
		case 0:
			words[at] = v[choice%len(v)]
		case 1:
			words[at] = awkward[choice%len(awkward)]
		case 2:
			words[at] = words[choice%len(words)]
		case 3:
			words = slices.Insert(words, at, v[choice%len(v)], " ")
		case 4:
			words = slices.Insert(words, at, slices.Clone(words[at:end])...)
		case 5:
			words = slices.Delete(words, at, end)
		}
	}
	return strings.Join(words, "")
}

// sow calls add for each of so many seeds as it stands, and then for a fixed sample of them with edits.
func sow(seeds int, add func(seed int, edits []byte)) {
	for i := range seeds {
		add(i, []byte{})
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range samples {
		edits := make([]byte, editBytes*(1+random.IntN(2)))
		for i := range edits {
			edits[i] = byte(random.Uint32())
		}
		add(random.IntN(seeds), edits)
	}
}

// fuzzTexts fuzzes what reads one text.
func fuzzTexts(f *testing.F, seeds []string, check func(t *testing.T, text string)) {
	words := wordsOf(seeds)
	sow(len(seeds), func(i int, edits []byte) { f.Add(seeds[i], edits) })
	f.Fuzz(func(t *testing.T, text string, edits []byte) {
		text = words.edit(text, edits)
		bounded(t, text, func() { check(t, text) })
	})
}

// fuzzPairs fuzzes what applies a text of one language to a text of another. Each has half of the edits.
func fuzzPairs(f *testing.F, firsts, seconds []string, check func(t *testing.T, first, second string)) {
	firstWords, secondWords := wordsOf(firsts), wordsOf(seconds)
	sow(len(firsts)*len(seconds), func(i int, edits []byte) {
		half := min(len(edits), editBytes)
		f.Add(firsts[i%len(firsts)], edits[:half], seconds[i/len(firsts)], edits[half:])
	})
	f.Fuzz(func(t *testing.T, first string, firstEdits []byte, second string, secondEdits []byte) {
		first, second = firstWords.edit(first, firstEdits), secondWords.edit(second, secondEdits)
		bounded(t, first+"\n"+second, func() { check(t, first, second) })
	})
}

// naming shows the edited input if work fails or panics.
func naming(t *testing.T, input string, work func()) {
	finished := false
	defer func() {
		if !finished || t.Failed() {
			t.Logf("input: %q", input)
		}
	}()
	work()
	finished = true
}

// bounded fails if work allocates out of all proportion to its input. Go's engine fails an input that takes ten seconds.
func bounded(t *testing.T, input string, work func()) {
	const always, forEachByte = 128 << 20, 16 << 10
	naming(t, input, func() {
		before := allocated()
		work()
		if used := allocated() - before; used > always+forEachByte*uint64(len(input)) {
			t.Errorf("%d bytes of input allocated %d", len(input), used)
		}
	})
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// refused reports whether there is an error, and fails unless that is a refusal with a SQLSTATE of its own.
func refused(t *testing.T, err error) bool {
	t.Helper()
	if err != nil && pgerr.From(err).Code == pgerr.InternalError {
		t.Fatalf("an internal error: %v", err)
	}
	return err != nil
}

func environment(ctx context.Context) *function.Env {
	return &function.Env{Context: ctx, Zone: datetime.UTC, Now: now}
}

// asInPostgres reports whether err is the refusal to which PostgreSQL, too, gives the code of an internal error.
func asInPostgres(err error) bool {
	return err != nil && strings.Contains(err.Error(), "unsupported jsonb version number")
}

func beyondLimit(err error) bool {
	return pgerr.Is(err, pgerr.ProgramLimitExceeded) || pgerr.Is(err, pgerr.StatementTooComplex)
}

// startNode gives a node whose table d.t takes no row, so that no input changes what a later one meets.
func startNode(f *testing.F) *node.Node {
	n := nodetest.Start(f, node.Config{Name: "solo"})
	client.Connect(f, nodetest.URL(n, "postgres")).Must("create database d")
	client.Connect(f, nodetest.URL(n, "d")).Must("create table t (n int, s text, check (false))")
	return n
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
