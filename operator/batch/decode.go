package batch

import (
	"encoding/json"
	"sync"

	"github.com/klauspost/compress/zstd"

	"tributary/dialect/rows"
	"tributary/dialect/types"
)

var decompressor = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(2), zstd.WithDecoderMaxMemory(maxBlock))
})

// Decoder turns the parts of batches into steps. The zero one is ready, and one that has given an error is of no more use.
type Decoder struct {
	// next is the head that must follow, or has the Index 0 between batches.
	next   Head
	pieces []byte
	target *Target
	ended  bool
	// known is the last target that was read, from knownText. Small batches mostly repeat it.
	known     *Target
	knownText string
}

// Read passes on the steps that a part completes. Their targets must not be changed.
func (d *Decoder) Read(part []byte, visit func(Step) error) error {
	h, piece, err := split(part)
	if err != nil {
		return err
	}
	if h.Index != d.next.Index || h.Index > 0 && h.Mark != d.next.Mark || len(d.pieces) > maxBlock {
		return ErrDamaged
	}
	if h.Index == 0 {
		d.target, d.ended = nil, false
	}
	if d.next, d.pieces = (Head{Mark: h.Mark, Index: h.Index + 1}), append(d.pieces, piece...); !h.endsBlock {
		return nil
	}
	z, err := decompressor()
	if err != nil {
		return err
	}
	block, err := z.DecodeAll(d.pieces, nil)
	if d.pieces = d.pieces[:0]; err != nil {
		return ErrDamaged
	}
	for c := (cursor{rest: string(block)}); c.rest != ""; {
		s := d.step(&c)
		if c.failed || d.ended && (c.rest != "" || !h.Last) {
			return ErrDamaged
		}
		if err := visit(s); err != nil {
			return err
		}
	}
	if h.Last != d.ended {
		return ErrDamaged
	} else if h.Last {
		d.next = Head{}
	}
	return nil
}

func (d *Decoder) step(c *cursor) (s Step) {
	s.Kind, c.rest = Kind(c.rest[0]), c.rest[1:]
	switch {
	case s.Kind == Targeted:
		if text := c.string(); d.known == nil || text != d.knownText {
			if d.known, d.knownText = new(Target), text; json.Unmarshal([]byte(text), d.known) != nil {
				c.fail()
			}
		}
		s.Target, d.target = d.known, d.known
	case s.Kind == Ended:
		if s.Stamp, s.LastRow, d.ended = Stamp(c.number()), c.number(), true; s.LastRow < 0 || s.LastRow >= MaxRows {
			c.fail()
		}
	case d.target == nil:
		c.fail()
	case s.Kind == Removed:
		s.Ranges = c.ranges()
	case s.Kind == Added, s.Kind == Updated:
		s.Ranges = c.ranges()
		c.rows(&s, len(d.target.Columns))
	case s.Kind == Answered:
		s.Answer = c.answer()
	default:
		c.fail()
	}
	return s
}

func (c *cursor) ranges() (ranges []Range) {
	var r Range
	for range c.count() {
		if name := c.string(); name != "" {
			r.Origin = Origin(name)
		}
		r.First = r.Last + c.number()
		r.Last = r.First + c.number()
		if c.failed || r.Origin == "" || r.First < 1 || r.Last < r.First || r.Last >= MaxRows {
			c.fail()
			return nil
		}
		ranges = append(ranges, r)
	}
	return ranges
}

func (c *cursor) rows(s *Step, width int) {
	var count int64
	for _, r := range s.Ranges {
		if count += r.Last - r.First + 1; count > rows.ChunkSize || count*int64(width) > int64(len(c.rest)) {
			c.fail()
			return
		}
	}
	for stamp := Stamp(0); s.Kind == Updated && len(s.Stamps) < int(count); {
		stamp += Stamp(c.number())
		s.Stamps = append(s.Stamps, stamp)
	}
	s.Rows = rows.NewChunk(int(count), width+1)
	for column := range width {
		for _, row := range s.Rows {
			var err error
			if row[column], c.rest, err = types.Unpack(c.rest); err != nil {
				c.fail()
				return
			}
		}
	}
}

func (c *cursor) answer() *Answer {
	a := &Answer{Receipt: Receipt{Source: c.string()}}
	if note := c.string(); note != "" {
		a.Note = []byte(note)
	}
	a.Refusals, a.Origin = c.string(), Origin(c.string())
	a.Sequence, a.Lasting, a.Stored, a.FirstRow, a.LastRow = c.number(), c.number() != 0, c.number(), c.number(), c.number()
	if a.Source == "" || a.FirstRow < 0 || a.LastRow < 0 || a.FirstRow >= MaxRows || a.LastRow >= MaxRows {
		c.fail()
	}
	return a
}
