package envtest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// capOperatorMemory restarts the operator as if in a container with a memory limit, until the spec ends. A cgroup
// would need privileges, so the kernel ends the manager at half the limit, and the returned function tells the most
// that it and its workers were seen to hold together.
func capOperatorMemory(limit int64) (peak func() int64) {
	GinkgoHelper()
	if runtime.GOOS != "linux" {
		Skip("only Linux limits a process's data")
	}
	dir := GinkgoT().TempDir()
	script, pidFile := filepath.Join(dir, "capped-manager"), filepath.Join(dir, "pid")
	Expect(os.WriteFile(script, fmt.Appendf(nil, `#!/bin/sh -e
ulimit -S -d %d
echo $$ >%q
GOGC=100 PLATFORMBUNDLE_MEMORY_LIMIT=%d GOMEMLIMIT=%d exec %q "$@"
`, limit/2>>10, pidFile, limit, limit/4, managerBinary), 0o700)).To(Succeed())
	plain := managerBinary
	cluster.whileOperatorIsDown(func() { managerBinary = script })
	DeferCleanup(func() { cluster.whileOperatorIsDown(func() { managerBinary = plain }) })

	var pid []byte
	Eventually(func() string { pid, _ = os.ReadFile(pidFile); return string(pid) }).Should(HaveSuffix("\n"))
	var most atomic.Int64
	var watcher sync.WaitGroup
	done := make(chan struct{})
	watcher.Go(func() {
		for {
			most.Store(max(most.Load(), memoryOfFamily(strings.TrimSpace(string(pid)))))
			select {
			case <-done:
				return
			case <-time.After(polling):
			}
		}
	})
	DeferCleanup(func() { close(done); watcher.Wait() })
	return most.Load
}

// memoryOfFamily returns the bytes that a process and its children hold, without the files that they have mapped.
func memoryOfFamily(pid string) (total int64) {
	family := []string{pid}
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list) // A process may end at any moment, and then holds nothing.
		family = append(family, strings.Fields(string(children))...)
	}
	for _, member := range family {
		var size, resident, mapped int64
		statm, _ := os.ReadFile("/proc/" + member + "/statm")
		_, _ = fmt.Sscan(string(statm), &size, &resident, &mapped)
		total += (resident - mapped) * int64(os.Getpagesize())
	}
	return total
}

// limitOperatorTo restarts the operator with a memory limit that nothing enforces, until the spec ends.
func limitOperatorTo(limit int64) {
	GinkgoHelper()
	restartWith := func(value string) {
		cluster.whileOperatorIsDown(func() { Expect(os.Setenv("PLATFORMBUNDLE_MEMORY_LIMIT", value)).To(Succeed()) })
	}
	restartWith(strconv.FormatInt(limit, 10))
	DeferCleanup(restartWith, "")
}
