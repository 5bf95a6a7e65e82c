package mqtt

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"tributary/dialect/pgerr"
	"tributary/gateway/ingest/mapping"
	"tributary/internal/format"
	"tributary/internal/state"
)

const journalFormat = 1

// JournalSuffix ends the name of a client's journal.
const JournalSuffix = ".journal"

// journal is a file of one or two lines of JSON: a head, and a batch until that is stored.
type journal struct {
	path       string
	headLength int
}

type head struct {
	Format int `json:"format"`
	// Sequence is that of the last batch.
	Sequence int64 `json:"sequence"`
	// Marks are those of the messages that the broker may deliver again, end to end.
	Marks []byte `json:"marks"`
}

// pending is a batch with all that it takes to make the same requests again.
type pending struct {
	// Sequence counts the batches, so that clusters which take turns get them in turn.
	Sequence int64 `json:"sequence"`
	Arrived  int64 `json:"arrived"`
	// Series tells the batch's source from the client's earlier ones, and Alone says that it has no other batch.
	Series string `json:"series"`
	Alone  bool   `json:"alone,omitempty"`
	mapping.Batch
}

// read gives no batch if the last was stored.
func (j *journal) read() (h head, p *pending, _ error) {
	text, err := os.ReadFile(j.path)
	if errors.Is(err, fs.ErrNotExist) {
		return h, nil, nil
	}
	first, second, _ := bytes.Cut(text, []byte("\n"))
	j.headLength = len(first) + 1
	if err == nil {
		err = json.Unmarshal(first, &h)
	}
	if err := format.Check(j.path, h.Format, journalFormat); err != nil {
		return h, nil, err
	}
	if err == nil && (h.Format != journalFormat || len(h.Marks)%len(mark{}) != 0) {
		err = errors.New("it is damaged")
	}
	if err == nil && len(second) > 0 {
		err = json.Unmarshal(second, &p)
	}
	return h, p, j.failed("read", err)
}

// CheckJournalFormat fails only if a later release wrote a journal.
func CheckJournalFormat(path string) error {
	_, _, err := (&journal{path: path}).read()
	return format.OnlyNewer(err)
}

func (j *journal) write(h head, p *pending) error {
	var text bytes.Buffer
	lines := json.NewEncoder(&text)
	h.Format = journalFormat
	err := lines.Encode(h)
	j.headLength = text.Len()
	if err == nil && p != nil {
		err = lines.Encode(p)
	}
	if err == nil {
		err = state.WriteFile(j.path, text.Bytes())
	}
	return j.failed("write", err)
}

// stored drops the batch. That need not be durable, as its receipts make it safe to store again.
func (j *journal) stored() error { return j.failed("write", os.Truncate(j.path, int64(j.headLength))) }

func (j *journal) failed(verb string, err error) error {
	if err == nil {
		return nil
	}
	return pgerr.New(pgerr.IOError, "could not %s %s: %v", verb, j.path, err)
}
