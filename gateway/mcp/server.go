// Package mcp lets AI agents use a node by the Model Context Protocol: at /mcp, and through a relay on standard input and output.
// A node keeps nothing between requests, so each call has the rights that its user has at that moment.
package mcp

import (
	"context"
	"encoding/json"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tributary/dialect/pgerr"
	"tributary/internal/release"
)

// newServer offers the tools. They run here unless there is a relay.
func newServer(through *Relay) *sdk.Server {
	self := &sdk.Implementation{Name: "tributary", Title: "Tributary", Version: release.Number}
	// The tools never change, so no client has a reason to keep a stream open.
	server := sdk.NewServer(self, &sdk.ServerOptions{Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}})
	server.AddReceivingMiddleware(recovering)
	offer(server, through, reading("list_tables", "List tables", aboutListTables), caller.listTables)
	offer(server, through, reading("describe_table", "Describe a table", aboutDescribeTable), caller.describeTable)
	offer(server, through, reading("browse_namespace", "Browse the namespace", aboutBrowseNamespace), caller.browseNamespace)
	offer(server, through, reading("run_sql", "Run read-only SQL", aboutRunSQL), caller.runSQL)
	// An administrator's call can replace what a node is tied to, so it is not only additive.
	offer(server, through, &sdk.Tool{Name: "extend_namespace", Title: "Extend the namespace", Description: aboutExtendNamespace,
		Annotations: &sdk.ToolAnnotations{DestructiveHint: new(true), IdempotentHint: true, OpenWorldHint: new(false)}}, caller.extendNamespace)
	return server
}

func reading(name, title, description string) *sdk.Tool {
	return &sdk.Tool{Name: name, Title: title, Description: description,
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}}
}

// recovering keeps a panic from ending the process, as the library answers on goroutines of its own.
func recovering(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (_ sdk.Result, err error) {
		defer pgerr.Recover(&err)
		return next(ctx, method, request)
	}
}

func offer[In, Out any](server *sdk.Server, through *Relay, tool *sdk.Tool, run func(caller, context.Context, In) (Out, error)) {
	sdk.AddTool(server, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, out Out, err error) {
		if through != nil {
			out, err = relayed[Out](ctx, through, tool.Name, in)
		} else {
			out, err = runHere(ctx, tool.Name, run, in)
		}
		if err != nil {
			return nil, out, err
		}
		// The library's own text would sort the keys, and spell < and > as escapes.
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(out)
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: strings.TrimSpace(text.String())}}}, out, err
	})
}
