package state

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestOnlyAnUpdateThatSucceedsIsKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "setup", "list.json")
	f, err := Open[[]int](path)
	if err != nil {
		t.Fatal(err)
	}
	if err := f.Update(func(list *[]int) error { *list = []int{1, 2}; return nil }); err != nil {
		t.Fatal(err)
	}
	refusal := errors.New("no")
	if err := f.Update(func(list *[]int) error { (*list)[0] = 9; return refusal }); !errors.Is(err, refusal) {
		t.Fatal(err)
	}
	again, err := Open[[]int](path)
	if want := []int{1, 2}; err != nil || !slices.Equal(f.Get(), want) || !slices.Equal(again.Get(), want) {
		t.Errorf("got %v, and after opening again %v and %v", f.Get(), again, err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
}

func TestAFileThatCannotBeReadIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "list.json")
	for text, want := range map[string]string{`{"format": 2, "value": {}}`: "newer Tributary", `{"format": 1, "value": {}}`: "damaged", "": "damaged"} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Open[[]int](path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
