package types

import (
	"encoding/base64"
	"encoding/binary"

	"tributary/dialect/pgerr"
)

// A packed value is one tag byte and then only the parts that the tag names. NULL
// is the tag 0. The form needs no type to read, and is a stored format.
const (
	tagValid  = 1
	tagVarint = 2  // n as a zigzag varint
	tagFixed  = 4  // n as 8 little-endian bytes, where a varint would be no shorter
	tagAux    = 8  // aux as a zigzag varint
	tagBytes  = 16 // the length of s as a varint, then s
)

const longestVarint = 1 << 48

var errPacked = pgerr.New(pgerr.DataCorrupted, "malformed packed value")

// AppendPacked appends v in the form in which values cross the network and lie in logs.
func AppendPacked(dst []byte, v Value) []byte {
	at := len(dst)
	dst = append(dst, 0)
	if !v.valid {
		return dst
	}
	tag := byte(tagValid)
	switch {
	case v.n >= longestVarint || v.n <= -longestVarint:
		tag, dst = tag|tagFixed, binary.LittleEndian.AppendUint64(dst, uint64(v.n))
	case v.n != 0:
		tag, dst = tag|tagVarint, binary.AppendVarint(dst, v.n)
	}
	if v.aux != 0 {
		tag, dst = tag|tagAux, binary.AppendVarint(dst, int64(v.aux))
	}
	if v.s != "" {
		tag, dst = tag|tagBytes, append(binary.AppendUvarint(dst, uint64(len(v.s))), v.s...)
	}
	dst[at] = tag
	return dst
}

// Unpack reads one packed value and returns what follows it. The value shares src's memory.
func Unpack(src string) (v Value, rest string, err error) {
	if src == "" || src[0] >= tagBytes<<1 {
		return Null, "", errPacked
	}
	tag, src, ok := src[0], src[1:], true
	v.valid = tag&tagValid != 0
	if tag&tagFixed != 0 {
		if len(src) < 8 {
			return Null, "", errPacked
		}
		v.n, src = int64(binary.LittleEndian.Uint64([]byte(src[:8]))), src[8:]
	}
	var u uint64
	if tag&tagVarint != 0 {
		u, src, ok = cutUvarint(src)
		v.n = unzigzag(u)
	}
	if ok && tag&tagAux != 0 {
		u, src, ok = cutUvarint(src)
		v.aux = int32(unzigzag(u))
	}
	if ok && tag&tagBytes != 0 {
		u, src, ok = cutUvarint(src)
		if ok = ok && u <= uint64(len(src)); ok {
			v.s, src = src[:u], src[u:]
		}
	}
	if !ok || !v.valid && tag != 0 {
		return Null, "", errPacked
	}
	return v, src, nil
}

func cutUvarint(src string) (u uint64, rest string, ok bool) {
	for i := 0; i < len(src) && i < binary.MaxVarintLen64; i++ {
		u |= uint64(src[i]&0x7f) << (7 * i)
		if src[i] < 0x80 {
			return u, src[i+1:], true
		}
	}
	return 0, "", false
}

func unzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }

// MarshalText gives the packed form in base64, which is how a constant lies in a stored tree.
func (v Value) MarshalText() ([]byte, error) {
	return base64.RawStdEncoding.AppendEncode(nil, AppendPacked(nil, v)), nil
}

// UnmarshalText reads what MarshalText wrote.
func (v *Value) UnmarshalText(text []byte) error {
	packed, err := base64.RawStdEncoding.AppendDecode(nil, text)
	if err != nil {
		return errPacked
	}
	*v, _, err = Unpack(string(packed))
	return err
}
