package numeric_test

import (
	"bytes"
	"math/big"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"tributary/dialect/function/functiontest"
	"tributary/dialect/numeric"
	"tributary/dialect/types"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

type number = numeric.Number

// numbers gives numbers of every length around the 64 and 128 bits at which the representation changes.
func numbers(count int) []number {
	random := rand.New(rand.NewPCG(7, 7))
	list := make([]number, count)
	for i := range list {
		c := new(big.Int)
		switch random.IntN(8) {
		case 0:
			c.Lsh(big.NewInt(1), []uint{63, 64, 127}[random.IntN(3)]).Add(c, big.NewInt(random.Int64N(3)-1))
		case 1:
			c.Exp(big.NewInt(10), big.NewInt(random.Int64N(40)), nil).Add(c, big.NewInt(random.Int64N(3)-1))
		default:
			for range 1 + random.IntN(1+random.IntN(42)) {
				c.Mul(c, big.NewInt(10)).Add(c, big.NewInt(random.Int64N(10)))
			}
		}
		if random.IntN(4) == 0 {
			c.Neg(c)
		}
		list[i] = numeric.FromBig(c, random.Int32N(1+random.Int32N(45)))
	}
	return list
}

func TestComputesAsPostgres(t *testing.T) {
	oracle, list := functiontest.NewOracle(t, "UTC"), numbers(1201)
	places := func(y number) int32 { return y.Scale() - 10 }
	for sql, op := range map[string]func(x, y number) (number, error){
		"$1 + $2": number.Add, "$1 - $2": number.Sub, "$1 * $2": number.Mul, "$1 / $2": number.Div,
		"$1 % $2": number.Mod, "div($1, $2)": number.Quo, "log($2, $1)": number.Log,
		"sqrt($1)":                  func(x, _ number) (number, error) { return x.Sqrt() },
		"ln($1)":                    func(x, _ number) (number, error) { return x.Ln() },
		"exp($1 % 300)":             func(x, _ number) (number, error) { return modulo(x, 300).Exp() },
		"$1 ^ ($2 % 20)":            func(x, y number) (number, error) { return x.Pow(modulo(y, 20)) },
		"round($1, scale($2) - 10)": func(x, y number) (number, error) { return x.Round(places(y)), nil },
		"trunc($1, scale($2) - 10)": func(x, y number) (number, error) { return x.Trunc(places(y)), nil },
		"trim_scale($1)":            func(x, _ number) (number, error) { return x.Trimmed(), nil },
		"$1::float8::numeric":       func(x, _ number) (number, error) { return numeric.FromFloat(x.Float64()) },
	} {
		t.Run(sql, func(t *testing.T) {
			queries := make([]functiontest.Query, len(list)-1)
			for i := range queries {
				queries[i] = functiontest.Query{
					SQL: "select " + sql, Types: []types.Type{types.Numeric, types.Numeric},
					Args: []string{list[i].String(), list[i+1].String()},
				}
			}
			complaints := functiontest.Complaints{T: t}
			for i, want := range oracle.Ask(queries...) {
				x, err := op(list[i], list[i+1])
				if got := functiontest.OutcomeOf(types.Numeric, types.NewNumeric(x), err, types.Context{}); !got.Matches(want) {
					complaints.Add("of %v = %s, want %s", queries[i].Args, got, want)
				}
				if again, _ := numeric.Parse(x.String()); again != x {
					complaints.Add("%s has two representations", x)
				}
			}
		})
	}
}

func modulo(x number, by int64) number {
	rest, _ := x.Mod(numeric.FromInt(by))
	return rest
}

func TestLimitsAsPostgres(t *testing.T) {
	oracle, nines := functiontest.NewOracle(t, "UTC"), strings.Repeat("9", numeric.MaxIntegerDigits)
	for _, c := range []struct {
		x, symbol, y string
		op           func(x, y number) (number, error)
	}{
		{nines, "+", "0", number.Add}, {nines, "+", "1", number.Add}, {"1e70000", "*", "1e70000", number.Mul},
		{"5e-10000", "*", "1e-6384", number.Mul}, {"1e131071", "/", "0.1", number.Div}, {"1e-16383", "/", "3", number.Div},
		{"10", "^", "131071", number.Pow}, {"10", "^", "131072", number.Pow}, {"1.000001", "^", "-2147483648", number.Pow},
		{"1e131071", "^", "2147483647", number.Pow}, {"1e-1000", "^", "1e131071", number.Pow},
		{"1." + strings.Repeat("0", 2000) + "1", "^", "1e2001", number.Pow},
	} {
		x, _ := numeric.Parse(c.x)
		y, _ := numeric.Parse(c.y)
		result, err := c.op(x, y)
		got := functiontest.OutcomeOf(types.Numeric, types.NewNumeric(result), err, types.Context{})
		want := oracle.Ask(functiontest.Query{SQL: "select $1::numeric " + c.symbol + " $2::numeric", Args: []string{c.x, c.y}})[0]
		if !got.Matches(want) {
			t.Errorf("%.20s %s %s = %s, want %s", c.x, c.symbol, c.y, got, want)
		}
	}
}

func TestRepresentations(t *testing.T) {
	list := numbers(3000)
	for i, x := range list[1:] {
		exact, _ := new(big.Rat).SetString(x.String())
		other, _ := new(big.Rat).SetString(list[i].String())
		if want := exact.Cmp(other); x.Cmp(list[i]) != want || bytes.Compare(x.AppendKey(nil), list[i].AppendKey(nil)) != want {
			t.Errorf("%s and %s are out of order", x, list[i])
		}
		if !bytes.Equal(x.AppendKey(nil), x.Round(x.Scale()+3).AppendKey(nil)) {
			t.Errorf("the key of %s depends on its scale", x)
		}
		if back, err := numeric.DecodeBinary(x.AppendBinary(nil)); back != x || err != nil {
			t.Errorf("%s comes back from its binary form as %s, %v", x, back, err)
		}
		hi, lo, ok := x.Int128(x.Scale())
		if ok != (x.Coefficient().BitLen() < 128) || ok && numeric.FromInt128(hi, lo, x.Scale()) != x {
			t.Errorf("%s as 128 bits is %d, %d, %v", x, hi, lo, ok)
		}
		if want, _ := strconv.ParseFloat(x.String(), 64); x.Float64() != want {
			t.Errorf("%s as a float is %v", x, x.Float64())
		}
	}
}

func TestSmallNumbersDoNotAllocate(t *testing.T) {
	buffer := make([]byte, 0, 64)
	allocations := testing.AllocsPerRun(10, func() {
		x, _ := numeric.Parse("-1234.567")
		sum, _ := x.Add(numeric.New(15, 1))
		product, _ := sum.Mul(x)
		quotient, _ := product.DivAt(x, 8)
		buffer = quotient.Round(2).Append(buffer[:0])
	})
	if allocations != 0 || string(buffer) != "-1233.07" {
		t.Errorf("got %s with %v allocations", buffer, allocations)
	}
}
