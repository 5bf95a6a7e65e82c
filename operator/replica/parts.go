package replica

import (
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/internal/spool"
)

// parts holds a transfer between a store and the network, in memory or on disk.
type parts struct{ *spool.Spool }

func (p parts) add(part []byte) error { return p.Append([]rows.Row{{types.NewStr(string(part))}}) }

// open gives a function that reads the parts in turn, and then gives io.EOF.
func (p parts) open() (func() ([]byte, error), error) {
	reader, err := p.Open()
	return func() ([]byte, error) {
		chunk, err := reader.Next() // each part was appended as a chunk of its own
		if err != nil {
			return nil, err
		}
		return []byte(chunk[0][0].Str()), nil
	}, err
}
