//go:build linux

// Package cloud runs the manager and the plugin against mocks of three clouds, under the clouds' own host names. It
// runs in a network namespace of its own, from which nothing leads out.
package cloud

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sys/unix"

	"github.com/platformbundle/operator/test/corpus"
	"github.com/platformbundle/operator/test/manager"
)

// outerNetwork is the variable that holds the network namespace which the suite has left.
const outerNetwork = "CLOUD_TEST_OUTER_NETWORK"

func TestClouds(t *testing.T) {
	network, err := os.Readlink("/proc/self/ns/net")
	if err != nil {
		corpus.Lacking(t, "there are no network namespaces, and cloud SDKs are run only inside one: %v", err)
	}
	if outer := os.Getenv(outerNetwork); outer == "" || outer == network {
		runIsolated(t, network)
		return
	}
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(50 * time.Millisecond)
	RunSpecs(t, "Clouds")
}

// runIsolated runs the suite again in new namespaces, with none of the user's credentials or proxies.
func runIsolated(t *testing.T, network string) {
	suite := exec.Command(os.Args[0], os.Args[1:]...)
	suite.Stdout, suite.Stderr = os.Stdout, os.Stderr
	suite.Env = []string{outerNetwork + "=" + network, "HOME=" + t.TempDir()}
	for _, name := range []string{"PATH", "CI", "TMPDIR", "KUBEBUILDER_ASSETS"} {
		suite.Env = append(suite.Env, name+"="+os.Getenv(name))
	}
	for variable, program := range map[string]string{"MANAGER": "manager", "PLUGIN": "kubectl-bundle"} {
		binary, err := manager.Build(program)
		if err != nil {
			t.Fatal(err)
		}
		suite.Env = append(suite.Env, variable+"="+binary)
	}
	suite.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET | unix.CLONE_NEWNS, Pdeathsig: unix.SIGKILL}
	if os.Getuid() != 0 {
		suite.SysProcAttr.Cloneflags |= unix.CLONE_NEWUSER
		suite.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		suite.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	err := suite.Run()
	exit, ran := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
	case !ran || exit.ExitCode() == unprivileged:
		corpus.Lacking(t, "no network namespace can be made, and cloud SDKs are run only inside one: %v", err)
	default:
		t.Fatal(err)
	}
}

// unprivileged is the exit code of a suite that has namespaces and no rights in them, as under Ubuntu's AppArmor.
const unprivileged = 77

// isolate brings up loopback, which must be the only link, and leads the hosts there.
func isolate(hosts ...string) {
	if unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "") != nil {
		os.Exit(unprivileged)
	}
	isUp := func(link net.Interface) bool { return link.Flags&net.FlagUp != 0 }
	Expect(slices.ContainsFunc(must(net.Interfaces()), isUp)).To(BeFalse(), "the network namespace is not new")
	socket, request := must(unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)), must(unix.NewIfreq("lo"))
	defer unix.Close(socket)
	request.SetUint16(unix.IFF_UP)
	Expect(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)).To(Succeed())
	var lines strings.Builder
	for _, host := range append(hosts, "localhost") {
		lines.WriteString("127.0.0.1 " + host + "\n")
	}
	Expect(unix.Mount(fileWith(lines.String()), "/etc/hosts", "", unix.MS_BIND, "")).To(Succeed())
}

func fileWith(text string) string {
	name := filepath.Join(GinkgoT().TempDir(), "file")
	Expect(os.WriteFile(name, []byte(text), 0o600)).To(Succeed())
	return name
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}
