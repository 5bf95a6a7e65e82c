package storetest

import "tributary/operator/store"

func testSizes(f fixture) {
	const count, index = 20_000, `sized's \ "Index"`
	small, large := f.numbers("sized small", 1), f.numbers(`sized's \ "Large"`, count)
	f.write(func(w store.Writer) error {
		return w.CreateIndex(large.Name, store.Index{Name: index, Columns: []store.IndexColumn{{Name: "n", Type: large.Columns[0].Type}}})
	})
	s := f.snapshot()
	var sum int64
	for name, bounds := range map[string][2]int64{small.Name: {1, 3 * count}, large.Name: {4 * count, 100 * count}, index: {4 * count, 100 * count}, "absent": {0, 0}} {
		size, err := s.Size(name)
		if Must(f, err); size < bounds[0] || size > bounds[1] {
			f.Errorf("%s takes %d bytes, want from %d to %d", name, size, bounds[0], bounds[1])
		}
		sum += size
	}
	total, err := s.TotalSize()
	if Must(f, err); total <= sum {
		f.Errorf("the database takes %d bytes, and some of its parts %d", total, sum)
	}
}
