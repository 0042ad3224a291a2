// Package source turns a component's source into files. It downloads, verifies and unpacks, trusts nothing that it
// reads, and has no Kubernetes client.
package source

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// ChartFile is the file whose presence at the root makes an artifact a chart.
const ChartFile = "Chart.yaml"

// File is one file of an artifact. Its name is a relative path with forward slashes.
type File struct {
	Name string
	Data []byte
}

// Artifact is what there is to render of a source. It is shared, and must not be changed.
type Artifact struct {
	// Digest is "sha256:<hex>" of the delivered file or OCI manifest. Where Files are a selection, or were put
	// together, it is of them and Dir, so that a change elsewhere in the source is no change.
	Digest string
	// Files are a chart's files, with Chart.yaml at the root, the tree around a kustomization, or manifest files.
	// They are sorted by name.
	Files []File
	// Dir is the folder of Files that holds the kustomization to build. It is empty for the root.
	Dir string
	// Version is the tag, branch or commit that the source resolved to, if any.
	Version string
	// OpenEnded means that nothing shows the files to be whole: no length, no checksum and no end of an archive.
	OpenEnded bool

	// delivered is the digest of the whole download, and dependencies are the charts that were downloaded beside it.
	delivered    string
	dependencies []v1alpha1.ChartDependency
}

// IsChart reports whether files are those of a chart.
func IsChart(files []File) bool {
	return slices.ContainsFunc(files, func(file File) bool { return file.Name == ChartFile })
}

func digestOf(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

func invalidf(format string, args ...any) *fault.Fault {
	return fault.Invalidf(v1alpha1.ReasonSourceInvalid, format, args...)
}

// unavailablef is for what a source lacks or denies. That leaves a bundle Ready while its render is in store.
func unavailablef(format string, args ...any) *fault.Fault {
	return fault.Blockedf(v1alpha1.ReasonSourceUnavailable, format, args...)
}

func few(names []string, n int) string {
	if len(names) == 0 {
		return "none"
	}
	return fault.Clip(fault.Few(names, n, ", "), 400)
}

// ChartName returns the name of the chart that the artifact is, or nothing.
func (a *Artifact) ChartName() string {
	file, _ := readChartFile(tree(a.Files), ChartFile)
	return file.Name
}
