package refusal

import (
	"testing"

	"pgregory.net/rapid"

	"tributary/dialect/pgerr"
)

func TestASummaryKeepsEveryPositionAndCode(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		lists, restored := []*List{New(dir), nil, New(dir)}, New(dir)
		defer lists[0].Close()
		defer lists[2].Close()
		defer restored.Close()
		var positions []int64
		var reasons []pgerr.Error
		messages, position := rapid.SampledFrom([]int{1, 3, 1000}).Draw(t, "messages"), int64(0)
		for i := range rapid.SampledFrom([]int{0, 1, 50, 400}).Draw(t, "count") {
			position += rapid.Int64Range(1, 3).Draw(t, "step")
			e := pgerr.New(rapid.SampledFrom([]pgerr.Code{pgerr.UniqueViolation, pgerr.CheckViolation}).Draw(t, "code"), "%d", i%messages).WithDetail("%d", i)
			must(lists[2*rapid.IntRange(0, 1).Draw(t, "list")].Add(position, e))
			positions, reasons = append(positions, position), append(reasons, *e)
		}
		text, err := Summary(lists...)
		must(err)
		must(restored.Restore(text))
		if restored.Len() != int64(len(positions)) {
			t.Fatalf("%d of %d refusals came back", restored.Len(), len(positions))
		}
		i := 0
		must(restored.Each(func(position int64, e *pgerr.Error) error {
			if want := reasons[i]; position != positions[i] || e.Code != want.Code || i < wholeReasons && *e != want || messages < 10 && e.Message != want.Message {
				t.Fatalf("refusal %d is %+v at %d, want %+v at %d", i, *e, position, want, positions[i])
			}
			i++
			return nil
		}))
	})
}
