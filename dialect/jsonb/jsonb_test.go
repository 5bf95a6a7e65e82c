package jsonb_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/jsonb"
	"tributary/dialect/pgerr"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var (
	stringTexts = []string{
		`""`, `"a"`, `"b"`, `"aa"`, `"B"`, `"é"`, `"\u00e9"`, `"\ud83d\ude00"`, `"\uffff"`, `"a\"b"`, `"\\"`, `"\/"`,
		`"\b\f\n\r\t"`, `"\u0001\u001f\u007f"`, `"], {:"`,
	}
	scalarTexts = append([]string{
		"null", "true", "false", "0", "-0", "-0.0", "0.00", "0e5", "1", "1.0", "1.5", "1.55", "-1", "-1.5", "-1.55", "-0.5", "0.05",
		"9", "10", "-10", "1e1", "1E+2", "1.50e1", "15e-3", "123456789012345678901234567890123456789012345.678",
	}, stringTexts...)
)

func pick(r *rand.Rand, from ...string) string { return from[r.IntN(len(from))] }

func randomJSON(r *rand.Rand, depth int) string {
	if depth == 0 || r.IntN(3) == 0 {
		return pick(r, scalarTexts...)
	}
	brackets, items := pick(r, "[]", "{}"), make([]string, r.IntN(4))
	for i := range items {
		if items[i] = randomJSON(r, depth-1); brackets == "{}" {
			items[i] = pick(r, stringTexts...) + pick(r, ":", " : ") + items[i]
		}
	}
	return brackets[:1] + pick(r, "", " ") + strings.Join(items, pick(r, ",", ",\n\t")) + brackets[1:]
}

// corpus is valid JSON, the same on every run.
func corpus(count int) []string {
	r, texts := rand.New(rand.NewPCG(1, 2)), slices.Clone(scalarTexts)
	for range count {
		texts = append(texts, randomJSON(r, 3))
	}
	return texts
}

// ask gives PostgreSQL's one value, or all of its error.
func ask(t *testing.T, conn *pgconn.PgConn, query string, args ...string) string {
	t.Helper()
	var values [][]byte
	for _, arg := range args {
		values = append(values, append([]byte{}, arg...))
	}
	result := conn.ExecParams(t.Context(), query, values, nil, nil, nil).Read()
	if e, ok := errors.AsType[*pgconn.PgError](result.Err); ok {
		return fmt.Sprint(e.Code, e.Message, e.Detail, e.Where)
	}
	if result.Err != nil {
		t.Fatal(result.Err)
	}
	return string(result.Rows[0][0])
}

func outcome(value string, err error) string {
	if err == nil {
		return value
	}
	e := pgerr.From(err)
	return fmt.Sprint(string(e.Code), e.Message, e.Detail, e.Where)
}

func TestReadsAsPostgres(t *testing.T) {
	conn := pgtest.Connect(t, pgtest.NewDatabase(t))
	texts := append(corpus(300), "", " ", "01", "-", "1.", ".5", "1e", "1e+", "+1", "1x", "NaN", "True", "[1,]", `{"a":1,}`, "{1:2}", "1 2",
		`"\u0000"`, `"\ud83d"`, `"\ude00"`, `"\ud83d\ud83d"`, `"\ud83d\n"`, `"\ud83dx"`, `"\ud83d\u0041"`, `"\u12`, `"\u12g4"`, `"\é"`, `"\`,
		"1e131071", "1e131072", "1e-16383", "1e-16384", "1e99999999999", "0."+strings.Repeat("1", 16384))
	r := rand.New(rand.NewPCG(3, 4))
	for _, text := range corpus(1500) {
		damaged := []rune(text)
		at := r.IntN(len(damaged))
		texts = append(texts, string(damaged[:at])+pick(r, "", "", ",", ":", `"`, `\`, "]", "}", "e", "é", "\n", "-")+string(damaged[at+r.IntN(2):]))
	}
	for _, text := range texts {
		if got, want := outcome(jsonb.Normalize(text)), ask(t, conn, "select $1::text::jsonb", text); got != want {
			t.Errorf("jsonb %.200q:\n got %.400q\nwant %.400q", text, got, want)
		}
		if got, want := outcome(text, jsonb.Validate(text)), ask(t, conn, "select $1::text::json", text); got != want {
			t.Errorf("json %.200q:\n got %.400q\nwant %.400q", text, got, want)
		}
	}
}

func TestOrdersAsPostgres(t *testing.T) {
	conn := pgtest.Connect(t, pgtest.NewDatabase(t))
	result := conn.ExecParams(t.Context(),
		`select doc, dense_rank() over (order by doc) from jsonb_array_elements($1::jsonb) docs(doc) order by 2`,
		[][]byte{[]byte("[" + strings.Join(corpus(3000), ",") + "]")}, nil, nil, nil).Read()
	if result.Err != nil || len(result.Rows) < 3000 {
		t.Fatalf("%d rows, %v", len(result.Rows), result.Err)
	}
	for i, row := range result.Rows[1:] {
		a, b, want := string(result.Rows[i][0]), string(row[0]), -1
		if bytes.Equal(result.Rows[i][1], row[1]) {
			want = 0
		}
		if got := jsonb.Compare(a, b); got != want {
			t.Errorf("Compare(%s, %s) = %d, want %d", a, b, got, want)
		}
		if want != 0 && bytes.HasPrefix(jsonb.AppendKey(nil, b), jsonb.AppendKey(nil, a)) {
			t.Errorf("the key of %s starts that of %s", a, b)
		}
	}
}

func TestAccessAsPostgres(t *testing.T) {
	conn := pgtest.Connect(t, pgtest.NewDatabase(t))
	for _, text := range corpus(100) {
		doc := ask(t, conn, "select $1::jsonb", text)
		for _, quoted := range stringTexts {
			key := jsonb.Unquote(quoted)
			if got, _ := jsonb.MemberOf(doc, key); got != ask(t, conn, "select $1::jsonb -> ($2::jsonb #>> '{}')", doc, quoted) {
				t.Errorf("MemberOf(%s, %q) = %s", doc, key, got)
			}
		}
		for index := -4; index < 4; index++ {
			const query = "select case when jsonb_typeof($1) = 'array' then $1 -> $2::int end"
			if got, _ := jsonb.ElementOf(doc, index); got != ask(t, conn, query, doc, strconv.Itoa(index)) {
				t.Errorf("ElementOf(%s, %d) = %s", doc, index, got)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	if doc, err := jsonb.Normalize(nested(jsonb.MaxDepth)); err != nil || doc != nested(jsonb.MaxDepth) {
		t.Errorf("at the greatest depth: %v", err)
	}
	if err := jsonb.Validate(nested(jsonb.MaxDepth + 1)); !pgerr.Is(err, pgerr.StatementTooComplex) {
		t.Errorf("past the greatest depth: %v", err)
	}
	if _, err := jsonb.Parse("[" + strings.Repeat(strings.Repeat("7", 1000)+",", 70000) + "1]"); !pgerr.Is(err, pgerr.ProgramLimitExceeded) {
		t.Errorf("with too many digits: %v", err)
	}
}
