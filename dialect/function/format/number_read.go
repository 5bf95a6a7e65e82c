package format

import (
	"strings"
	"unicode/utf8"

	"tributary/dialect/function"
	"tributary/dialect/numeric"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// numberReader gathers a number from a text, taking about one character for each place of a picture.
type numberReader struct {
	*numberPicture
	rest string
	// number begins with its sign, which is a space until one is read.
	number        []byte
	whole, places int
	pastPoint     bool
}

func toNumber(c *function.Call, a []types.Value) (types.Value, error) {
	if a[1].Str() == "" {
		return types.Null, nil
	}
	memo, err := remember(c, a[1].Str(), parseNumberPicture)
	if err != nil {
		return types.Null, err
	}
	r := numberReader{numberPicture: memo.picture, rest: a[0].Str(), number: append(memo.buffer[:0], ' ')}
	if r.scientific || r.roman {
		return types.Null, pgerr.Unsupported(`reading a number by "EEEE" or "RN"`)
	}
	for i := 0; i < len(r.items) && r.rest != ""; i++ {
		r.read(r.items[i])
	}
	memo.buffer = r.number
	precision := r.before + r.shift + r.places
	v, err := types.Parse(types.Decimal(int32(precision), int32(r.places)), strings.TrimSuffix(string(r.number), "."), c.Types())
	if err == nil && precision == 0 && v.Numeric().Sign() != 0 {
		err = pgerr.New(pgerr.NumericValueOutOfRange, "numeric field overflow")
	}
	if err != nil || !r.shifted {
		return v, err
	}
	x, err := numeric.FromInt(10).Pow(numeric.FromInt(int64(-r.shift)))
	if err == nil {
		x, err = v.Numeric().Mul(x)
	}
	return types.NewNumeric(x), err
}

func (r *numberReader) read(item numberItem) {
	switch item.pattern {
	case "":
		r.rest = skip(r.rest, utf8.RuneCountInString(item.text))
	case "9", "0", ".", "D":
		r.readPlace(isDigit(item.pattern[0]))
		r.rest = r.rest[min(1, len(r.rest)):]
	case ",", "G":
		if !r.fill {
			r.rest = strings.TrimPrefix(r.rest, ",")
		}
	case "L":
		r.skipOrnament()
	case "TH":
		if !r.point {
			r.skipOrnament()
			r.skipOrnament()
		}
	case "MI", "PL", "SG":
		if sign := r.rest[0]; sign == '-' && item.pattern != "PL" || sign == '+' && item.pattern != "MI" {
			r.number[0], r.rest = sign, r.rest[1:]
		} else {
			r.skipOrnament()
		}
	}
}

// skipOrnament drops a character that cannot be part of a number.
func (r *numberReader) skipOrnament() {
	if r.rest != "" && strings.IndexByte("0123456789.,+-", r.rest[0]) < 0 {
		r.rest = skip(r.rest, 1)
	}
}

func isSign(b byte) bool { return b == '+' || b == '-' }

// readPlace leaves the last byte that it has used, or could not use, at the start of the rest.
func (r *numberReader) readPlace(ofDigit bool) {
	r.rest = strings.TrimPrefix(r.rest, " ")
	if r.rest != "" && r.number[0] == ' ' && ofDigit && r.whole+r.places == 0 {
		if isSign(r.rest[0]) {
			r.number[0], r.rest = r.rest[0], r.rest[1:]
		} else if r.brackets && r.rest[0] == '<' {
			r.number[0], r.rest = '-', r.rest[1:]
		}
	}
	if r.rest == "" {
		return
	}
	b, taken := r.rest[0], true
	switch {
	case isDigit(b) && !r.pastPoint:
		r.whole++
	case isDigit(b) && r.places == r.after:
		return
	case isDigit(b):
		r.places++
	case b == '.' && r.point && !r.pastPoint:
		r.pastPoint = true
	default:
		taken = false
	}
	if taken {
		r.number = append(r.number, b)
	}
	switch {
	case r.number[0] != ' ' || r.whole+r.places == 0:
	case r.anchored && taken && len(r.rest) > 1 && isSign(r.rest[1]):
		r.number[0], r.rest = r.rest[1], r.rest[1:]
	case (r.plus || r.minus) && isSign(b):
		r.number[0] = b
	}
}
