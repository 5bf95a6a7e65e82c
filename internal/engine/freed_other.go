//go:build !linux

package engine

// returnFreed has nothing to do where the system's own allocator is used.
func returnFreed() {}
