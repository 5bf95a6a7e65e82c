package memory

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

func resident() (bytes int64, known bool) {
	text, _ := os.ReadFile("/proc/self/statm")
	var size, pages int64
	_, err := fmt.Sscan(string(text), &size, &pages)
	return pages * int64(os.Getpagesize()), err == nil
}

// stripe is the most that an idle process maps for one byte.
var stripe = uintptr(max(32<<10, os.Getpagesize()))

var program = sync.OnceValue(func() []mapping {
	text, _ := os.ReadFile("/proc/self/smaps")
	return unchangedProgram(string(text), reflect.ValueOf(resident).Pointer())
})

// unmapProgram lets go of the pages of the program's file. They stay in the system's file cache, from which those still in use return.
//
// Linux may bring back 2 MB for one byte, unless that would cross into another mapping. That suits a busy process.
// For an idle one, the mappings are cut into stripes by a flag that has no other effect on unchanged pages.
func unmapProgram(idle bool) {
	for _, m := range program() {
		advise(m.from, m.to, unix.MADV_DODUMP)
		for at := m.from; idle && at < m.to; at += 2 * stripe {
			advise(at, min(at+stripe, m.to), unix.MADV_DONTDUMP)
		}
		advise(m.from, m.to, unix.MADV_DONTNEED)
	}
}

// advise has no error, as pages that stay do no harm.
func advise(from, to, advice uintptr) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, from, to-from, advice)
}

type mapping struct {
	from, to     uintptr
	rights, file string
	// unchanged says that every page is as in the file. The loader changes some, and then makes them read-only.
	unchanged bool
}

// unchangedProgram lists the mappings, of the file that has code at an address, that can be read again from that file.
// Only the program's are sure to be still there when the list is used.
func unchangedProgram(smaps string, code uintptr) []mapping {
	var all []mapping
	file := ""
	for line := range strings.Lines(smaps) {
		var m mapping
		switch words := strings.Fields(line); {
		case len(words) >= 5 && !strings.HasSuffix(words[0], ":"):
			if _, err := fmt.Sscanf(words[0], "%x-%x", &m.from, &m.to); err != nil {
				return nil
			}
			m.rights, m.file = words[1], words[3]+" "+words[4]
			if all = append(all, m); m.from <= code && code < m.to && words[4] != "0" {
				file = m.file
			}
		case len(words) == 3 && words[0] == "Anonymous:" && len(all) > 0:
			all[len(all)-1].unchanged = words[1] == "0"
		case len(words) == 3 && words[0] == "Swap:" && words[1] != "0" && len(all) > 0:
			all[len(all)-1].unchanged = false
		}
	}
	return slices.DeleteFunc(all, func(m mapping) bool { return m.file != file || !m.unchanged || strings.Contains(m.rights, "w") })
}
