package batch

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
)

func sampleSteps(long string) []Step {
	return []Step{
		{Kind: Targeted, Target: &Target{Generation: "g", Columns: []Column{{"a", types.Int8}, {"b", types.Text}}, Truncated: true}},
		{Kind: Removed, Ranges: []Range{{"x", 7, 900}, {"x", 2, 2}, {"y", 1, MaxRows - 1}}},
		{Kind: Updated, Ranges: []Range{{"y", 4, 4}}, Stamps: []Stamp{99}, Rows: []rows.Row{{types.NewInt(-1), types.Null, types.Null}}},
		{Kind: Added, Ranges: []Range{{"o", 1, 2}}, Rows: []rows.Row{{types.Null, types.NewStr(long), types.Null}, {types.NewInt(0), types.NewStr(""), types.Null}}},
		{Kind: Answered, Answer: &Answer{Receipt: Receipt{"s", 3, []byte{0}, true}, Stored: 2, Refusals: "r", Origin: "o", FirstRow: 1, LastRow: 2}},
		{Kind: Ended, Stamp: 12345, LastRow: 2},
	}
}

func encoded(t testing.TB, steps []Step) (parts [][]byte) {
	e := NewEncoder(Mark{"o", 5}, func(_ Head, part []byte) error {
		parts = append(parts, part)
		return nil
	})
	for _, s := range steps {
		if err := e.Write(s); err != nil {
			t.Fatal(err)
		}
	}
	return parts
}

func decoded(parts ...[]byte) (steps []Step, err error) {
	var d Decoder
	for i := 0; i < len(parts) && err == nil; i++ {
		err = d.Read(parts[i], func(s Step) error {
			steps = append(steps, s)
			return nil
		})
	}
	return steps, err
}

func TestALongRowTravelsInBoundedParts(t *testing.T) {
	noise := make([]byte, 3*MaxPart)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	steps := sampleSteps(string(noise))
	parts := encoded(t, steps)
	for i, part := range parts {
		h, err := ReadHead(part)
		if err != nil || len(part) > MaxPart || h.Mark != (Mark{"o", 5}) || h.Index != int64(i) || h.Last != (i == len(parts)-1) {
			t.Fatalf("part %d of %d bytes has the head %+v: %v", i, len(part), h, err)
		}
	}
	if got, err := decoded(parts...); err != nil || !reflect.DeepEqual(got, steps) {
		t.Fatalf("the steps came back changed: %v", err)
	}
	if _, err := decoded(slices.Delete(parts, 1, 2)...); !errors.Is(err, ErrDamaged) {
		t.Fatalf("without its second part: %v", err)
	}
}

func TestChangedOrShortPartsAreRefused(t *testing.T) {
	part := encoded(t, sampleSteps(strings.Repeat("long", 10_000)))[0]
	if len(part) > 1000 {
		t.Fatalf("40,000 bytes that repeat took %d", len(part))
	}
	for i := range part {
		changed := slices.Clone(part)
		changed[i] ^= 0x10
		for _, bad := range [][]byte{changed, part[:i]} {
			if _, err := decoded(bad); !pgerr.Is(err, pgerr.DataCorrupted) {
				t.Fatalf("at byte %d: %v", i, err)
			}
		}
	}
}

// sampleBlock is sampleSteps("z") before compression. Logs hold this form, so it must not change.
func sampleBlock(t testing.TB) []byte {
	_, piece, _ := split(encoded(t, sampleSteps("z"))[0])
	z, _ := decompressor()
	block, err := z.DecodeAll(piece, nil)
	if err != nil {
		t.Fatal(err)
	}
	return block
}

func TestTheStoredFormStays(t *testing.T) {
	const want = "\x01\xe6\x01" + `{"generation":"g","columns":[{"id":"a","type":{"kind":"int8"}},{"id":"b","type":{"kind":"text"}}],"truncated":true}` +
		"\x02\x06\x02x\x0e\xfa\r\x00\x83\x0e\x00\x02y\x01\xfc\xff\xff\xff\xff?" + "\x04\x02\x02y\b\x00\xc6\x01\x03\x01\x00" +
		"\x03\x02\x02o\x02\x02\x00\x01\x11\x01z\x01" + "\x05\x02s\x02\x00\x02r\x02o\x06\x02\x04\x02\x04" + "\x06\xf2\xc0\x01\x04"
	if got := string(sampleBlock(t)); got != want {
		t.Fatalf("got %q", got)
	}
}

func FuzzDecode(f *testing.F) {
	block := sampleBlock(f)
	for i := range block {
		changed := slices.Clone(block)
		changed[i] = 0x7e
		f.Add(changed)
		f.Add(block[:i])
	}
	z, _ := compressor()
	f.Fuzz(func(t *testing.T, block []byte) {
		steps, err := decoded(Head{Mark: Mark{"o", 1}, Last: true, endsBlock: true}.part(z.EncodeAll(block, nil)))
		if err == nil && steps[len(steps)-1].Kind != Ended || err != nil && !errors.Is(err, ErrDamaged) {
			t.Fatalf("got %v and %v", steps, err)
		}
	})
}

func TestTheClockFollowsOnlyBelievableStamps(t *testing.T) {
	now := time.Now()
	at := func(d time.Duration) Stamp { return Stamp(now.Add(d).UnixMicro()) }
	const year = 365 * 24 * time.Hour
	for _, c := range []struct{ own, peer, want Stamp }{
		{at(0), at(time.Second), at(time.Second) + 1}, {at(0), at(year), at(0) + 1}, {at(0), at(-year), at(0) + 1}, {at(year), 0, at(0)},
	} {
		if got := c.own.Seeing(c.peer, now).Next(now); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestSet(t *testing.T) {
	var s, part Set
	want := []int64{1, 63, 64, 511, 512, RowID(3, 1), 1 << 62}
	for _, id := range slices.Backward(slices.Concat(want, want, []int64{65})) {
		s.Add(id)
	}
	s.Remove(65)
	s.Remove(66)
	part.Add(512)
	if got := slices.Concat(slices.Collect(s.Chunks(3))...); !slices.Equal(got, want) || s.Len() != 7 || !part.Within(&s) || s.Within(&part) {
		t.Fatalf("got %v, counted as %d", got, s.Len())
	}
}

func TestAPartOfANewerFormatIsRefused(t *testing.T) {
	part := encoded(t, sampleSteps("text"))[0]
	part = part[:len(part)-crc32.Size]
	part[0]++
	_, err := ReadHead(binary.LittleEndian.AppendUint32(part, crc32.Checksum(part, castagnoli)))
	if !pgerr.Is(err, pgerr.FeatureNotSupported) || !strings.Contains(err.Error(), "format 2, from a newer Tributary") {
		t.Errorf("got %v", err)
	}
}
