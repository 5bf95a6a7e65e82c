package spool

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
)

func TestReadersSeeTheRowsAtTheirOpening(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		s := New(dir)
		defer s.Close()
		s.budget = rapid.IntRange(0, 200_000).Draw(t, "budget")
		var model []rows.Row
		var serial int64
		opened := map[rows.Reader][]rows.Row{}
		for range 8 {
			chunk := make([]rows.Row, rapid.IntRange(0, 1500).Draw(t, "appended"))
			for i := range chunk {
				serial++
				chunk[i] = rows.Row{types.NewInt(serial), types.NewStr(strings.Repeat("x", i%20)), types.Null}
			}
			if err := s.Append(chunk); err != nil {
				t.Fatal(err)
			}
			model = append(model, chunk...)
			clear(chunk)
			reader, err := s.Open()
			if err != nil {
				t.Fatal(err)
			}
			opened[reader] = slices.Clone(model)
			if s.Len() != int64(len(model)) {
				t.Fatalf("Len is %d, want %d", s.Len(), len(model))
			}
		}
		for reader, want := range opened {
			if got, err := rows.Collect(reader); err != nil || !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("read %d rows and %v, want the %d appended", len(got), err, len(want))
			}
		}
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Fatalf("the file %s has a name", left[0].Name())
		}
	})
}

func TestUnusableFolder(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	s := New(file)
	defer s.Close()
	s.budget = 0
	if err := s.Append(rows.NewChunk(1, 1)); !pgerr.Is(err, pgerr.IOError) || s.Len() != 0 {
		t.Fatalf("got %v and %d rows, want 58030 and none", err, s.Len())
	}
}
