package envtest_test

import (
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The profiler", func() {
	It("is off by default, and listens only where it is asked to", func() {
		if runtime.GOOS != "linux" {
			Skip("a process's sockets are read from Linux's /proc")
		}
		cluster.runOperatorWith("--metrics-bind-address=0")
		install(inline("app", configMap("settings", "a"))) // The operator has started all that it will.
		Expect(listeningPorts(cluster.operator.PID())).To(BeEmpty())

		address := newReplicaPorts().probes
		cluster.runOperatorWith("--metrics-bind-address=0", "--pprof-bind-address="+address)
		Eventually(func() replicaAnswer { return askReplica("http://"+address+"/debug/pprof/goroutine?debug=1", "", nil) }).Should(
			And(HaveField("Code", http.StatusOK), HaveField("Body", HavePrefix("goroutine profile"))))
		Eventually(listeningPorts).WithArguments(cluster.operator.PID()).Should(ConsistOf(netip.MustParseAddrPort(address).Port()))
	})
})

// listeningPorts returns the TCP ports on which a process accepts connections.
func listeningPorts(pid int) []uint16 {
	GinkgoHelper()
	open := map[string]bool{}
	for _, descriptor := range must(filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))) {
		target, _ := os.Readlink(descriptor) // It may have been closed since.
		open[target] = true
	}
	const localAddress, state, inode, listening = 1, 3, 9, "0A"
	var ports []uint16
	for _, table := range must(filepath.Glob(fmt.Sprintf("/proc/%d/net/tcp*", pid))) {
		for line := range strings.Lines(string(must(os.ReadFile(table)))) {
			if row := strings.Fields(line); row[state] == listening && open["socket:["+row[inode]+"]"] {
				_, port, _ := strings.Cut(row[localAddress], ":")
				ports = append(ports, uint16(must(strconv.ParseUint(port, 16, 16))))
				delete(open, "socket:["+row[inode]+"]") // A table that changes while it is read may repeat a row.
			}
		}
	}
	return ports
}
