package replica

import (
	"errors"
	"io"

	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/internal/spool"
)

// parts holds a transfer between a store and the network, in memory or on disk.
type parts struct{ *spool.Spool }

func (p parts) add(part []byte) error { return p.Append([]rows.Row{{types.NewStr(string(part))}}) }

// all is the parts as batch.Parts.
func (p parts) all(yield func([]byte, error) bool) {
	reader, err := p.Open()
	if err != nil {
		yield(nil, err)
		return
	}
	defer reader.Close()
	for {
		chunk, err := reader.Next()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				yield(nil, err)
			}
			return
		}
		for _, row := range chunk {
			if !yield([]byte(row[0].Str()), nil) {
				return
			}
		}
	}
}
