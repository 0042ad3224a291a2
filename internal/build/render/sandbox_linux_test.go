package render

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// Confinement cannot be undone, so the test runs itself again in a process of its own.
func TestAConfinedProcessCannotConnectOrRun(t *testing.T) {
	const variable = "CONFINED_TEST_SERVER"
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	server := os.Getenv(variable)
	if server == "" {
		child := exec.CommandContext(t.Context(), program, "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+untouchedServer(t))
		if output, err := child.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, output)
		}
		return
	}
	confine()
	if _, err := net.Dial("tcp", server); !errors.Is(err, syscall.EPERM) {
		t.Errorf("connecting: %v", err)
	}
	if err := exec.Command(program, "-test.run=^$").Run(); !errors.Is(err, syscall.EPERM) {
		t.Errorf("running a program: %v", err)
	}
	if path, err := exec.LookPath("sh"); err == nil {
		t.Errorf("it found %s", path)
	}
}
