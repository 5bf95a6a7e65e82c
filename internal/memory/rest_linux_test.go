package memory

import (
	"slices"
	"testing"
)

func TestOnlyPagesThatTheProgramsFileHoldsAreUnmapped(t *testing.T) {
	const smaps = `1000-2000 r--p 00000000 fe:00 7 /bin/a program
Anonymous: 0 kB
Swap: 0 kB
2000-3000 r-xp 00001000 fe:00 7 /bin/a program
Anonymous: 0 kB
VmFlags: rd ex mr mw me
3000-4000 r--p 00002000 fe:00 7 /bin/a program
Anonymous: 4 kB
4000-5000 r--p 00003000 fe:00 7 /bin/a program
Anonymous: 0 kB
Swap: 4 kB
5000-6000 rw-p 00004000 fe:00 7 /bin/a program
Anonymous: 0 kB
6000-7000 r-xp 00000000 fe:00 8 /lib/another
Anonymous: 0 kB
7000-8000 r-xp 00000000 00:00 0
Anonymous: 0 kB
`
	for code, want := range map[uintptr][]uintptr{0x2800: {0x1000, 0x2000}, 0x7800: nil, 0x9000: nil} {
		var got []uintptr
		for _, m := range unchangedProgram(smaps, code) {
			got = append(got, m.from)
		}
		if !slices.Equal(got, want) {
			t.Errorf("with code at %x, got %x, want %x", code, got, want)
		}
	}
}

func TestARestWaitsForQuiet(t *testing.T) {
	var i idleness
	total := uint64(0)
	looksToIdle := func() (n int) {
		for n = 1; !i.idle(total); n++ {
			total += quietBytes / 10
		}
		return n
	}
	for range 5 {
		if total += quietBytes; i.idle(total) {
			t.Fatal("a busy process is idle")
		}
	}
	got := []int{looksToIdle()}
	i.rested(false)
	got = append(got, looksToIdle())
	i.rested(false)
	total += quietBytes
	if got = append(got, looksToIdle()); !slices.Equal(got, []int{2, 6, 3}) {
		t.Errorf("after work, a rest that freed too little, and work again, it takes %v looks", got)
	}
}
