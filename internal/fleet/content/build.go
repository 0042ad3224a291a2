package content

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

// concurrency bounds the sources of one fleet that are looked up at once.
const concurrency = 16

// Inputs are what a fleet's content is built from.
type Inputs struct {
	Fleet *v1alpha1.PlatformFleet
	// Reader reads Secrets and ConfigMaps of the hub, as the fleet's identity.
	Reader  client.Reader
	Fetcher *source.Fetcher
	// OperatorNamespace holds the hub's state.
	OperatorNamespace string
	// Previous is the newest revision's content, if there is one. With it, a commit that changes nothing at a source's
	// path is no revision, and a source that has lost most of its content is refused.
	Previous *Content
	// Refresh takes no earlier answer of a server on trust.
	Refresh bool
}

// Build validates a fleet, reads its copies, and downloads, verifies and pins its sources. Its error is a
// *fault.Fault that reports all that it found.
func Build(ctx context.Context, in Inputs) (*Content, error) {
	if err := Validate(in.Fleet); err != nil {
		return nil, err
	}
	in.Previous = cmp.Or(in.Previous, &Content{})
	c := Unpinned(in.Fleet)
	var faults []*fault.Fault
	if c.Copies, faults = in.readCopies(ctx); len(faults) == 0 {
		faults = in.pinAll(ctx, c)
	}
	if len(faults) > 0 {
		return nil, fault.Join(faults)
	}
	return c, nil
}

// pinner pins the sources of one bundle.
type pinner struct {
	Inputs
	copies  []Copy
	session *source.Session
	// written holds the sources as the fleet has them.
	written []v1alpha1.Source
}

func (in Inputs) pinAll(ctx context.Context, c *Content) []*fault.Fault {
	all := components(&c.Bundle)
	p := &pinner{Inputs: in, copies: c.Copies, session: in.Fetcher.Session()}
	defer p.session.Close()
	for _, component := range all {
		p.written = append(p.written, component.Source)
	}
	downloads, errs := make([]Download, len(all)), make([]error, len(all))
	var group errgroup.Group
	group.SetLimit(concurrency)
	for i, component := range all {
		group.Go(func() error {
			defer fault.Recover(func(err error) { errs[i] = err })
			component.Source, downloads[i], errs[i] = p.pin(ctx, component)
			return nil
		})
	}
	_ = group.Wait() // Errors are kept with their components.
	var faults []*fault.Fault
	c.Sources = map[string]Download{}
	for i, component := range all {
		c.Sources[component.Name] = downloads[i]
		if errs[i] != nil {
			faults = append(faults, fault.From(errs[i]).At("component "+component.Name))
		}
	}
	return faults
}

func (p *pinner) pin(ctx context.Context, component *v1alpha1.Component) (v1alpha1.Source, Download, error) {
	written := component.Source
	// A ConfigMap that is not copied is each member's own, as its valuesFrom are.
	local := written.ConfigMap != nil && p.copyOf(manifest.ConfigMap.Kind, *written.ConfigMap) == nil
	if local || written.Inline != "" {
		return written, Download{}, nil
	}
	pinned, artifact, err := p.session.Pin(ctx, p.request(written))
	if err != nil {
		return written, Download{}, err
	}
	download := Download{Version: artifact.Version, Digest: artifact.Digest, Size: sizeOf(artifact)}
	before, had := p.Previous.sourceOf(component.Name), p.Previous.Sources[component.Name]
	if before == nil || source.Pinned(written) || !samePlace(*before, pinned) {
		return pinned, download, nil
	}
	if err := checkShrinkage(had.Size, download.Size, artifact.OpenEnded); err != nil {
		return written, Download{}, err
	}
	onBranch := written.Git != nil && written.Git.Tag == "" && written.Git.Semver == ""
	if onBranch && had.Digest == download.Digest {
		// The earlier commit has the same files, and serves for as long as the repository has it.
		if _, _, err := p.session.Pin(ctx, p.request(*before)); err == nil {
			return *before.DeepCopy(), had, nil
		}
	}
	return pinned, download, nil
}

func (p *pinner) request(s v1alpha1.Source) source.Request {
	return source.Request{
		Source: s, Bundle: p.written, Secret: p.secret, ConfigMap: p.configMap, Refresh: p.Refresh,
		Account: p.Fleet.Spec.ServiceAccountRef,
	}
}

func (p *pinner) copyOf(kind string, ref v1alpha1.ObjectReference) *Copy {
	id := manifest.ID{Kind: kind, Namespace: ref.Namespace, Name: ref.Name}
	if i := slices.IndexFunc(p.copies, func(c Copy) bool { return c.ID() == id }); i >= 0 {
		return &p.copies[i]
	}
	return nil
}

func (p *pinner) configMap(ctx context.Context, ref v1alpha1.ObjectReference) (map[string][]byte, error) {
	return p.data(ctx, manifest.ConfigMap.Kind, ref)
}

func (p *pinner) secret(ctx context.Context, ref v1alpha1.ObjectReference) (map[string][]byte, error) {
	return p.data(ctx, manifest.Secret.Kind, ref)
}

// data returns an object that a source names as members have it: the copy, or else the hub's own of that name.
func (p *pinner) data(ctx context.Context, kind string, ref v1alpha1.ObjectReference) (map[string][]byte, error) {
	if copied := p.copyOf(kind, ref); copied != nil {
		return copied.Data, nil
	}
	id := manifest.ID{Kind: kind, Namespace: ref.Namespace, Name: ref.Name}
	own, err := p.read(ctx, id)
	if apierrors.IsNotFound(err) {
		return nil, fault.Blockedf(v1alpha1.ReasonReferenceMissing,
			"the hub needs %s to look the source up: create it on the hub too, or create it in namespace %s and add "+
				"{kind: %s, name: %s, toNamespace: %s} to spec.copy",
			id, p.Fleet.Spec.Clusters.Namespace, kind, ref.Name, ref.Namespace)
	}
	return own.Data, err
}

func (c *Content) sourceOf(name string) *v1alpha1.Source {
	for _, component := range components(&c.Bundle) {
		if component.Name == name {
			return &component.Source
		}
	}
	return nil
}

// samePlace reports whether two pinned sources differ in nothing but their versions, commits and digests.
func samePlace(a, b v1alpha1.Source) bool {
	loosen := func(s *v1alpha1.Source) *v1alpha1.Source {
		s.Dependencies = nil
		switch {
		case s.Helm != nil:
			s.Helm.Version, s.Helm.Digest = "", ""
		case s.HTTP != nil:
			s.HTTP.SHA256 = ""
		case s.OCI != nil:
			s.OCI.Digest = ""
		case s.Git != nil:
			s.Git.Commit = ""
		}
		return s
	}
	return equality.Semantic.DeepEqual(loosen(a.DeepCopy()), loosen(b.DeepCopy()))
}
