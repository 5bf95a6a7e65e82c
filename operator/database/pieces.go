package database

import (
	bin "encoding/binary"
	"encoding/json"
	"errors"
	"io"

	"github.com/klauspost/compress/s2"
	"github.com/zeebo/xxh3"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
)

// An exported snapshot is a sequence of pieces, from a head to an end. A piece is its kind, its compressed body, and a checksum
// of those that is seeded with the checksum before it, so that one which is changed, missing, repeated or out of place is noticed.
type pieceKind byte

const (
	// pieceHead is an exportHead, as JSON.
	pieceHead pieceKind = 1
	// pieceLive is packed rows of the first and the last identity of a run of live rows.
	pieceLive pieceKind = 2
	// pieceTarget is the batch.Target, as JSON, of the rows and receipts that follow.
	pieceTarget pieceKind = 3
	// pieceRows is packed whole rows, each followed by its version's stamp, slot and sequence, which may be NULL.
	pieceRows pieceKind = 4
	// pieceReceipts is packed rows of the book of receipts.
	pieceReceipts pieceKind = 5
	pieceEnd      pieceKind = 6
)

const (
	checksumBytes = 8
	// A piece takes no more rows once their strings have pieceBytes.
	pieceBytes = 1 << 20
)

var errDamagedSnapshot = pgerr.New(pgerr.DataCorrupted, "a replica's snapshot arrived damaged")

type pieceWriter struct {
	send     func(part []byte) error
	checksum uint64
}

func (w *pieceWriter) write(kind pieceKind, body []byte) error {
	part := append([]byte{byte(kind)}, s2.Encode(nil, body)...)
	w.checksum = xxh3.HashSeed(part, w.checksum)
	return w.send(bin.LittleEndian.AppendUint64(part, w.checksum))
}

func writeJSON[T any](w *pieceWriter, kind pieceKind, what T) error {
	body, err := json.Marshal(what)
	if err != nil {
		return err
	}
	return w.write(kind, body)
}

func (w *pieceWriter) writeRows(kind pieceKind, chunk []rows.Row) error {
	for len(chunk) > 0 {
		count := 0
		for size := 0; count < len(chunk) && size < pieceBytes; count++ {
			for _, v := range chunk[count] {
				size += len(v.Str())
			}
		}
		if err := w.write(kind, rows.AppendPacked(nil, chunk[:count])); err != nil {
			return err
		}
		chunk = chunk[count:]
	}
	return nil
}

type pieceReader struct {
	next     func() ([]byte, error)
	checksum uint64
}

// read gives a body that is still compressed.
func (r *pieceReader) read() (pieceKind, []byte, error) {
	part, err := r.next()
	if errors.Is(err, io.EOF) {
		return 0, nil, pgerr.New(pgerr.ConnectionFailure, "a replica's snapshot was cut short")
	} else if err != nil {
		return 0, nil, err
	}
	end := len(part) - checksumBytes
	if end < 1 {
		return 0, nil, errDamagedSnapshot
	}
	if r.checksum = xxh3.HashSeed(part[:end], r.checksum); r.checksum != bin.LittleEndian.Uint64(part[end:]) {
		return 0, nil, errDamagedSnapshot
	}
	return pieceKind(part[0]), part[1:end], nil
}

func expand(body []byte) ([]byte, error) {
	plain, err := s2.Decode(nil, body)
	if err != nil {
		return nil, errDamagedSnapshot
	}
	return plain, nil
}

func readJSON[T any](body []byte) (what T, _ error) {
	plain, err := expand(body)
	if err != nil || json.Unmarshal(plain, &what) != nil {
		return what, errDamagedSnapshot
	}
	return what, nil
}

func readRows(body []byte, width int) ([]rows.Row, error) {
	plain, err := expand(body)
	if err != nil {
		return nil, err
	}
	chunk, err := rows.Unpack(plain)
	if err != nil || len(chunk) == 0 || len(chunk[0]) != width {
		return nil, errDamagedSnapshot
	}
	return chunk, nil
}
