package render

import (
	"cmp"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/platformbundle/operator/internal/model/memory"
	"github.com/platformbundle/operator/internal/source"
)

// MemoryLimitVariable names the environment variable that gives the container's memory limit, in bytes.
const MemoryLimitVariable = "PLATFORMBUNDLE_MEMORY_LIMIT"

const (
	// startingMemory is what a render is given at first. It is enough for the largest charts in common use.
	startingMemory = 128 << 20
	// unboundedBudget is what workers may take together where nothing limits the process.
	unboundedBudget = 4 << 30
	// ownMemory is set aside for the manager's code and watches.
	ownMemory = 128 << 20
)

// budget divides the memory of the workers. Under cgroup v2 the kernel ends a whole container that passes its limit,
// so every worker has a share that is set aside before it starts.
type budget struct {
	// quick is how many new renders run concurrently, with starting bytes each.
	quick    int64
	starting int64
	// heavy is the memory for renders that have turned out slow or large.
	heavy int64
}

// budgetFor leaves the manager three eighths of the container's limit, which is 0 if there is none. With 2 GiB, that
// makes room for two new renders beside one at its own limit.
func budgetFor(containerLimit int64, cpus int) budget {
	total := int64(unboundedBudget)
	if containerLimit > 0 {
		total = min(total, containerLimit/8*5)
	}
	starting := min(startingMemory, total/2)
	quick := max(1, min(int64(cpus), maxParallel, total/5/max(starting, 1)))
	return budget{quick: quick, starting: starting, heavy: total - quick*starting}
}

// sizesWithin gives the large part all that is not set aside, so that the parts together are the container's limit.
// Bundles may keep two thirds of it, which leaves room to build them.
func (b budget) sizesWithin(containerLimit int64) (sizes memory.Sizes, caches int64) {
	limit := cmp.Or(containerLimit, unboundedBudget/5*8)
	sizes.Shared, caches = limit/16, min(limit/8, source.CacheBytes)
	sizes.Large = limit - b.quick*b.starting - min(ownMemory, limit/16*3) - sizes.Shared - caches
	if containerLimit > 0 {
		sizes.Resident, sizes.Workers = sizes.Large/3*2, b.heavy
	}
	return sizes, caches
}

// containerLimit returns the least of the variable's value and the limits of the process's cgroups, or 0 for none.
func containerLimit(variable string, root fs.FS) (limit int64) {
	consider := func(text string) {
		// No limit is "max" in cgroup v2, and an enormous number in v1.
		n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
		if err == nil && n > 0 && (limit == 0 || n < limit) {
			limit = n
		}
	}
	consider(variable)
	memberships, _ := fs.ReadFile(root, "proc/self/cgroup") // Only Linux has it.
	for line := range strings.Lines(string(memberships)) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(rest, ":")
		file, limits := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[controller]
		// A parent's limit holds too, and in a container the root may be all that is mounted.
		for group = path.Join("/", group); limits; group = path.Dir(group) {
			text, _ := fs.ReadFile(root, path.Join("sys/fs/cgroup", controller, group, file))
			consider(string(text))
			limits = group != "/"
		}
	}
	return limit
}
