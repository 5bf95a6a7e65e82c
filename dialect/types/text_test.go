package types_test

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tributary/dialect/function/functiontest"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

type (
	query   = functiontest.Query
	outcome = functiontest.Outcome
)

// plainTypes lists each kind that a client can send, and then an array of each.
func plainTypes() (list []types.Type) {
	for _, kind := range types.Kinds() {
		if t := (types.Type{Kind: kind}); t.Category() != 'P' && t.Category() != 'X' {
			list = append(list, t)
		}
	}
	for _, t := range list {
		if array := types.ArrayOf(t); array.OID() != 0 {
			list = append(list, array)
		}
	}
	return list
}

// sampleValues reads a type's samples, but for NULL and those that its modifiers refuse.
func sampleValues(t types.Type, c types.Context) (values []types.Value) {
	for _, text := range functiontest.Samples(t) {
		if v, err := types.Parse(t, text, c); err == nil {
			values = append(values, v)
		}
	}
	return values
}

// comparison gathers questions for PostgreSQL with our own answers to them.
type comparison struct {
	queries []query
	answers []outcome
}

func (c *comparison) add(q query, got outcome) {
	c.queries, c.answers = append(c.queries, q), append(c.answers, got)
}

func (c *comparison) check(t *testing.T, oracle *functiontest.Oracle, same func(got, want outcome) bool) {
	t.Helper()
	complaints := functiontest.Complaints{T: t}
	for i, want := range oracle.Ask(c.queries...) {
		if q, got := c.queries[i], c.answers[i]; !same(got, want) {
			complaints.Add("%s with %v %.200q = %s, want %s", q.SQL, q.Types, q.Args, got, want)
		}
	}
}

// matchesOrRefuses allows what Tributary does not read: an aclitem, an oddly spelt xid, and a numeric that is not finite.
func matchesOrRefuses(got, want outcome) bool {
	if got.Refused() && (strings.Contains(got.Err.Message, "aclitem") || strings.Contains(got.Err.Message, "an xid")) {
		return true
	}
	return got.Matches(want) || got.Refused() && strings.Contains(got.Err.Message, "NaN or infinity") &&
		(want.Err != nil || strings.Contains(want.Values[0], "NaN") || strings.Contains(want.Values[0], "Infinity"))
}

var awkwardTexts = slices.Concat(
	strings.Fields(`+1 -0 +-1 - + 1.5 .5 5. . 1e3 1E-3 1e 1e+ e3 0x10 0x1p-2 0x.8 1_000 007 32768 -32769 32768x 32769x 2147483648
		-2147483649 4294967296 9223372036854775808 -9223372036854775809 99999999999999999999999 1e39 1e-46 1e-40 1e309 1e-400 0e-400
		1e131071 1e131072 1e1000000 0e1000000 1e-16383 1e-16384 1e99999999999 nan -nan +NaN inf -INF +infinity infinit
		t TRUE tr yes y on o of off no n 1 0 10 truex \x \x6 \xzz \X61 \141 \400 \14 a\\b \ \351 \777 é
		{a0eebc999c0b4ef8bb6d6bb9bd380a11} A0EE-BC99-9C0B-4EF8-BB6D-6BB9-BD38-0A11 a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11-
		{a0eebc999c0b4ef8bb6d6bb9bd380a11 a0-eebc999c0b4ef8bb6d6bb9bd380a11 a0eebc999c0b4ef8bb6d6bb9bd380a1g`),
	[]string{
		"", " ", " 1 ", "\t1\n", "1 2", "- 1", "1e 2", " true ", `\x61 62`, `\x6 1`, " 1e999 ", "a\xffb", "\xe2\x82", "1\x00",
		strings.Repeat("é", 40),
	},
)

