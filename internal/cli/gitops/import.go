// Package gitops writes bundles that adopt what Flux or Argo CD has installed. It only reads.
//
// It builds each folder and chart twice: as the other tool does, and as a component would. What differs becomes a
// patch. Each field that the translation does not read is listed, so one that it has never heard of is too.
package gitops

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

// Options say what to import.
type Options struct {
	// Name is the first bundle's, and the start of the others'.
	Name string
	// Cluster is read if it is set, and Paths and Documents otherwise.
	Cluster *kube.Cluster
	// Namespace narrows what is read of a cluster.
	Namespace string
	// Paths are the files and folders of a checkout.
	Paths     []string
	Documents []manifest.Document
	// Local holds the values of --local, which the Pipeline has too.
	Local    []string
	Pipeline build.Pipeline
}

// Result is the bundles, and what their author should know.
type Result struct {
	Bundles []*v1alpha1.PlatformBundle
	// Gaps are what is not carried over and may change what runs. Notes are the other differences.
	Gaps, Notes []string
	// Steps make the other tool release its objects. A line that starts with a space is a command.
	Steps []string
}

// node is a HelmRelease, a Kustomization or an Application.
type node struct {
	id manifest.ID
	// parent is the node that applies this one.
	parent *node
	// after is its dependsOn.
	after []manifest.ID
	// staying means that it is left to the other tool.
	staying     bool
	units       []*unit
	gaps, notes []string
}

func (n *node) gap(format string, args ...any) {
	n.gaps = append(n.gaps, n.id.String()+": "+fmt.Sprintf(format, args...))
}

func (n *node) note(format string, args ...any) {
	n.notes = append(n.notes, n.id.String()+": "+fmt.Sprintf(format, args...))
}

// leaveOut gives the reason why a node stays with the other tool.
func (n *node) leaveOut(format string, args ...any) {
	n.staying, n.units = true, nil
	n.gap("it is left out, as "+format, args...)
}

// lineage returns the node and its parents, the nearest first.
func (n *node) lineage() (line []*node) {
	for ; n != nil && !slices.Contains(line, n); n = n.parent {
		line = append(line, n)
	}
	return line
}

// unit is a component, with what it asks of its phase and its bundle.
type unit struct {
	v1alpha1.Component
	owner   *node
	isChart bool
	// follows are the units of the same folder that come first.
	follows []*unit

	account           *v1alpha1.ObjectReference
	suspended         bool
	variables         *variables
	timeout, interval time.Duration
	namespaces        []v1alpha1.Namespace

	// holds are its objects, as far as they could be rendered.
	holds         sets.Set[manifest.ID]
	defines, uses sets.Set[schema.GroupKind]
}

// importer is one import. It is not safe for concurrent use.
type importer struct {
	Options
	ctx      context.Context
	sources  *source.Session
	catalog  *catalog
	checkout *checkout
	nodes    []*node
	// held gives, for each manifest, the node that was the first to have it.
	held map[manifest.ID]*node
	// unhashed holds the generated ConfigMaps and Secrets whose names lose their hash.
	unhashed map[manifest.ID]bool
	// secrets holds the values of the Secrets that have been read.
	secrets *redact.Set
	Result
}

func newImporter(ctx context.Context, options Options) (*importer, error) {
	i := &importer{
		Options: options, ctx: ctx, sources: options.Pipeline.Fetcher.Session(),
		held: map[manifest.ID]*node{}, unhashed: map[manifest.ID]bool{}, secrets: redact.Of(),
	}
	var err error
	if i.checkout, err = readCheckout(options); err != nil {
		return nil, err
	}
	i.catalog = newCatalog(ctx, options.Cluster, i.checkout.documents)
	return i, nil
}

func (i *importer) node(id manifest.ID) *node {
	if at := slices.IndexFunc(i.nodes, func(n *node) bool { return n.id == id }); at >= 0 {
		return i.nodes[at]
	}
	return nil
}

// finish puts the units in bundles.
func (i *importer) finish(steps []string) (*Result, error) {
	i.Bundles, i.Steps = assemble(i.Name, i.nodes), steps
	for _, n := range i.nodes {
		i.Gaps, i.Notes = append(i.Gaps, n.gaps...), append(i.Notes, n.notes...)
	}
	i.Gaps, i.Notes = i.presentable(append(i.Gaps, i.catalog.refusals...)), i.presentable(i.Notes)
	return &i.Result, i.ctx.Err()
}

// presentable returns each line once, with no Secret value.
func (i *importer) presentable(lines []string) (shown []string) {
	for _, line := range lines {
		if line = i.secrets.Text(line); !slices.Contains(shown, line) {
			shown = append(shown, line)
		}
	}
	return shown
}
