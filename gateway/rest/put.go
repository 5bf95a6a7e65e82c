package rest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/gateway/ingest"
	"tributary/internal/ceiling"
	"tributary/planner/bind"
)

const maxIdempotencyKey = 255

// put stores a body's records in the table that the headers name.
func (s *Service) put(w http.ResponseWriter, r *http.Request, user access.User) {
	request, err := destinationOf(r.Header)
	if err == nil {
		err = s.MayStore(user, request.Database, request.Table)
	}
	if err != nil {
		fail(w, err)
		return
	}
	s.store(w, r, user, ceiling.DataBodyBytes, func(body ingest.Body, receipt ingest.Receipt) (ingest.Result, error) {
		request.Door, request.User, request.Body, request.Receipt = "rest", user, body, receipt
		return s.Sink.Store(r.Context(), request)
	})
}

func destinationOf(h http.Header) (request ingest.Request, err error) {
	for _, name := range []string{"dbms", "table", "cluster", "type", "mode", "types", "ack_replicas"} {
		if len(h.Values(name)) > 1 {
			return request, badRequest("the request gives its %s more than once", name)
		}
		if err := types.CheckEncoding(h.Get(name)); err != nil {
			return request, pgerr.From(err).WithDetail("It is in the header %s.", name)
		}
	}
	request = ingest.Request{Database: h.Get("dbms"), Table: h.Get("table"), Cluster: h.Get("cluster")}
	switch kind, mode := strings.ToLower(h.Get("type")), strings.ToLower(h.Get("mode")); {
	case request.Database == "" || request.Table == "":
		return request, badRequest("a PUT needs the headers dbms and table").WithHint("For example: curl -X PUT -H 'dbms: plant' -H 'table: readings' -d '{\"value\": 1}'")
	case kind != "" && kind != "json":
		return request, statusError{http.StatusUnsupportedMediaType, pgerr.Unsupported("type %q", kind).WithHint("Send JSON, or use tributary load for CSV and Parquet.")}
	case mode != "" && mode != "streaming" && mode != "file":
		return request, badRequest("the mode is streaming or file, and not %q", mode)
	}
	if text := h.Get("ack_replicas"); text != "" {
		if request.Acks, err = strconv.Atoi(text); err != nil || request.Acks < 1 {
			return request, badRequest("the header ack_replicas is a number from 1 up, and not %q", text)
		}
	}
	request.Types, err = declaredTypes(h.Get("types"))
	return request, err
}

// declaredTypes reads a JSON object of keys and the names of their types.
func declaredTypes(header string) (fields []types.Field, err error) {
	if header == "" {
		return nil, nil
	}
	var names map[string]string
	if err := json.Unmarshal([]byte(header), &names); err != nil {
		return nil, badRequest("the header types is not a JSON object of strings").WithHint(`For example: {"price": "numeric(10,2)"}`)
	}
	for _, key := range slices.Sorted(maps.Keys(names)) {
		t, err := bind.ColumnTypeNamed(names[key])
		if err != nil {
			e := pgerr.From(err).WithDetail("The header types gives it for key %q.", key)
			return nil, statusError{http.StatusBadRequest, e}
		}
		fields = append(fields, types.Field{Name: key, Type: t})
	}
	return fields, nil
}

// store receives a body of at most so many bytes, hands it over with the receipt that its Idempotency-Key stands for, and replies.
func (s *Service) store(w http.ResponseWriter, r *http.Request, user access.User, most int64, hand func(ingest.Body, ingest.Receipt) (ingest.Result, error)) {
	key := r.Header.Get("Idempotency-Key")
	if len(key) > maxIdempotencyKey || types.CheckEncoding(key) != nil {
		fail(w, badRequest("an Idempotency-Key is UTF-8 of at most %d bytes", maxIdempotencyKey))
		return
	}
	var result ingest.Result
	body, err := s.receive(w, r, most)
	if err == nil {
		defer body.Close()
		var receipt ingest.Receipt
		if key != "" {
			receipt = ingest.Receipt{Source: "rest\t" + user.ID + "\t" + key, Sequence: 1, Note: []byte(body.hash)}
		}
		if body.size == 0 {
			err = badRequest("the request has no body").WithHint("Send a JSON object, an array of them, or one a line.")
		} else {
			result, err = hand(body.Open, receipt)
		}
	}
	switch {
	case err != nil && context.Cause(r.Context()) == errStopping && !pgerr.Is(err, pgerr.TransactionResolutionUnknown):
		fail(w, errStopping)
	case err != nil:
		fail(w, err)
	case result.Repeated && string(result.Note) != body.hash:
		fail(w, pgerr.New(pgerr.DuplicateObject, "Idempotency-Key %q has been used for another body", key).WithHint("Give each request a key of its own."))
	default:
		replyStored(w, body.hash, result)
	}
}

// storedReply has the fields of a failure too, if rows were refused.
type storedReply struct {
	Status   string    `json:"AnyLog.status"`
	Hash     string    `json:"AnyLog.hash"`
	Stored   int64     `json:"stored"`
	Rejected int64     `json:"rejected"`
	Spooled  int64     `json:"spooled,omitempty"`
	Repeated bool      `json:"repeated,omitempty"`
	Code     int       `json:"err_code,omitempty"`
	Text     string    `json:"err_text,omitempty"`
	Refusals []refusal `json:"refusals,omitempty"`
}

type refusal struct {
	Position int64      `json:"position"`
	Reason   string     `json:"reason"`
	SQLState pgerr.Code `json:"sqlstate"`
	Detail   string     `json:"detail,omitempty"`
	Hint     string     `json:"hint,omitempty"`
}

func replyStored(w http.ResponseWriter, hash string, result ingest.Result) {
	reply := storedReply{Status: "Success", Hash: hash, Stored: result.Stored, Rejected: result.Rejected, Spooled: result.Spooled, Repeated: result.Repeated}
	for _, r := range result.Refusals {
		reply.Refusals = append(reply.Refusals, refusal{r.Position, r.Err.Message, r.Err.Code, r.Err.Detail, r.Err.Hint})
	}
	w.Header().Set("Content-Type", "application/json")
	if result.Rejected > 0 {
		reply.Status, reply.Code = "Rejected", http.StatusUnprocessableEntity
		reply.Text = fmt.Sprintf("%d of %d rows refused, and kept in tributary.rejected_rows", result.Rejected, result.Stored+result.Spooled+result.Rejected)
		if len(reply.Refusals) > 0 {
			reply.Text = fmt.Sprintf("row %d: %s (%s)", reply.Refusals[0].Position, reply.Refusals[0].Reason, reply.Text)
		}
		w.WriteHeader(reply.Code)
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(reply)
}
