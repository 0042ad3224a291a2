package manager

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/platformbundle/operator/test/corpus"
)

// Build brings a program of cmd/ up to date in bin/test, and returns its path. Suites, their processes and later runs
// share the file, so only the first of them links it.
func Build(name string) (string, error) {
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
	// A stamp from git would change with each commit, and cause another link.
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", binary, "./cmd/"+name)
	build.Dir = corpus.RepoRoot()
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", name, err, output)
	}
	return binary, nil
}
