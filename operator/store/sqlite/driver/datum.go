package driver

import (
	"math"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// Datum is a value on its way into SQLite, which takes a copy.
type Datum struct {
	Type Type
	// Bits is an INTEGER, or the bits of a FLOAT.
	Bits int64
	// Bytes is a TEXT or a BLOB.
	Bytes string
}

func (d Datum) float() float64 { return math.Float64frombits(uint64(d.Bits)) }

// slotSize is the longest string that needs no allocation of its own.
const slotSize = 64

var free = lib.Xsqlite3_free

// slots is room in SQLite's memory for count strings, each of which stays until it is replaced.
type slots struct {
	count int
	start uintptr // 0 until it is needed
}

// place copies a string to slot i if there is one and it fits, or else to new memory. It says how SQLite is to free that.
func (s *slots) place(tls *libc.TLS, i int, value string) (address, release uintptr, err *Error) {
	switch {
	case len(value) > math.MaxInt32:
		return 0, 0, errTooBig
	case len(value) > slotSize || i < 0 || i >= s.count:
		address, release = lib.Xsqlite3_malloc64(tls, uint64(len(value)+1)), callback(&free)
	default:
		if s.start == 0 {
			s.start = lib.Xsqlite3_malloc64(tls, uint64(s.count*slotSize))
		}
		if s.start != 0 {
			address, release = s.start+uintptr(i)*slotSize, lib.SQLITE_STATIC
		}
	}
	if address == 0 {
		return 0, 0, errNoMemory
	}
	copy(unsafe.Slice(at[byte](address), len(value)), value)
	return address, release, nil
}

func (s *slots) close(tls *libc.TLS) {
	free(tls, s.start)
	s.start = 0
}
