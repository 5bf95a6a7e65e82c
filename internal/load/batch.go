package load

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"tributary/internal/load/source"
)

// A batch ends at either bound. They measure the file's own cells, so that a second run cuts it at
// the same places whatever the table's types have become. Changing them would double a resumed load.
const (
	batchRows  = 20000
	batchBytes = 2 << 20
)

type digest [sha256.Size]byte

// batch is the rows of one request, as JSON lines.
type batch struct {
	number int
	body   []byte
	places []source.Place
	// digest is of the file's names and cells up to here, however they were encoded.
	digest digest
}

// eachBatch reads the file through. visit must not keep the batch.
func (l *loader) eachBatch(visit func(*batch) error) error {
	hash := sha256.New()
	for _, c := range l.file.Columns {
		fmt.Fprintf(hash, "%q", c.Name)
	}
	var b batch
	var content []byte
	flush := func() error {
		hash.Write(content)
		hash.Sum(b.digest[:0])
		err := visit(&b)
		b, content = batch{number: b.number + 1, body: make([]byte, 0, len(b.body)), places: b.places[:0]}, content[:0]
		return err
	}
	err := l.file.Each(func(at source.Place, cells []source.Cell) error {
		content = binary.AppendUvarint(content, uint64(len(cells)))
		b.body, b.places = append(b.body, '{'), append(b.places, at)
		opened := len(b.body)
		for _, cell := range cells {
			if cell.Column >= len(l.keys) {
				return errChanged
			}
			content = binary.AppendUvarint(append(content, byte(cell.Kind)), uint64(cell.Column))
			content = append(binary.AppendUvarint(content, uint64(len(cell.Text))), cell.Text...)
			if l.keys[cell.Column] == nil {
				continue
			}
			value, err := l.plan.Read(cell)
			if err != nil {
				return fmt.Errorf("%s: %w", at, err)
			}
			if len(b.body) > opened {
				b.body = append(b.body, ',')
			}
			b.body = value.AppendJSON(append(append(b.body, l.keys[cell.Column]...), ':'))
		}
		b.body = append(b.body, "}\n"...)
		if len(b.places) < batchRows && len(content) < batchBytes {
			return nil
		}
		return flush()
	})
	if err != nil || len(b.places) == 0 {
		return err
	}
	return flush()
}
