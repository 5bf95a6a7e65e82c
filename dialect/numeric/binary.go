package numeric

import (
	"encoding/binary"

	"tributary/dialect/pgerr"
)

// The signs of PostgreSQL's binary form.
const (
	signPositive = 0x0000
	signNegative = 0x4000
	signNaN      = 0xC000
	signPlusInf  = 0xD000
	signMinusInf = 0xF000
)

// AppendBinary writes x in PostgreSQL's binary form: a header, then digits in base 10000.
func (x Number) AppendBinary(dst []byte) []byte {
	weight, _ := x.leadingGroup()
	var buffer [48]byte
	digits := buffer[:0]
	if x.small != 0 {
		digits = append(digits, "000"[:4*(weight+1)-(x.Digits()-x.scale)]...)
		digits = trimZeros(x.appendDigits(digits))
		digits = append(digits, "000"[:-len(digits)&3]...)
	}
	sign := uint16(signPositive)
	if x.small < 0 {
		sign = signNegative
	}
	for _, word := range [...]uint16{uint16(len(digits) / 4), uint16(weight), sign, uint16(x.scale)} {
		dst = binary.BigEndian.AppendUint16(dst, word)
	}
	for ; len(digits) > 0; digits = digits[4:] {
		var group uint16
		for _, digit := range digits[:4] {
			group = group*10 + uint16(digit-'0')
		}
		dst = binary.BigEndian.AppendUint16(dst, group)
	}
	return dst
}

// DecodeBinary reads PostgreSQL's binary form.
func DecodeBinary(data []byte) (Number, error) {
	word := func(i int) uint16 { return binary.BigEndian.Uint16(data[2*i:]) }
	if len(data) < 8 || len(data) != 8+2*int(word(0)) {
		return Number{}, binaryError("length")
	}
	count, weight, sign, scale := int(word(0)), int(int16(word(1))), word(2), int32(word(3))
	switch {
	case sign == signNaN || sign == signPlusInf || sign == signMinusInf:
		return Number{}, errNotFinite
	case sign != signPositive && sign != signNegative:
		return Number{}, binaryError("sign")
	case scale > MaxScale:
		return Number{}, binaryError("scale")
	}
	var buffer [32]byte
	digits := buffer[:0]
	for i := range count {
		g := word(4 + i)
		if g > 9999 {
			return Number{}, binaryError("digit")
		}
		digits = append(digits, '0'+byte(g/1000), '0'+byte(g/100%10), '0'+byte(g/10%10), '0'+byte(g%10))
	}
	// Digits that the scale hides are cut off, not rounded.
	hidden := max(4*(count-1-weight)-int(scale), 0)
	x, err := fromDigits(string(digits[:max(len(digits)-hidden, 0)]), "", 4*(count-1-weight)-hidden, sign == signNegative)
	return x.Trunc(scale), err
}

func binaryError(part string) error {
	return pgerr.New(pgerr.InvalidBinaryRepresentation, `invalid %s in external "numeric" value`, part)
}

// AppendKey writes bytes that order and equal as Cmp does, and that are no prefix of another number's.
func (x Number) AppendKey(dst []byte) []byte {
	dst = append(dst, byte(2+x.Sign()))
	if x.small == 0 {
		return dst
	}
	start := len(dst)
	dst = binary.BigEndian.AppendUint32(dst, uint32(x.Digits()-x.scale)^1<<31)
	dst = append(trimZeros(x.appendDigits(dst)), 0)
	if x.small < 0 {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}
