package render

import (
	"fmt"
	"os"
	"syscall"
)

// baseline is the size of the writable mappings before the first job. It is huge under the race detector.
var baseline uint64

func measureBaseline() {
	var other, pages uint64
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &other, &other, &other, &other, &other, &pages) // without /proc, assume none
	baseline = pages * uint64(os.Getpagesize())
}

// limitAllocations has the kernel refuse to map more, once the process has passed the limit. It does not stop the
// allocation that passes it, which Go maps over space that it has reserved. Where it cannot be set, the watch remains.
func limitAllocations(limit int64) {
	var data syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_DATA, &data) == nil {
		data.Cur = min(data.Max, baseline+uint64(limit))
		_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &data)
	}
}
