package batch

import (
	"encoding/binary"
	"encoding/json"
	"sync"

	"github.com/klauspost/compress/zstd"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// A block ends with the step that takes it beyond blockBytes. None may exceed maxBlock, which a row as long as PostgreSQL's longest does not.
const blockBytes, maxBlock = 256 << 10, 1<<30 + 64<<20

var compressor = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(2),
		zstd.WithWindowSize(pieceBytes), zstd.WithEncoderCRC(false))
})

// Encoder turns the steps of one batch into parts.
type Encoder struct {
	head  Head
	emit  func(Head, []byte) error
	width int
	block []byte
}

// NewEncoder begins a batch. Its parts are emit's to keep.
func NewEncoder(m Mark, emit func(Head, []byte) error) *Encoder {
	return &Encoder{head: Head{Mark: m}, emit: emit}
}

// Write adds a step. An Ended one emits the last part.
func (e *Encoder) Write(s Step) error {
	b := append(e.block, byte(s.Kind))
	switch s.Kind {
	case Targeted:
		text, err := json.Marshal(s.Target)
		if err != nil {
			return err
		}
		b, e.width = appendString(b, string(text)), len(s.Target.Columns)
	case Removed:
		b = appendRanges(b, s.Ranges)
	case Added, Updated:
		b = e.appendRows(appendRanges(b, s.Ranges), s)
	case Answered:
		b = appendAnswer(b, s.Answer)
	case Ended:
		b = binary.AppendVarint(binary.AppendVarint(b, int64(s.Stamp)), s.LastRow)
	}
	if e.block = b; len(b) < blockBytes && s.Kind != Ended {
		return nil
	}
	return e.flush(s.Kind == Ended)
}

// appendRanges names an origin only where it changes, and counts each range from the end of the one before.
func appendRanges(b []byte, ranges []Range) []byte {
	b = binary.AppendVarint(b, int64(len(ranges)))
	var before Range
	for _, r := range ranges {
		name := r.Origin
		if name == before.Origin {
			name = ""
		}
		b = binary.AppendVarint(binary.AppendVarint(appendString(b, string(name)), r.First-before.Last), r.Last-r.First)
		before = r
	}
	return b
}

// appendRows goes column by column, which compresses better.
func (e *Encoder) appendRows(b []byte, s Step) []byte {
	var before Stamp
	for _, stamp := range s.Stamps {
		b, before = binary.AppendVarint(b, int64(stamp-before)), stamp
	}
	for column := range e.width {
		for _, row := range s.Rows {
			b = types.AppendPacked(b, row[column])
		}
	}
	return b
}

func appendAnswer(b []byte, a *Answer) []byte {
	var lasting int64
	if a.Lasting {
		lasting = 1
	}
	for _, s := range []string{a.Source, string(a.Note), a.Refusals, string(a.Origin)} {
		b = appendString(b, s)
	}
	for _, n := range []int64{a.Sequence, lasting, a.Stored, a.FirstRow, a.LastRow} {
		b = binary.AppendVarint(b, n)
	}
	return b
}

func (e *Encoder) flush(last bool) error {
	if len(e.block) > maxBlock {
		return pgerr.New(pgerr.ProgramLimitExceeded, "a row of %d bytes is too long to replicate", len(e.block))
	}
	z, err := compressor()
	if err != nil {
		return err
	}
	rest := z.EncodeAll(e.block, nil)
	for e.block = e.block[:0]; len(rest) > 0 && err == nil; e.head.Index++ {
		piece := rest[:min(len(rest), pieceBytes)]
		rest = rest[len(piece):]
		e.head.endsBlock, e.head.Last = len(rest) == 0, last && len(rest) == 0
		err = e.emit(e.head, e.head.part(piece))
	}
	return err
}
