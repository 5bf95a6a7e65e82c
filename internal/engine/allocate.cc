// These calls of DuckDB's C interface throw when its memory is used up, and an exception that reached Go would end the process.

#include <stdint.h>

extern "C" {

void duckdb_unsafe_vector_assign_string_element_len(void *vector, uint64_t index, const char *bytes, uint64_t length);
int duckdb_list_vector_reserve(void *vector, uint64_t capacity);
int duckdb_list_vector_set_size(void *vector, uint64_t size);

bool tributary_assign_string(void *vector, uint64_t index, const char *bytes, uint64_t length) {
	try {
		duckdb_unsafe_vector_assign_string_element_len(vector, index, bytes, length);
		return true;
	} catch (...) {
		return false;
	}
}

bool tributary_resize_list(void *vector, uint64_t size) {
	try {
		return duckdb_list_vector_reserve(vector, size) == 0 && duckdb_list_vector_set_size(vector, size) == 0;
	} catch (...) {
		return false;
	}
}
}
