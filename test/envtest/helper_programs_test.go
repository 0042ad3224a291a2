package envtest_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/platformbundle/operator/test/corpus"
)

// pluginBinary builds the plugin when the first spec of the process needs it.
var pluginBinary = sync.OnceValues(func() (string, error) { return buildProgram("kubectl-bundle") })

// buildProgram brings a command up to date in bin/test. Processes and runs share the file, so only the first links it.
func buildProgram(name string) (string, error) {
	dir := filepath.Join(corpus.RepoRoot(), "bin", "test")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	binary := filepath.Join(dir, name)
	build := exec.Command("go", "build", "-ldflags=-s", "-o", binary, "./cmd/"+name)
	build.Dir = corpus.RepoRoot()
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", name, err, output)
	}
	return binary, nil
}
