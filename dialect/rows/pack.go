package rows

import (
	"encoding/binary"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

var errChunk = pgerr.New(pgerr.DataCorrupted, "malformed chunk of rows")

// AppendPacked appends a chunk as it crosses the network and lies in logs: the
// number of rows and of columns as varints, then the packed values row by row.
// A row of no columns is one zero byte, so that a chunk's length bounds its rows.
func AppendPacked(dst []byte, chunk []Row) []byte {
	width := 0
	if len(chunk) > 0 {
		width = len(chunk[0])
	}
	dst = binary.AppendUvarint(binary.AppendUvarint(dst, uint64(len(chunk))), uint64(width))
	if width == 0 {
		return append(dst, make([]byte, len(chunk))...)
	}
	for _, row := range chunk {
		for _, v := range row {
			dst = types.AppendPacked(dst, v)
		}
	}
	return dst
}

// Unpack reads what AppendPacked wrote. The rows do not share src's memory.
func Unpack(src []byte) ([]Row, error) {
	count, n := binary.Uvarint(src)
	if n <= 0 {
		return nil, errChunk
	}
	width, m := binary.Uvarint(src[n:])
	size := uint64(len(src))
	if m <= 0 || count > size || width > size || count*width > size {
		return nil, errChunk
	}
	chunk, rest := NewChunk(int(count), int(width)), string(src[n+m:])
	for _, row := range chunk {
		for i := range row {
			var err error
			if row[i], rest, err = types.Unpack(rest); err != nil {
				return nil, err
			}
		}
	}
	return chunk, nil
}
