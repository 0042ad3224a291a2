//go:build unix

package main

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

// restart replaces this process with a new one, so that nothing of the old one goes on writing. It returns only if
// that fails.
func restart() error {
	program, err := os.Executable()
	if err == nil {
		reapWorkers()
		err = syscall.Exec(program, os.Args, os.Environ())
	}
	return fmt.Errorf("starting again: %w", err)
}

// reapWorkers waits a moment for the render workers to end. The new process would leave them as zombies.
func reapWorkers() {
	for deadline := time.Now().Add(time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); err != nil {
			return
		}
	}
}
