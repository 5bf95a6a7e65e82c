package main

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
)

// size is a flag's count of bytes.
type size int64

func (s *size) UnmarshalText(text []byte) error {
	bytes, err := humanize.ParseBytes(string(text))
	if err != nil || bytes == 0 || bytes > math.MaxInt64 {
		return fmt.Errorf("%q is not a size above zero, such as 500MB or 2GiB", text)
	}
	*s = size(bytes)
	return nil
}
