package lookup

import (
	"slices"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
)

var policies = []Value{
	Policy([]byte(`{"operator":{"name":"b","ip":"10.0.0.2","port":32148,"city":"San Jose","tags":["x","y"],"id":"1e3"}}`)),
	Policy([]byte(`{"operator":{"name":"a","ip":"::1","port":900,"city":"Haifa","big":9007199254740993}}`)),
	Policy([]byte(`{"query":{"name":"b","ip":"10.0.0.2","port":32148,"on":true}}`)),
	Policy([]byte(`{"cluster":{"name":"c","cluster":"own","table":[{"dbms":"d","name":"t"},{"dbms":"e","name":"u"}],"a b":{"x.y":null}}}`)),
}

func variables(word string) (string, error) {
	if word == "!city" {
		return "San Jose", nil
	}
	return "", pgerr.New(pgerr.UndefinedObject, "%s is not set", word)
}

func TestLookUps(t *testing.T) {
	for text, want := range map[string]string{
		`* where name = a bring [city]`:                                       "Haifa",
		`* where name=a or name==c and port=1 bring [name]`:                   "a",
		`* WHERE (name=a or name==b) AND port=900.0 BRING [name]`:             "a",
		`* where [operator][city] == "San Jose" bring [*]`:                    "operator",
		`* where city = !city # not = this` + "\n bring [ip]":                 "10.0.0.2",
		`* where operator[port] > 1000 bring.count`:                           "1",
		`* where port <= 900 bring [name]`:                                    "a",
		`* where name != b bring.list [name]`:                                 `["a","c"]`,
		`* where city contains jose or city startwith Hai bring.count`:        "2",
		`* where city startwith Jose bring.count`:                             "0",
		`* where table[dbms] = e bring [table][name]`:                         `["t","u"]`,
		`* where tags = y bring [tags][0]`:                                    "x",
		`* where id = 1000 or big = 9007199254740992`:                         "[]",
		`* where on = true`:                                                   "[" + policies[2].JSON() + "]",
		`* where cluster = own bring [cluster][table][1]['dbms']`:             "e",
		`* bring.null.list [a b]["x.y"]`:                                      "[null,null,null,null]",
		`* bring [*][ip] : [*][port] separator = ,`:                           "10.0.0.2:32148,::1:900,10.0.0.2:32148",
		`* bring [city] " and " [port] \n`:                                    "San Jose and 32148\nHaifa and 900\n and 32148\n",
		`* bring.ip_port`:                                                     "10.0.0.2:32148,[::1]:900",
		`* bring.ip_port.count`:                                               "2",
		`* bring.unique.sort [name] separator = " "`:                          "a b c",
		`* bring.sort [port] separator=\t`:                                    "900\t32148\t32148",
		`* where port = 900 bring [name] 'it''s;' ; -- why`:                   "ait's;",
		`* where name = z; # why`:                                             "[]",
		`* bring.count;`:                                                      "4",
		`* bring.first [name]`:                                                "b",
		`* bring.recent [city]`:                                               "Haifa",
		`* bring.min [port]`:                                                  "900",
		`* bring.max [name]`:                                                  "c",
		`* bring.count [city]`:                                                "2",
		`* where port = 900 bring.json [name] [ip]:[port] [on] [*][name]`:     `[{"name":"a","ip_port":"::1:900","name_3":"a"}]`,
		`* where port = 900 bring.json.null [port] [on]`:                      `[{"port":900,"on":null}]`,
		`* where name != a bring.table.sort(1,0) [*] [city]`:                  `[{"type":"operator","city":"San Jose"},{"type":"cluster"},{"type":"query"}]`,
		`* where ` + strings.Repeat("on = 1 or ", 1e4) + `name = c bring [*]`: "cluster",
	} {
		q, err := ParseQuery(text, variables)
		if err != nil {
			t.Errorf("%.80s: %v", text, err)
			continue
		}
		chosen := slices.DeleteFunc(slices.Clone(policies), func(v Value) bool { return !q.Where.Holds(v) })
		if got := q.Bring.Text(q.Bring.Rows(chosen)); got != want {
			t.Errorf("%.80s\ngot  %q\nwant %q", text, got, want)
		}
	}
}

func TestBadLookUps(t *testing.T) {
	for text, want := range map[string]string{
		``:                               "must come first",
		`where a = 1`:                    "must come first",
		`(a, b`:                          "expected , or )",
		`a were b = 1`:                   `expected where or bring at "were"`,
		`a where`:                        "expected a key",
		`a where b`:                      "expected =",
		`a where b =`:                    "expected a value",
		`a where b = 1 c = 2`:            `at "c"`,
		`a where (b = 1`:                 "expected )",
		`a where [b = 1`:                 "expected ]",
		`a where b = "1`:                 "unterminated",
		`a where b = !c`:                 "!c is not set",
		`a bring`:                        "needs a [key]",
		`a bring [b]; select 1`:          "expected the end",
		`a; select 1`:                    "expected where",
		`a bring name`:                   `not "name"`,
		`a bring [b] seperator = ,`:      `not "seperator"`,
		`a bring [b] separator = , [c]`:  "expected the end",
		`a bring.tabel`:                  `no modifier "tabel"`,
		`a bring.json.table`:             "both",
		`a bring.first.recent`:           "both",
		`a bring.json [b] separator = ,`: "no separator",
		`a bring.ip_port [b]`:            "no keys",
		`a bring.table.sort(1) [b]`:      "only 1",

		`a where ` + strings.Repeat("(", 1e6): "64 levels",
	} {
		if _, err := ParseQuery(text, variables); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s gives %v, want %q", text, err, want)
		}
	}
}

const message = ` {"device": {"name": "p\u00e9", "site": "a"}, "readings": [{"v": 1.50}, {"v": 2}], "ok": false} `

func TestBringFromAnyValue(t *testing.T) {
	v, err := Parse([]byte(message))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		`bring [readings][0][v]`:                "1.50",
		`bring [readings][v]`:                   "[1.50,2]",
		`bring [ok]`:                            "false",
		`bring [name]`:                          "null",
		`bring [ok][deeper]`:                    "null",
		`bring [device][site] _ [device][name]`: `"a_pé"`,
		`bring [*][site]`:                       `"a"`,
	} {
		b, err := ParseBring(text, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := b.Value(v).JSON(); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestBadValues(t *testing.T) {
	for text, code := range map[string]pgerr.Code{
		``: pgerr.InvalidTextRepresentation, `{"a":}`: pgerr.InvalidTextRepresentation, "\"\xff\"": pgerr.CharacterNotInRepertoire,
		strings.Repeat("[", 1e6): pgerr.ProgramLimitExceeded,
	} {
		if _, err := Parse([]byte(text)); !pgerr.Is(err, code) {
			t.Errorf("%.20s gives %v, want %s", text, err, code)
		}
	}
	if _, err := Parse([]byte(`"\"` + strings.Repeat("[", 100) + `"`)); err != nil {
		t.Errorf("brackets in a string give %v", err)
	}
}

func BenchmarkBring(b *testing.B) {
	bring, _ := ParseBring("bring [readings][1][v]", nil)
	text := []byte(message)
	for b.Loop() {
		v, _ := Parse(text)
		bring.Value(v)
	}
}
