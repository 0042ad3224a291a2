//go:build !linux

package render

// limitAllocations does nothing where the kernel has no limit that covers Go's heap.
func limitAllocations(int64) {}

func measureBaseline() {}
