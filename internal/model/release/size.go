package release

import "github.com/platformbundle/operator/internal/model/manifest"

// What is kept beside the objects' JSON, by the heap profiles of the benchmark. An object has its step, its record and
// the watch's summary.
const (
	objectOverhead = 3 << 10
	bundleOverhead = 32 << 10
)

// MemoryOf estimates the bytes that a bundle keeps for its releases, which may be nil and may share objects.
func MemoryOf(releases ...*Release) (size int64) {
	counted := map[*manifest.Object]bool{}
	for _, r := range releases {
		for _, c := range r.Components() {
			for _, object := range c.withHooks() {
				if !counted[object] {
					counted[object] = true
					size += int64(len(object.JSON)) + objectOverhead
				}
			}
		}
	}
	return bundleOverhead + size
}
