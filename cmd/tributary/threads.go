package main

import (
	"os"
	"runtime"
)

// leastThreads is more than a small machine has cores. SQLite is Go code here, so a commit and a copy could
// otherwise hold every thread for 10 ms at a time, where the system would let a query that has just woken go first.
const leastThreads = 6

func allowThreads() {
	if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) < leastThreads {
		runtime.GOMAXPROCS(leastThreads)
	}
}
