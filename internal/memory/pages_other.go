//go:build !linux

package memory

func resident() (bytes int64, known bool) { return 0, false }

func unmapProgram(bool) {}
