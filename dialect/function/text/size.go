package text

import (
	"tributary/dialect/function"
	"tributary/dialect/numeric"
	"tributary/dialect/types"
)

func sizeEntries() []*function.Function {
	return []*function.Function{
		fallible("pg_size_pretty", function.Of(types.Int8), types.Text, func(a []types.Value) (string, error) {
			return prettySize(numeric.FromInt(a[0].Int()))
		}),
		fallible("pg_size_pretty", function.Of(types.Numeric), types.Text, func(a []types.Value) (string, error) {
			return prettySize(a[0].Numeric())
		}),
	}
}

// prettySize rounds to the least unit in which the size is under 10,240.
func prettySize(size numeric.Number) (string, error) {
	limit, unit := numeric.FromInt(10*1024), "bytes"
	shown, bytes := size, int64(1)
	for _, larger := range []string{"kB", "MB", "GB", "TB", "PB"} {
		if shown.Cmp(limit) < 0 && shown.Neg().Cmp(limit) < 0 {
			break
		}
		bytes <<= 10
		var err error
		if shown, err = size.DivAt(numeric.FromInt(bytes), 0); err != nil {
			return "", err
		}
		unit = larger
	}
	return shown.String() + " " + unit, nil
}
