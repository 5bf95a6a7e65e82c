package engine

/*
#include <malloc.h>

// Not every build of DuckDB has jemalloc.
int duckdb_je_mallctl(const char *, void *, size_t *, void *, size_t) __attribute__((weak));

static void tributary_return_freed(void) {
	if (duckdb_je_mallctl) {
		duckdb_je_mallctl("arena.4096.purge", NULL, NULL, NULL, 0); // 4096 is every arena
	}
	malloc_trim(0);
}
*/
import "C"

// returnFreed does what the allocators do by themselves only while they are in use.
func returnFreed() { C.tributary_return_freed() }
