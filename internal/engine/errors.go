package engine

import (
	"strconv"
	"strings"

	"tributary/dialect/eval"
	"tributary/dialect/pgerr"
)

// DuckDB carries only an error's text, so ours go through it in an envelope: a SQLSTATE and a
// message after raisedPrefix, or the position of an error that the run keeps after keptPrefix.
const (
	raisedPrefix = "tributary raised "
	keptPrefix   = "tributary kept "
	codeLength   = 5
)

var errClosed = pgerr.New(pgerr.InternalError, "the result is closed")

// envelope keeps err, and gives the text that stands for it. Not every such error ends the
// query: DuckDB drops those that it meets while folding constants.
func (r *run) envelope(err error) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.raised = append(r.raised, err)
	return keptPrefix + strconv.Itoa(len(r.raised)-1)
}

func (r *run) kept(text string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	position, enveloped := strings.CutPrefix(text, keptPrefix)
	if i, err := strconv.Atoi(position); enveloped && err == nil && i >= 0 && i < len(r.raised) {
		return r.raised[i]
	}
	return nil
}

func (r *run) lastRaised() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.raised) == 0 {
		return nil
	}
	return r.raised[len(r.raised)-1]
}

// translate makes our error of DuckDB's, which reads "Kind Error: text" and perhaps more lines.
func (r *run) translate(message string) error {
	kind, text, _ := strings.Cut(message, " Error: ")
	text, _, _ = strings.Cut(text, "\n")
	if err := r.kept(text); err != nil {
		return err
	}
	if raised, ok := strings.CutPrefix(text, raisedPrefix); ok && len(raised) >= codeLength {
		return pgerr.New(pgerr.Code(raised[:codeLength]), "%s", raised[codeLength:])
	}
	if err := eval.Canceled(r.env); err != nil {
		return err
	}
	switch kind {
	case "INTERRUPT": // a worker's failure interrupts the reader, which may notice that first
		if err := r.lastRaised(); err != nil {
			return err
		}
	case "Out of Range", "Conversion": // the only conversions that are left to DuckDB are between numbers
		return overflow(text)
	case "Out of Memory":
		return outOfMemory().WithDetail("%s", text)
	case "IO":
		return pgerr.New(pgerr.IOError, "could not use a file: %s", text)
	case "Parser":
		if strings.Contains(text, "depth") || strings.Contains(text, "memory exhausted") {
			return pgerr.New(pgerr.StatementTooComplex, "the query is nested too deeply")
		}
	case "Not implemented", "Binder":
		return pgerr.Unsupported("this form of query").WithDetail("%s", text)
	}
	return pgerr.New(pgerr.InternalError, "DuckDB failed: %s", message)
}

// overflow words the error as PostgreSQL does, by the last type that DuckDB names.
func overflow(text string) error {
	message, last := "value out of range: overflow", -1
	for name, wording := range map[string]string{
		"INT16": "smallint out of range", "INT32": "integer out of range", "INT64": "bigint out of range", "DECIMAL": "numeric field overflow",
	} {
		if at := strings.LastIndex(text, name); at > last {
			message, last = wording, at
		}
	}
	return pgerr.New(pgerr.NumericValueOutOfRange, "%s", message)
}
