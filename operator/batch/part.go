package batch

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"iter"

	"tributary/dialect/pgerr"
	"tributary/internal/format"
)

// A batch's steps are gathered in blocks, each block is compressed, and a long one is cut up. A part is one piece:
//
//	format, flags, origin, sequence, index, the piece, CRC-32C of all before
//
// Numbers are varints, and a string is its length and its bytes.
const (
	version = 1

	flagEndsBlock, flagEndsBatch = 1, 2

	maxOrigin  = 64
	pieceBytes = 512 << 10
	// MaxPart is the most bytes in a part.
	MaxPart = pieceBytes + 128
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)

	// ErrDamaged is the error for bytes that no Encoder wrote.
	ErrDamaged = pgerr.New(pgerr.DataCorrupted, "a replicated batch is damaged")
)

// Parts gives the parts of whole batches, in order. It may be run more than once, and must not wait.
type Parts = iter.Seq2[[]byte, error]

// Head is what a part says of itself.
type Head struct {
	Mark
	// Index counts the batch's parts from 0, and Last is set in the one that ends it.
	Index int64
	Last  bool

	endsBlock bool
}

func (h Head) part(piece []byte) []byte {
	var flags byte
	if h.endsBlock {
		flags |= flagEndsBlock
	}
	if h.Last {
		flags |= flagEndsBatch
	}
	part := appendString(append(make([]byte, 0, len(piece)+MaxPart-pieceBytes), version, flags), string(h.Origin))
	part = append(binary.AppendVarint(binary.AppendVarint(part, h.Sequence), h.Index), piece...)
	return binary.LittleEndian.AppendUint32(part, crc32.Checksum(part, castagnoli))
}

// ReadHead checks a part and reads its head, without decompressing it.
func ReadHead(part []byte) (Head, error) {
	h, _, err := split(part)
	return h, err
}

func split(part []byte) (h Head, piece []byte, _ error) {
	end := len(part) - crc32.Size
	if end < 2 || len(part) > MaxPart || binary.LittleEndian.Uint32(part[end:]) != crc32.Checksum(part[:end], castagnoli) {
		return h, nil, ErrDamaged
	}
	if part[0] != version {
		return h, nil, cmp.Or(format.Check("a replicated batch", int(part[0]), version), error(ErrDamaged))
	}
	front := string(part[2:min(end, MaxPart-pieceBytes)])
	c := cursor{rest: front}
	h = Head{Mark: Mark{Origin(c.string()), c.number()}, Index: c.number(), Last: part[1]&flagEndsBatch != 0, endsBlock: part[1]&flagEndsBlock != 0}
	if c.failed || h.Origin == "" || len(h.Origin) > maxOrigin || h.Sequence < 1 || h.Index < 0 || h.Last && !h.endsBlock {
		return Head{}, nil, ErrDamaged
	}
	return h, part[2+len(front)-len(c.rest) : end], nil
}

func appendString(dst []byte, s string) []byte {
	return append(binary.AppendVarint(dst, int64(len(s))), s...)
}

// cursor reads numbers and strings. Once it has failed it gives zeros.
type cursor struct {
	rest   string
	failed bool
}

func (c *cursor) fail() { c.rest, c.failed = "", true }

func (c *cursor) number() int64 {
	n, size := binary.Varint([]byte(c.rest[:min(len(c.rest), binary.MaxVarintLen64)]))
	if size <= 0 {
		c.fail()
		return 0
	}
	c.rest = c.rest[size:]
	return n
}

// count reads how many things follow, of which each takes a byte at least.
func (c *cursor) count() int {
	n := c.number()
	if n < 0 || n > int64(len(c.rest)) {
		c.fail()
		return 0
	}
	return int(n)
}

func (c *cursor) string() (s string) {
	n := c.count()
	s, c.rest = c.rest[:n], c.rest[n:]
	return s
}
