package text

import (
	"math/bits"

	"tributary/dialect/function"
	"tributary/dialect/types"
)

// bitEntries number the bits of each byte from its least significant.
func bitEntries() []*function.Function {
	return []*function.Function{
		safe("bit_count", function.Of(types.Bytea), types.Int8, bitCount),
		{Name: "get_bit", Args: function.Of(types.Bytea, types.Int8), Result: types.Int4, Eval: getBit},
		fallible("set_bit", function.Of(types.Bytea, types.Int8, types.Int4), types.Bytea, setBit),
	}
}

func bitCount(a []types.Value) types.Value {
	count := 0
	for _, b := range []byte(a[0].Str()) {
		count += bits.OnesCount8(b)
	}
	return types.NewInt(int64(count))
}

func getBit(_ *function.Call, a []types.Value) (types.Value, error) {
	data, i := a[0].Str(), a[1].Int()
	if err := checkIndex(i, 8*len(data)); err != nil {
		return types.Null, err
	}
	return types.NewInt(int64(data[i/8] >> (i % 8) & 1)), nil
}

func setBit(a []types.Value) (string, error) {
	data, i, bit := []byte(a[0].Str()), a[1].Int(), a[2].Int()
	if err := checkIndex(i, 8*len(data)); err != nil {
		return "", err
	}
	if bit != 0 && bit != 1 {
		return "", invalidParameter("new bit must be 0 or 1")
	}
	data[i/8] = data[i/8]&^(1<<(i%8)) | byte(bit)<<(i%8)
	return string(data), nil
}
