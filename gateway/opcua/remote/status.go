package remote

import (
	"fmt"
	"strings"

	"github.com/gopcua/opcua/ua"
)

// Status is a status code. Its lower half has flags.
type Status uint32

func (s Status) code() ua.StatusCode { return ua.StatusCode(s &^ 0xffff) }

// Bad reports whether a value with this status is not to be used.
func (s Status) Bad() bool { return s>>31 != 0 }

// Overflowed reports whether the server discarded values before this one, because its queue was full.
func (s Status) Overflowed() bool {
	const ofDataValue, overflow = 0x400, 0x80
	return s&ofDataValue != 0 && s&overflow != 0
}

// String is the code's name, which starts with Good, Uncertain or Bad.
func (s Status) String() string {
	if s.code() == ua.StatusGood {
		return "Good"
	}
	if known, ok := ua.StatusCodes[s.code()]; ok {
		return strings.TrimPrefix(known.Name, "Status")
	}
	return fmt.Sprintf("%s0x%08X", [...]string{"Good", "Uncertain", "Bad", "Bad"}[s>>30], uint32(s.code()))
}
