package commands

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/internal/node"
)

// posts sends a payload to a topic, and checks the reply's status and that it holds part. The headers are names and values in turn.
func (s *site) posts(topic, payload string, status int, part string, headers ...string) {
	s.t.Helper()
	if got, reply := s.post(topic, payload, headers...); got != status || !strings.Contains(reply, part) {
		s.t.Errorf("%.100q to %.60q\ngives %d %s\nwant %d with %s", payload, topic, got, reply, status, part)
	}
}

// post gives a status of 0, and the error as the reply, if the exchange fails.
func (s *site) post(topic, payload string, headers ...string) (status int, reply string) {
	r, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, "http://"+s.HTTP, strings.NewReader(payload))
	if err != nil {
		return 0, err.Error()
	}
	r.Close, r.Header = true, http.Header{"Command": {"data"}, "Topic": {topic}}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(text)
}

func TestPostedDataGoesThroughAMappingPolicy(t *testing.T) {
	t.Parallel()
	s := startSite(t, node.Config{Name: "one"})
	const policy = `{"mapping": {"id": "meters", "dbms": "postgres", "table": "bring [kind]", "readings": "readings", "schema": {
		"timestamp": {"type": "timestamp", "bring": "[ts]", "default": "now()"}, "on": {"type": "bool", "bring": "[on]"},
		"site": {"type": "string", "bring": "[site]", "root": true}, "value": {"type": "decimal", "bring": "[v]"}}}}`
	s.refuses("blockchain insert where policy = "+strings.Replace(policy, "decimal", "money", 1), pgerr.UndefinedObject, `column "value"`)
	s.Must("blockchain insert where policy = " + policy)
	s.Must("run msg client where broker = rest and user-agent = anylog and log = false and topic = (name = meters/+ and policy = meters)")
	s.refuses("run msg client where broker = rest and topic = (name = meters/a and dbms = d and table = t) and topic = (name = b and policy = meters)",
		pgerr.DuplicateObject, "msg client 1")

	const message = `{"site": "north", "readings": [{"kind": "gas", "v": 1, "ts": 1786482300, "on": 1}, {"kind": "water", "v": 2}]}`
	for range 2 {
		s.posts("meters/a", message, http.StatusOK, `"stored":2,"rejected":0`, "Idempotency-Key", "first")
	}
	s.wants(`select timestamp, site, value, "on" from gas`, "2026-08-11 21:05:00 | north | 1 | t")
	s.wants("select timestamp > now() - interval '1 hour', value from water", "t | 2")
	s.posts("other", message, http.StatusNotFound, "no message client")
	s.posts("", message, http.StatusBadRequest, "topic")
	s.posts("meters/a", `[`+message+`, {"readings": [{"kind": "gas", "v": "none"}]}]`, http.StatusUnprocessableEntity, `"position":2`)
	s.posts("meters/a", `{"site": "nowhere"}`, http.StatusUnprocessableEntity, "no list of readings")
	s.eventuallyHolds("select * from tributary.rejected_rows", `{"site": "nowhere"}`)

	s.Must("blockchain update where policy = " + strings.Replace(policy, "[v]", "[w]", 1))
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(packer, `{"readings": [{"kind": "gas", "v": 7, "w": 30.5, "ts": "1786482300000"}]}`)
	_ = packer.Close()
	s.posts("meters/a", packed.String(), http.StatusOK, `"stored":1`, "Content-Encoding", "gzip")
	s.wants("select count(*), sum(value), count(distinct timestamp) from gas", "3 | 32.5 | 1")

	s.Must("blockchain drop policy where id = meters")
	s.restart()
	s.posts("meters/a", message, http.StatusUnprocessableEntity, "no mapping policy")
}
