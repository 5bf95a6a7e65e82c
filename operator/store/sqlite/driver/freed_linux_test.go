package driver

import (
	"reflect"
	"testing"
	"time"

	"modernc.org/libc"
)

// A link to a name that libc no longer has would compile, and be a variable of our own.
func TestTheAllocatorAndItsLockAreLibcs(t *testing.T) {
	tls := libc.NewTLS()
	defer tls.Close()
	block, freed := libc.Xmalloc(tls, 1<<20), make(chan struct{})
	if reflect.ValueOf(&allocator).Elem().IsZero() {
		t.Error("libc has allocated from another allocator")
	}
	allocatorMu.Lock()
	go func() {
		libc.Xfree(tls, block)
		close(freed)
	}()
	select {
	case <-freed:
		t.Error("libc has freed under another lock")
	case <-time.After(20 * time.Millisecond):
	}
	allocatorMu.Unlock()
	<-freed
	EmptyCaches()
}
