package engine

/*
#include <stdbool.h>
#include <stdint.h>

bool tributary_assign_string(void *, uint64_t, const char *, uint64_t);
bool tributary_resize_list(void *, uint64_t);
*/
import "C"

import (
	"unsafe"

	duck "github.com/duckdb/duckdb-go-bindings"

	"tributary/dialect/pgerr"
)

// assignString copies text, which is not empty, into the engine's memory.
func assignString(v duck.Vector, at int, text []byte) error {
	if !C.tributary_assign_string(v.Ptr, C.uint64_t(at), (*C.char)(unsafe.Pointer(&text[0])), C.uint64_t(len(text))) {
		return outOfMemory().WithDetail("There is no room for %d bytes of values.", len(text))
	}
	return nil
}

// resizeList sets how many elements a vector's lists have in all.
func resizeList(v duck.Vector, elements int) error {
	if !C.tributary_resize_list(v.Ptr, C.uint64_t(elements)) {
		return outOfMemory().WithDetail("There is no room for %d rows of a set-returning function.", elements)
	}
	return nil
}

func outOfMemory() *pgerr.Error {
	return pgerr.New(pgerr.OutOfMemory, "out of memory").WithHint("Joins, groups and sorts share a quarter of the node's --memory-limit.")
}
