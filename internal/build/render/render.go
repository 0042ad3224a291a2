// Package render turns a source's files into objects: bytes in, objects out. Sources are untrusted, so charts,
// kustomizations and all but small manifests are rendered in worker processes, where a loop, a stack overflow or an
// explosion ends only that render.
package render

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render/random"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/memory"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/source"
)

// Release is what a chart sees as .Release.
type Release struct {
	Name, Namespace string
	Revision        int
	IsUpgrade       bool
}

// Capabilities is what a chart sees of the cluster.
type Capabilities struct {
	// KubeVersion is the server's version, such as v1.34.3 or v1.34.3-eks-1.
	KubeVersion string
	// APIVersions lists both group/version and group/version/Kind.
	APIVersions []string
	// ForeignCRDs names the CRDs that stay as the cluster has them, whatever the chart has in crds/.
	ForeignCRDs []string
}

// Query holds the arguments of a chart's lookup, as the chart gave them: it may name a namespace for a kind that has
// none.
type Query struct{ APIVersion, Kind, Namespace, Name string }

// Lookup returns the JSON of an object, or of a list when the query has no name. Nil means not found.
type Lookup func(ctx context.Context, q Query) ([]byte, error)

// Input is all that a render depends on.
type Input struct {
	Files []source.File
	// Dir is the folder of Files that holds the kustomization to build. It is empty for the root.
	Dir     string
	Release Release
	// Values is a JSON object, or nil.
	Values       []byte
	Capabilities Capabilities
	// Lookup is called on the goroutine of Render. If it is nil, a chart finds nothing.
	Lookup Lookup
	// Replay gives a chart's random functions their results.
	Replay random.Replay
	// Quota is shared by the renders of one bundle. If it is nil, this render has the limits of a bundle to itself.
	Quota *Quota
	// Earlier, if set, is a render of the same files and values on the same cluster. A chart's crds/, which are most of
	// the work, are then not read again, and the two outputs share those documents.
	Earlier *Output
	// Known takes the place of the documents of crds/, if it is of the same files.
	Known KnownCRDs
}

// Output is the result of a render.
type Output struct {
	// Documents are ordered by file, and a chart's crds/ come first. Its hooks are among them, except for tests.
	Documents    []manifest.Document
	IsChart      bool
	ChartName    string
	ChartVersion string
	// UsedLookup is true if the chart called lookup, so that the result, or the failure, depends on the cluster.
	UsedLookup bool
	// Unchecked holds those of Warnings that tell of a check which was left out.
	Warnings, Unchecked []string
	// APIs is what a chart asked of .Capabilities.APIVersions.
	APIs release.Answers
	// Random is what a chart has left to chance.
	Random random.Log
	// SkippedHooks names the hooks that never run, as the source writes them.
	SkippedHooks []manifest.ID
	// CRDsDigest identifies a chart's crds/, if that has only v1 CRDs. If it is that of Input.Known, they are not among
	// the Documents.
	CRDsDigest string

	crds *crdsDir
}

// Renderer renders sources. It is safe for concurrent use.
type Renderer struct {
	pool   *pool
	limits limits
}

// NewRenderer returns a Renderer. It starts workers on demand, for which the program must have called ServeIfWorker.
func NewRenderer() *Renderer {
	return &Renderer{pool: newPool(budgetFor(ownLimit(), runtime.GOMAXPROCS(0))), limits: defaultLimits}
}

// MemorySizes returns what the Renderer leaves of the container's limit for a memory.Budget, and for caches.
func (r *Renderer) MemorySizes() (sizes memory.Sizes, caches int64) {
	return r.pool.budget.sizesWithin(ownLimit())
}

// ownLimit returns the bytes that the process and its workers may take, or 0 if nothing limits them.
func ownLimit() int64 { return containerLimit(os.Getenv(MemoryLimitVariable), os.DirFS("/")) }

// Expect says that a chart is being downloaded, so that a worker can start meanwhile. It does not wait for that.
func (r *Renderer) Expect() { r.pool.warm() }

// Close ends the workers, and fails the renders that are under way.
func (r *Renderer) Close() { r.pool.close() }

// Render returns the objects of a chart, a kustomization or manifests. The Output is never nil: after a failure it
// has no documents, and tells whether lookup was used.
func (r *Renderer) Render(ctx context.Context, in Input) (*Output, error) {
	j := newJob(in, r.limits)
	out := &Output{IsChart: j.isChart()}
	lookup := func(ctx context.Context, q Query) ([]byte, error) {
		out.UsedLookup = true
		if in.Lookup == nil {
			return nil, nil
		}
		found, err := in.Lookup(ctx, q)
		if err != nil {
			return nil, fault.From(err).At("the chart's lookup of " + q.Kind)
		}
		return found, nil
	}
	quota := cmp.Or(in.Quota, NewQuota(memory.NewBudget(memory.Sizes{}).Account()))
	done, err := r.produce(ctx, task{job: j, lookup: lookup, quota: quota})
	if err != nil {
		return out, err
	}
	out.ChartName, out.ChartVersion = done.ChartName, done.ChartVersion
	out.APIs = done.APIs
	if done.Fault != nil {
		return out, done.Fault
	}
	out.Documents, out.Warnings, out.SkippedHooks = done.documents, done.Warnings, done.SkippedHooks
	out.Random, out.Unchecked, out.crds = done.Random, done.Unchecked, done.CRDs
	if done.CRDs != nil {
		out.CRDsDigest = done.CRDs.Digest
	}
	if j.Repeats && j.CRDs != nil {
		out.Documents = slices.Concat(in.Earlier.Documents[:j.CRDs.Count], done.documents)
	}
	return out, nil
}

func failedf(format string, args ...any) *fault.Fault {
	return fault.Invalidf(v1alpha1.ReasonRenderFailed, format, args...)
}
