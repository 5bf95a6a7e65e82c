package types_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"tributary/dialect/types"
)

func TestShortDecimalsPrintTheirShortestDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		f := float64(random.Int64N(int64(math.Pow10(1+random.IntN(15))))) / math.Pow10(random.IntN(9))
		for _, f := range []float64{f, -f, math.Nextafter(f, 0), math.Nextafter(f, 1e15)} {
			if size := math.Abs(f); size < 1e-4 || size >= 1e15 {
				continue
			}
			got := types.AppendText(nil, types.Float8, types.NewFloat(f), types.Context{})
			if want := strconv.FormatFloat(f, 'f', -1, 64); string(got) != want {
				t.Fatalf("%s is printed as %s", want, got)
			}
		}
	}
}
