package rest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/gateway/command"
	"tributary/internal/ceiling"
)

// commandOf gives the command that a request holds, or "" if it has none.
func commandOf(w http.ResponseWriter, r *http.Request) (string, error) {
	given := http.Header{"Command": r.Header.Values("Command"), "Destination": r.Header.Values("Destination")}
	if err := readBody(w, r, given); err != nil {
		return "", err
	}
	for key, values := range given {
		if len(values) > 1 {
			return "", badRequest("the request gives its %s more than once", strings.ToLower(key))
		}
	}
	text, destination := strings.TrimSpace(given.Get("Command")), strings.TrimSpace(given.Get("Destination"))
	if err := types.CheckEncoding(text + " " + destination); err != nil || text == "" || destination == "" {
		return text, err
	}
	if lines, _ := command.Lines(text); text[0] == '<' && len(lines) == 1 {
		text = lines[0].Text
	}
	if strings.EqualFold(destination, "network") {
		destination = ""
	}
	return "run client (" + destination + ") " + text, nil
}

// shortBody reads a body of text that is held in memory. The server notices a lost client only once the body has been read.
func shortBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength == 0 {
		return nil, nil
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(ceiling.Stall))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, ceiling.CommandBodyBytes))
	if _, long := errors.AsType[*http.MaxBytesError](err); long {
		return nil, statusError{http.StatusRequestEntityTooLarge, pgerr.New(pgerr.ProgramLimitExceeded, "the body is over %d bytes", ceiling.CommandBodyBytes)}
	}
	if err != nil {
		return nil, badRequest("cannot read the body: %v", err)
	}
	_ = control.SetReadDeadline(time.Time{})
	// A JSON decoder would put U+FFFD in place of a bad byte.
	return body, types.CheckEncoding(string(body))
}

// readBody adds what a JSON body gives.
func readBody(w http.ResponseWriter, r *http.Request, given http.Header) error {
	body, err := shortBody(w, r)
	if err != nil || len(bytes.TrimSpace(body)) == 0 {
		return err
	}
	var members map[string]string
	if err := json.Unmarshal(body, &members); err != nil {
		return badRequest("the body is not a JSON object of strings").WithDetail("%v", err).WithHint(`Send {"command": "help"}.`)
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		switch strings.ToLower(key) {
		case "command", "destination":
			given.Add(key, members[key])
		case "user-agent", "anylog-agent":
			// AnyLog's clients name themselves here too.
		default:
			return badRequest("the body has an unknown key %q", key).WithHint(`Its keys are "command" and "destination".`)
		}
	}
	return nil
}

func badRequest(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.ProtocolViolation, format, args...)
}
