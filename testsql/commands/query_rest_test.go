package commands

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func TestSQLCommandOverREST(t *testing.T) {
	t.Parallel()
	q := startReadings(t).query
	clock := regexp.MustCompile(`"Time":"00:00:\d\d"`)
	ask := func(method, destination, text string) (status int, body string) {
		t.Helper()
		request, _ := http.NewRequestWithContext(t.Context(), method, "http://"+q.HTTP, nil)
		request.Header, request.Close = http.Header{"Command": {text}, "Destination": {destination}}, true
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		read, err := io.ReadAll(response.Body)
		if err != nil {
			t.Fatal(err)
		}
		return response.StatusCode, clock.ReplaceAllString(strings.TrimSuffix(string(read), "\n"), `"Time":"00:00:00"`)
	}

	const (
		two     = " select device, max(value) from readings where value >= 10 group by 1 order by 1"
		a, c    = `{"device":"a","max(value)":10}`, `{"device":"c","max(value)":20}`
		stats   = `"Statistics":[{"Count":2,"Time":"00:00:00","Nodes":2}]`
		aligned = " device | max(value)\n--------+------------\n a      |         10\n c      |         20"
	)
	for text, want := range map[string]string{
		two:                                     `{"Query":[` + a + "," + c + "]," + stats + "}",
		"format = json:list" + two:              "[" + a + "," + c + "]",
		"format = json:output" + two:            a + "\n" + c,
		"format = table" + two:                  aligned + "\n\n{" + stats + "}",
		"format = table and stat = false" + two: aligned,
		"stat = false select 1 where false":     `{"Query":[]}`,
	} {
		if status, got := ask(http.MethodGet, "network", "sql postgres "+text); status != http.StatusOK || got != want {
			t.Errorf("%s\ngives %d %q\n want %q", text, status, got, want)
		}
	}

	var long []struct{ N int }
	_, body := ask(http.MethodGet, "network", "sql postgres format = json:list select generate_series(1, 5000) as n")
	if err := json.Unmarshal([]byte(body), &long); err != nil || len(long) != 5000 || long[4999].N != 5000 {
		t.Errorf("a long answer has %d rows: %v", len(long), err)
	}

	for _, text := range []string{
		"sql postgres delete from readings", "sql postgres explain analyze delete from readings", "sql postgres select * into copied from readings",
		"sql postgres table = kept select 1", "sql postgres select pg_terminate_backend(" + q.cell("select pg_backend_pid()") + ")",
	} {
		if status, got := ask(http.MethodGet, "network", text); status != http.StatusMethodNotAllowed {
			t.Errorf("GET of %s gives %d %s", text, status, got)
		}
	}
	if status, got := ask(http.MethodGet, "operator1", "set shift = night"); status != http.StatusMethodNotAllowed {
		t.Errorf("GET of a change on another node gives %d %s", status, got)
	}
	if _, got := ask(http.MethodPost, "network", "sql postgres delete from readings"); got != "DELETE 5" {
		t.Errorf("POST gives %s", got)
	}
}