var arrayTexts = []string{
	`{ a , b c ,"d,e", "" }`, `{null,"NULL",NuLL,\null,nullx}`, `{a\ ,\"b\\, "\"" }`, ` { } `, `{{},{}}`, `{{}}`, `{{a},{b}}`, `{{{a,b}},{{c,d}}}`,
	`[2]={a,b}`, `[-1:0][3:3] = {{a},{b}}`, `[1:2]={a}`, `[2:1]={}`, `[1:1]{a}`, `[1:1]=a`, `[1:]={a}`, `[1={a}`, `[2147483647:2147483647]={a}`,
	`{{{{{{a}}}}}}`, `{{{{{{{a}}}}}}}`, `[1][1][1][1][1][1][1]={a}`, `{a,}`, `{,a}`, `{a,,b}`, `{a`, `{"a}`, `{a\`, `{a}b`, `{a}}`, `a`, ``,
	`{"a"b}`, `{a"b"}`, `{"a" "b"}`, `{{a},b}`, `{a,{b}}`, `{{a},{b,c}}`, `{{a}{b}}`, `{{a},{}}`, `{a{b}}`, "{\xff}",
}

func TestReadsAndPrintsAsPostgres(t *testing.T) {
	const zone = "America/New_York"
	oracle, c := functiontest.NewOracle(t, zone), functiontest.NewEnv(t, zone).Types()
	for _, typ := range plainTypes() {
		t.Run(typ.String(), func(t *testing.T) {
			texts := functiontest.Samples(typ)
			texts = texts[:len(texts)-1]
			switch {
			case typ.Equal(types.ArrayOf(types.Text)):
				texts = append(texts, arrayTexts...)
			case typ.Is(types.KindOID) || !typ.Array && !typ.IsObjectID() && !strings.Contains("DT", string(typ.Category())):
				texts = append(texts, awkwardTexts...)
			}
			var all comparison
			for _, text := range texts {
				v, err := types.Parse(typ, text, c)
				all.add(query{SQL: "select $1", Types: []types.Type{typ}, Args: []string{text}}, functiontest.OutcomeOf(typ, v, err, c))
			}
			all.check(t, oracle, matchesOrRefuses)
		})
	}
}

func TestFloatsAsPostgres(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var all comparison
	for typ, bits := range map[*types.Type]int{&types.Float4: 32, &types.Float8: 64} {
		for i := range 6000 {
			f := math.Float64frombits(random.Uint64())
			if i%4 > 0 {
				// Short decimals are the ones that can lie halfway between two floats.
				f, _ = strconv.ParseFloat(strconv.Itoa(random.IntN(1<<(i%24)))+"e"+strconv.Itoa(random.IntN(34)-10), 64)
			}
			if bits == 32 {
				f = float64(float32(f))
			}
			text := strconv.FormatFloat(f, "gf"[i%2], -1, 64)
			v, err := types.Parse(*typ, text, types.Context{})
			all.add(query{SQL: "select $1", Types: []types.Type{*typ}, Args: []string{text}}, functiontest.OutcomeOf(*typ, v, err, types.Context{}))
		}
	}
	all.check(t, functiontest.NewOracle(t, "UTC"), outcome.Matches)
}

func TestRecordsAsPostgres(t *testing.T) {
	inner := types.RecordOf([]types.Field{{Type: types.Text}, {Type: types.ArrayOf(types.Text)}})
	outer := types.RecordOf([]types.Field{{Type: types.Int4}, {Type: types.Text}, {Type: inner}, {Type: types.ArrayOf(inner)}})
	var all comparison
	for _, text := range append(functiontest.Samples(types.Text), "(", "{", "null") {
		s := types.NewStr(text)
		if text == functiontest.Null {
			s = types.Null
		}
		part := types.NewRecord([]types.Value{s, types.NewArray([]types.Value{s})})
		v := types.NewRecord([]types.Value{types.NewInt(1), s, part, types.NewArray([]types.Value{part})})
		q := query{SQL: "select row(1, $1, row($1, array[$1]), array[row($1, array[$1])])", Types: []types.Type{types.Text}, Args: []string{text}}
		all.add(q, functiontest.OutcomeOf(outer, v, nil, types.Context{}))
		q.BinaryResult = true
		all.add(q, outcome{Values: []string{string(types.AppendBinary(nil, outer, v))}})
	}
	all.check(t, functiontest.NewOracle(t, "UTC"), outcome.Matches)
}

func TestDeepRecordsDoNotFillMemory(t *testing.T) {
	typ, v := types.Text, types.NewStr(`"`)
	for range 60 {
		typ, v = types.RecordOf([]types.Field{{Type: typ}}), types.NewRecord([]types.Value{v})
	}
	defer func() {
		if err, _ := recover().(error); !pgerr.Is(err, pgerr.ProgramLimitExceeded) {
			t.Errorf("got %v", err)
		}
	}()
	types.Format(typ, v, types.Context{})
}

