package script_test

import (
	"slices"
	"strings"
	"testing"

	"tributary/testsql/script"
)

const sample = `# About it.

include fleet.test

# One record.
query ordered on=second only=clusters,pushdown
select $1
from t
>>>>
7
----
# text
# not a comment

spread t
values (1)

# The end.
`

func TestAScriptIsReadAndPrintedAsItWas(t *testing.T) {
	s, err := script.Parse("sample", sample)
	if err != nil {
		t.Fatal(err)
	}
	if len(s.Records) != 3 || s.String() != sample {
		t.Fatalf("%d records print as\n%s", len(s.Records), s)
	}
	r := s.Records[1]
	if r.Line != 6 || !r.Ordered || r.Connection != "second" || r.SQL != "select $1\nfrom t" || len(r.Want) != 2 ||
		!slices.Equal(r.Input, []string{"7"}) || !slices.Equal(r.Only, []script.Trait{script.Clusters, script.Pushdown}) {
		t.Errorf("got %+v", r)
	}
	s.Records[2].Want = []string{"COPY 1"}
	if want := strings.Replace(sample, "values (1)\n", "values (1)\n----\nCOPY 1\n", 1); s.String() != want {
		t.Errorf("with an expectation it prints as\n%s", s)
	}
}

func TestAMalformedRecordNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nselect 1":                        `s:2: "select" is not a kind`,
		"query sorted\nselect 1":            `s:1: "sorted" is not an option`,
		"query only=mysql\nselect 1":        `s:1: "mysql" is not a trait`,
		"query\n----\n1":                    "s:1: the record has no SQL",
		"spread\nselect 1":                  "s:1: spread needs a name",
		"include a\nquery":                  "s:1: include takes no SQL",
		"query contains\nselect 1\n----\n1": "s:1: contains needs only=",
		" \n":                               "s:1: a line between records",
	} {
		if _, err := script.Parse("s", text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func TestExpand(t *testing.T) {
	if got := script.Expand(`${db}: 1${3 x +1\n}'{{1},{2}}' $1`, "d"); got != "d: 1+1\n+1\n+1\n'{{1},{2}}' $1" {
		t.Errorf("got %s", got)
	}
}
