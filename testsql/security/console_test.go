package security

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/internal/node"
	"tributary/internal/node/nodetest"
)

type consoleRequest struct {
	Database string   `json:"database"`
	Text     string   `json:"text"`
	Params   []string `json:"params"`
}

type consoleAnswer struct {
	Results []struct {
		Tag, Cut string
		Rows     [][]*string
	}
	Error *pgerr.Error
}

// askConsole gives the request's outcome, or else the statement's.
func (p *plant) askConsole(u user, request consoleRequest) (answer consoleAnswer, got outcome) {
	body, err := json.Marshal(request)
	p.check(err)
	if got = p.http(u, http.MethodPost, "/console/query", string(body)); got.code != done {
		return answer, got
	}
	p.check(json.Unmarshal([]byte(got.text), &answer))
	if answer.Error != nil {
		got.code = answer.Error.Code
	}
	return answer, got
}

func (p *plant) console(u user, text string) outcome {
	_, got := p.askConsole(u, consoleRequest{Database: "plant", Text: text})
	return got
}

func TestTheConsolesRoutes(t *testing.T) {
	t.Parallel()
	p := startPlant(t)
	for _, u := range everyone {
		for _, path := range []string{"/", "/console/main.js", "/console/uplot/uPlot.esm.js"} {
			try(t, path, u, readers, p.http(u, http.MethodGet, path, ""))
		}
	}
	for _, path := range []string{"/console/", "/console/index.html", "/console/pages", "/console/none.js", "/console/../web/main.js", "/console/%2e%2e/files.go"} {
		if got := p.http(admin, http.MethodGet, path, ""); got.code != pgerr.UndefinedObject {
			t.Errorf("%s gives %.200v", path, got)
		}
	}
	for _, c := range [][2]string{{http.MethodGet, ""}, {http.MethodPost, ""}, {http.MethodPost, `{"text": 1}`}, {http.MethodPost, `{"user": "admin"}`},
		{http.MethodPost, `{"poll": "other", "database": "plant", "text": "select 1"}`}} {
		if got := p.http(reader, c[0], "/console/query", c[1]); got.code != pgerr.ProtocolViolation {
			t.Errorf("%q gives %v", c, got)
		}
	}

	// A poll is not listed, and so must run no text of the client's.
	polled := p.http(reader, http.MethodPost, "/console/query", `{"poll": "nodes", "database": "plant", "text": "select 'unseen'"}`)
	if polled.code != done || !strings.Contains(polled.text, `["hub",`) || strings.Contains(polled.text, "unseen") {
		t.Errorf("a poll gives %v", polled)
	}
	p.console(reader, "select 'seen'")
	p.wants(admin, "select query from tributary.queries where user_name = 'reader'", "select 'seen'")

	type params = []string
	for _, c := range []struct {
		text   string
		params params
		code   pgerr.Code
		want   string
	}{
		{"select 9007199254740993, null, 'NULL', ''", nil, done, `"rows":[["9007199254740993",null,"NULL",""]]`},
		{"select $1::text, $2::int + 1", params{"'; drop table readings --", "1"}, done, `"rows":[["'; drop table readings --","2"]]`},
		{"select $1::text", params{"\x00"}, "22021", ""},
		{"select $1::int", params{"x"}, "22P02", ""},
		{"select $1::int", params{}, pgerr.UndefinedParameter, ""},
		{"select 1; drop table readings", params{}, pgerr.SyntaxError, ""},
		{"select 'é', nothing", nil, "42703", `"position":13`},
		{"begin; insert into readings values (7)", nil, done, "has been rolled back"},
		{"insert into readings values (7); select 1/0", nil, "22012", `"tag":"INSERT 0 1"`},
		{"copy readings from stdin", nil, pgerr.FeatureNotSupported, ""},
		{"copy readings to stdout", nil, pgerr.FeatureNotSupported, ""},
		{"explain analyze select * from readings", nil, done, `"fetches":{"0":[{"cluster":"site","node":"site","rows":1,`},
		{strings.Repeat("drop table if exists nothing;", 103), nil, done, `"moreNotices":3`},
	} {
		if _, got := p.askConsole(admin, consoleRequest{"plant", c.text, c.params}); got.code != c.code || !strings.Contains(got.text, c.want) {
			t.Errorf("%.100s gives %.500v, want %q with %s", c.text, got, c.code, c.want)
		}
	}
	p.wants(admin, "select n from readings", "1")

	for _, c := range []struct {
		text, cut string
		rows      int
	}{
		{"select generate_series(1, 10000)", "", 10_000},
		{"select generate_series(1, 1000000000000)", "rows", 10_000},
		{"select repeat('<', 200000) from generate_series(1, 9)", "bytes", 3},
		{"insert into readings select generate_series(1, 10500) returning n", "rows", 10_000},
	} {
		for _, params := range []params{nil, {}} {
			answer, got := p.askConsole(admin, consoleRequest{"plant", c.text, params})
			if got.code != done || answer.Results[0].Cut != c.cut || len(answer.Results[0].Rows) != c.rows {
				t.Errorf("%s gives %.200v … %s, want %d rows and the cut %q", c.text, got, got.text[max(0, len(got.text)-100):], c.rows, c.cut)
			}
		}
	}
	p.wants(admin, "select count(*) from readings", fmt.Sprint(1+2*10_500))
}

func TestNoOtherSiteMayUseTheConsoleOfANodeWithoutAPassword(t *testing.T) {
	t.Parallel()
	n := nodetest.Start(t, node.Config{Name: "open"})
	for _, c := range []struct {
		header, value string
		status        int
	}{
		{"Sec-Fetch-Site", "same-origin", http.StatusOK},
		{"Sec-Fetch-Site", "same-site", http.StatusForbidden},
		{"Sec-Fetch-Site", "cross-site", http.StatusForbidden},
		{"Origin", "http://other.test", http.StatusForbidden},
		{"Origin", "null", http.StatusForbidden},
		{"Host", "other.test", http.StatusForbidden},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+n.HTTP+"/console/query", strings.NewReader(`{"database": "postgres", "text": "select 1"}`))
		if err != nil {
			t.Fatal(err)
		}
		// A form's request is a navigation, as is a link's.
		request.Header.Set("Sec-Fetch-Mode", "navigate")
		request.Header.Set(c.header, c.value)
		request.Host = request.Header.Get("Host")
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		_ = reply.Body.Close()
		if reply.StatusCode != c.status {
			t.Errorf("%+v gives %s", c, reply.Status)
		}
	}
}