func TestBinaryAsPostgres(t *testing.T) {
	oracle, c := functiontest.NewOracle(t, "UTC"), types.Context{}
	for _, typ := range plainTypes() {
		t.Run(typ.String(), func(t *testing.T) {
			var written, read comparison
			for _, v := range sampleValues(typ, c) {
				data := string(types.AppendBinary(nil, typ, v))
				q := query{SQL: "select $1", Types: []types.Type{typ}, Args: []string{types.Format(typ, v, c)}, BinaryResult: true}
				written.add(q, outcome{Values: []string{data}})
				inputs := []string{data}
				if data != "" {
					inputs = append(inputs, data[:len(data)-1], data+"\x01", "\x7e"+data[1:], "\x80"+data[1:])
				}
				for _, input := range inputs {
					back, err := types.DecodeBinary(typ, []byte(input), c)
					read.add(query{SQL: q.SQL, Types: q.Types, Args: []string{input}, BinaryArgs: true}, functiontest.OutcomeOf(typ, back, err, c))
				}
			}
			written.check(t, oracle, outcome.Matches)
			// PostgreSQL has two codes for data of the wrong length, by which it notices first.
			misshapen := func(o outcome) bool {
				return o.Err != nil && (o.Err.Code == pgerr.ProtocolViolation || o.Err.Code == pgerr.InvalidBinaryRepresentation)
			}
			read.check(t, oracle, func(got, want outcome) bool { return got.Agrees(want) || misshapen(got) && misshapen(want) })
		})
	}
}

func TestOnlySomeArraysAreVectors(t *testing.T) {
	oracle, c := functiontest.NewOracle(t, "UTC"), types.Context{}
	var read comparison
	for _, typ := range []types.Type{types.Int2Vector, types.OIDVector} {
		for _, text := range []string{"[0:1]={1,2}", "{1,2}", "[0:1]={1,NULL}", "[0:0][0:0]={{1}}"} {
			array, err := types.Parse(typ.AsArray(), text, c)
			if err != nil {
				t.Fatal(err)
			}
			data := types.AppendBinary(nil, typ.AsArray(), array)
			v, err := types.DecodeBinary(typ, data, c)
			read.add(query{SQL: "select $1", Types: []types.Type{typ}, Args: []string{string(data)}, BinaryArgs: true}, functiontest.OutcomeOf(typ, v, err, c))
		}
	}
	read.check(t, oracle, outcome.Agrees)
}

func BenchmarkParse(b *testing.B) {
	for typ, text := range map[*types.Type]string{
		&types.Int8: "1234567890", &types.Float8: "58.1317132304976", &types.Numeric: "1234.56",
		&types.Text: "host_1234", &types.Timestamptz: "2024-02-29 12:34:56.789+00",
	} {
		b.Run(string(typ.Kind), func(b *testing.B) {
			b.ReportAllocs()
			for parse := types.Parser(*typ); b.Loop(); {
				if _, err := parse(text, types.Context{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
