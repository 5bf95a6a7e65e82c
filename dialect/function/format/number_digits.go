package format

import (
	"math"
	"strconv"
	"strings"

	"tributary/dialect/numeric"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// digits gives a value shifted and rounded as a picture asks, and how many places it has, of which a float may have fewer.
func (p *numberPicture) digits(t types.Type, v types.Value) (text string, places int, err error) {
	if t.Is(types.KindFloat4, types.KindFloat8) {
		f, significant := v.Float()*math.Pow10(p.shift), 15
		if t.Is(types.KindFloat4) {
			f, significant = float64(float32(v.Float())*float32(math.Pow10(p.shift))), 6
		}
		places = max(min(p.after, significant-len(fixed(math.Abs(f), 0))), 0)
		return fixed(f, places), places, nil
	}
	x := exact(t, v)
	if p.shift > 0 {
		if x, err = scaled(x, p.shift); err != nil {
			return "", 0, err
		}
		if !t.Is(types.KindNumeric) {
			if _, err = types.Caster(types.Numeric, t, true)(types.NewNumeric(x), types.Context{}); err != nil {
				return "", 0, err
			}
		}
	}
	return x.Round(int32(p.after)).String(), p.after, nil
}

func exact(t types.Type, v types.Value) numeric.Number {
	if t.Is(types.KindNumeric) {
		return v.Numeric()
	}
	return numeric.FromInt(v.Int())
}

// scaled multiplies by a power of ten.
func scaled(x numeric.Number, exponent int) (numeric.Number, error) {
	power, err := numeric.Parse("1e" + strconv.Itoa(exponent))
	if err != nil {
		return x, err
	}
	return x.Mul(power)
}

func fixed(f float64, places int) string {
	text := strconv.FormatFloat(f, 'f', places, 64)
	if math.IsInf(f, 0) {
		return strings.TrimPrefix(text, "+") + "inity"
	}
	return text
}

func hashes(before, after int) string {
	return strings.Repeat("#", before) + "." + strings.Repeat("#", after)
}

func romanOf(t types.Type, v types.Value) (string, error) {
	if t.Is(types.KindFloat4, types.KindFloat8) {
		if f := math.RoundToEven(v.Float()); math.Abs(f) < math.MaxInt32 {
			return roman(int64(f)), nil
		}
		return roman(0), nil
	}
	n, ok := exact(t, v).Round(0).Int64()
	if !ok || n != int64(int32(n)) {
		return "", pgerr.New(pgerr.NumericValueOutOfRange, "integer out of range")
	}
	return roman(n), nil
}

// inScientific gives a value with an exponent, and a space in place of a plus sign.
func (p *numberPicture) inScientific(t types.Type, v types.Value) (text string, err error) {
	switch f := v.Float(); {
	case t.Is(types.KindNumeric, types.KindInt8):
		text, err = exactScientific(exact(t, v), p.after)
	case t.Is(types.KindInt4):
		text = strconv.FormatFloat(float64(v.Int()), 'e', p.after, 64)
	case math.IsNaN(f) || math.IsInf(f, 0):
		text = hashes(p.before, p.after+4)
	default:
		text = strconv.FormatFloat(f, 'e', p.after, 64)
	}
	if !strings.HasPrefix(text, "-") {
		text = " " + text
	}
	return text, err
}

// exactScientific chooses the exponent before it rounds, so that it may give 10.0e+00.
func exactScientific(x numeric.Number, places int) (string, error) {
	exponent := 0
	if x.Sign() != 0 {
		exponent = len(x.Abs().Coefficient().String()) - int(x.Scale()) - 1
	}
	x, err := scaled(x, -exponent)
	if err != nil {
		return "", err
	}
	text := x.Round(int32(places)).String() + "e+"
	if exponent < 0 {
		text, exponent = text[:len(text)-1]+"-", -exponent
	}
	return string(appendPadded([]byte(text), int64(exponent), 2)), nil
}
