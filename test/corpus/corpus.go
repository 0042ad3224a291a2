// Package corpus finds the repository's root, and the third-party charts and manifests that are kept outside it.
package corpus

import (
	"cmp"
	"os"
	"path/filepath"
)

// TB is the part of testing.TB, and of GinkgoT, that this package needs.
type TB interface {
	Helper()
	Skipf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Path returns where the corpus should be: $CORPUS, or ../shared/corpus. A relative path starts at the repository's
// root.
func Path() string {
	dir := cmp.Or(os.Getenv("CORPUS"), filepath.Join("..", "shared", "corpus"))
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(RepoRoot(), dir)
}

// Dir returns Path. Without that folder the test ends as Lacking says.
func Dir(t TB) string {
	t.Helper()
	dir := Path()
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		return dir
	}
	Lacking(t, "the corpus of real charts and manifests is not at %s: set CORPUS to its folder", dir)
	return ""
}

// Lacking ends a test for want of something that it needs. The test is skipped, except under CI=true, where a skip
// would pass for a success.
func Lacking(t TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf(format, args...)
	} else {
		t.Skipf(format, args...)
	}
}

// RepoRoot returns the nearest folder, from the working directory upwards, that holds go.mod. Outside any module it
// returns ".".
func RepoRoot() string {
	dir, err := os.Getwd()
	if err != nil {
		return "."
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return "."
}
