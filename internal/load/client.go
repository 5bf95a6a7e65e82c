package load

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/ingest"
	"tributary/gateway/ingest/infer"
)

// client calls the REST port of the node that takes the rows.
type client struct {
	Config
	url *url.URL
	// types is the header that gives the types of the columns to be made.
	types string
}

// stored is the reply to a PUT.
type stored struct {
	Stored, Spooled, Rejected int64
	Repeated                  bool
	Refusals                  []struct {
		Position int
		Reason   string
		Detail   string
	}
}

const (
	requestTimeout = 5 * time.Minute
	longestPause   = 5 * time.Second
)

func newClient(c Config) (client, error) {
	address := c.Node
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return client{}, errors.New("--http takes a node's host:port, or its URL")
	}
	c.HTTP = cmp.Or(c.HTTP, http.DefaultClient)
	return client{Config: c, url: parsed}, nil
}

// columns asks for the table as a PUT would find it: by its very name, or else by the plain form of that.
func (n client) columns(ctx context.Context) (columns []tableColumn, err error) {
	find := func(name string, missing pgerr.Code, ask func(string) error) error {
		if !strings.ContainsAny(name, `"\`) {
			if err := ask(name); !pgerr.Is(err, missing) {
				return err
			}
		}
		return ask(infer.Name(name))
	}
	err = find(n.Database, pgerr.InvalidCatalogName, func(database string) error {
		return find(n.Table, pgerr.UndefinedTable, func(table string) error {
			command := fmt.Sprintf(`get columns where dbms = "%s" and table = "%s" and keys = true`, database, table)
			return n.call(ctx, http.MethodGet, map[string]string{"command": command, "Accept": "application/json"}, nil, &columns)
		})
	})
	if pgerr.Is(err, pgerr.InvalidCatalogName) || pgerr.Is(err, pgerr.UndefinedTable) {
		return newTable, nil
	}
	return columns, err
}

// put tries again while the fault is not the batch's own.
func (n client) put(ctx context.Context, key string, body []byte) (reply stored, err error) {
	headers := map[string]string{"dbms": n.Database, "table": n.Table, "cluster": n.Cluster, "type": "json", "types": n.types, "Idempotency-Key": key}
	var deadline time.Time
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, longestPause) {
		err = n.call(ctx, http.MethodPut, headers, body, &reply)
		if pgerr.Is(err, pgerr.DuplicateObject) {
			return reply, errors.New("an earlier run stored these rows, and read them otherwise: give the flags that it had, or load the file once more with --again LABEL")
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(n.Patience)
		}
		if err == nil || !ingest.Passing(err) || !time.Now().Before(deadline) {
			return reply, err
		}
		select {
		case <-ctx.Done():
			return reply, context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

func (n client) call(outer context.Context, method string, headers map[string]string, body []byte, reply any) error {
	ctx, cancel := context.WithTimeout(outer, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, n.url.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	for name, value := range headers {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	response, err := n.HTTP.Do(request)
	var text []byte
	if err == nil {
		defer response.Body.Close()
		text, err = io.ReadAll(io.LimitReader(response.Body, 64<<20))
	}
	if err != nil {
		return cmp.Or(context.Cause(outer), error(pgerr.New(pgerr.ConnectionFailure, "no answer from the node at %s (--http): %v", n.url.Host, cmp.Or(errors.Unwrap(err), err))))
	}
	var failure struct {
		Text         string `json:"err_text"`
		SQLState     pgerr.Code
		Detail, Hint string
	}
	if code := response.StatusCode; code == http.StatusOK || code == http.StatusUnprocessableEntity {
		if json.Unmarshal(text, reply) == nil {
			return nil
		}
	} else if json.Unmarshal(text, &failure) == nil && len(failure.SQLState) == len(pgerr.ConnectionFailure) {
		return pgerr.New(failure.SQLState, "%s", strings.Join(strings.Fields(failure.Text+" "+failure.Detail+" "+failure.Hint), " "))
	} else if code >= http.StatusBadGateway {
		return pgerr.New(pgerr.ConnectionFailure, "%s answers %s", n.url.Host, response.Status)
	}
	return fmt.Errorf("%s does not answer as a node's --http port does: %s, %.80q", n.url.Host, response.Status, text)
}
