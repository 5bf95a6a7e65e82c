package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// jsonLines passes on the lines that are JSON, and answers the others with JSON-RPC's parse error. The library would end the session.
type jsonLines struct {
	lines *bufio.Scanner
	// replies is shared with the library, and must keep each Write whole, as a file does.
	replies io.Writer
	pending bytes.Buffer
}

func newJSONLines(in io.Reader, replies io.Writer) *jsonLines {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, sdk.DefaultMaxLineLength)
	return &jsonLines{lines: lines, replies: replies}
}

func (j *jsonLines) Read(p []byte) (int, error) {
	for j.pending.Len() == 0 && j.lines.Scan() {
		switch line := bytes.TrimSpace(j.lines.Bytes()); {
		case json.Valid(line):
			j.pending.Write(line)
			j.pending.WriteByte('\n')
		case len(line) > 0:
			const refusal = `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":"the line is not JSON"}}` + "\n"
			if _, err := fmt.Fprintf(j.replies, refusal, jsonrpc.CodeParseError); err != nil {
				return 0, err
			}
		}
	}
	if err := j.lines.Err(); err != nil && j.pending.Len() == 0 {
		return 0, fmt.Errorf("cannot read a line of the input: %w", err)
	}
	return j.pending.Read(p)
}
