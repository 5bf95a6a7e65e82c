package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tributary/dialect/pgerr"
)

const (
	// relayedVersion needs no handshake with a node, and no headers that repeat the body.
	relayedVersion = "2025-11-25"
	// greeting bounds the first request, which the client's own start waits for.
	greeting = 5 * time.Second
	// patience is longer than any call takes on a node that works.
	patience = (longestQuery + 30) * time.Second
	// longestReply is well above that of any tool.
	longestReply = 64 << 20
)

// Relay offers a node's tools on standard input and output. Each call is one request, so the node may come and go.
type Relay struct {
	// Node is the URL of its HTTP port, and HTTP logs in there.
	Node string
	HTTP *http.Client
	Log  io.Writer
}

// Run serves until the input or ctx ends. It fails at once if the node refuses the login, but not if the node is away.
func (r *Relay) Run(ctx context.Context) error {
	greeted, cancel := context.WithTimeout(ctx, greeting)
	_, err := r.ask(greeted, "ping", struct{}{})
	cancel()
	if pgerr.Is(err, pgerr.InvalidPassword) || pgerr.Is(err, pgerr.InvalidAuthorizationSpecification) {
		return err
	}
	if err != nil {
		_, _ = fmt.Fprintf(r.Log, "tributary: warning: %v; each call will try again\n", err)
	}
	server := newServer(r)
	// The library would wait for the calls under way.
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(call context.Context, method string, request sdk.Request) (sdk.Result, error) {
			call, cancel := context.WithCancel(call)
			defer cancel()
			defer context.AfterFunc(ctx, cancel)()
			return next(call, method, request)
		}
	})
	if err := server.Run(ctx, &sdk.IOTransport{Reader: io.NopCloser(newJSONLines(os.Stdin, os.Stdout)), Writer: os.Stdout}); ctx.Err() == nil {
		return err
	}
	return nil
}

func relayed[Out any](ctx context.Context, r *Relay, tool string, arguments any) (out Out, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reply, err := r.ask(ctx, "tools/call", &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return out, err
	}
	var result struct {
		IsError           bool
		Content           []struct{ Text string }
		StructuredContent Out
	}
	if err := json.Unmarshal(reply, &result); err != nil {
		return out, fmt.Errorf("cannot read the answer of the node at %s: %w", r.Node, err)
	}
	if !result.IsError {
		return result.StructuredContent, nil
	}
	var lines []string
	for _, content := range result.Content {
		lines = append(lines, content.Text)
	}
	return out, errors.New(strings.Join(lines, "\n"))
}

// ask does without the library's client, which gives up for good after one refusal and drops the reason.
func (r *Relay) ask(ctx context.Context, method string, params any) (json.RawMessage, error) {
	body, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(strings.TrimRight(r.Node, "/"), "/mcp")+"/mcp", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Protocol-Version": {relayedVersion}}
	response, err := r.HTTP.Do(request)
	if err == nil {
		defer func() { _ = response.Body.Close() }()
		body, err = io.ReadAll(io.LimitReader(response.Body, longestReply))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach the node at %s: %w", r.Node, err)
	}
	var reply struct {
		Result json.RawMessage
		Error  *jsonrpc.Error
		// The door refuses as it does for REST.
		SQLState pgerr.Code
		Refusal  string `json:"err_text"`
	}
	switch err := json.Unmarshal(body, &reply); {
	case err == nil && reply.Result != nil:
		return reply.Result, nil
	case reply.Refusal != "":
		return nil, fmt.Errorf("the node at %s refused: %w", r.Node, pgerr.New(reply.SQLState, "%s", reply.Refusal))
	case reply.Error != nil:
		return nil, fmt.Errorf("the node at %s refused: %w", r.Node, reply.Error)
	}
	return nil, fmt.Errorf("%s does not answer as a node's HTTP port does: %s", r.Node, response.Status)
}
