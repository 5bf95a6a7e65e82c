package bench

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// counter reads the number after a label in one of Linux's files under /proc. Elsewhere it gives 0.
func counter(path, label string) (n int64) {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if rest, found := strings.CutPrefix(strings.TrimSpace(line), label); found {
			_, _ = fmt.Sscan(rest, &n)
		}
	}
	return n
}

// loopbackBytes counts all the machine's traffic on loopback, with its headers.
func loopbackBytes() int64 { return counter("/proc/net/dev", "lo:") }

// bytesMoved counts what a Go process has read and written on TCP connections and files.
func bytesMoved(pid int) int64 {
	path := fmt.Sprintf("/proc/%d/io", pid)
	return counter(path, "rchar:") + counter(path, "wchar:")
}

func memoryOf(pid int, label string) int64 {
	return 1024 * counter(fmt.Sprintf("/proc/%d/status", pid), label)
}

func peakMemory(pid int) int64 { return memoryOf(pid, "VmHWM:") }

// folderSize passes over what it cannot read, as a running node removes files.
func folderSize(folder string) (total int64) {
	_ = filepath.Walk(folder, func(_ string, file fs.FileInfo, err error) error {
		if err == nil && !file.IsDir() {
			total += file.Size()
		}
		return nil
	})
	return total
}

func freeDisk(folder string) (int64, error) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(folder, &disk)
	return int64(disk.Bavail * uint64(disk.Bsize)), err
}
