// Package build turns a bundle's spec into a checked release and its plan: fetch, render, normalise, order, check.
// It reads the cluster and never changes it.
package build

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/source"
)

// concurrency bounds the components of one bundle that are fetched or rendered at once.
const concurrency = 16

// Pipeline is shared by all bundles.
type Pipeline struct {
	Fetcher  *source.Fetcher
	Renderer *render.Renderer
	// Reserved reports the objects that no bundle may read or write.
	Reserved func(manifest.ID) bool
}

// Request is a spec, and what is known of the bundle's past.
type Request struct {
	Spec *v1alpha1.PlatformBundleSpec
	// Current and Previous are stored releases, whose renders are reused while their inputs are the same.
	Current, Previous *release.Release
	// Pending is the stored release that waits for approval, whose renders are reused too.
	Pending *release.Release
	// Installed holds each component's render in the last release that succeeded.
	Installed map[string]release.Install
	// Settled holds the components of Current whose phase has been ready.
	Settled map[string]bool
	// Regenerate lists the generated values that are to be replaced.
	Regenerate []release.Regeneration
	// Secrets holds values of earlier builds that are to be kept out of messages too.
	Secrets []string
	// Refetch downloads even the sources that are pinned and have a render.
	Refetch bool
	Ownership
}

// Result is a release, or what stands in its way.
type Result struct {
	// Release is Request.Current itself, with no Plan, if nothing changed. Beside faults it is partial, and good only
	// for finding more.
	Release *release.Release
	Plan    *order.Plan
	Faults  []*fault.Fault
	// NotGenerated lists those of Request.Regenerate that name nothing which a chart generates.
	NotGenerated []release.Regeneration
	// Undefined names the variables that components lack.
	Undefined []string
	// References holds the resource version of each ConfigMap and Secret that was read, or "" if it was missing.
	References map[manifest.ID]string
	// Secrets holds the values that came from Secrets, to be kept out of messages.
	Secrets []string
}

// run is one build.
type run struct {
	*Pipeline
	Request
	cluster    Cluster
	sources    *source.Session
	references *references
	// variables is read once, when the first component that substitutes asks for it.
	variables     variables
	variablesOnce sync.Once
	phases        [][]*item
	quota         render.Quota
	// discover reads the cluster's APIs, once and only if something is rendered.
	discover func() error
}

// newRun makes no request.
func (p *Pipeline) newRun(ctx context.Context, c Cluster, request Request) *run {
	began := time.Now()
	return &run{
		Pipeline: p, Request: request, cluster: c, sources: p.Fetcher.Session(),
		references: newReferences(c, p.Reserved),
		discover: sync.OnceValue(func() error {
			manifest.PrepareTypes()
			return c.Discover(ctx, began)
		}),
	}
}

// Run reports every fault that it can find, not just the first. The cluster must be synced.
func (p *Pipeline) Run(ctx context.Context, c Cluster, request Request) Result {
	r := p.newRun(ctx, c, request)
	defer r.sources.Close()
	r.references.remember(request.Secrets)
	items := r.newItems()
	each(items, func(it *item) { r.gather(ctx, it) })
	r.sources.Narrow(artifactsOf(items))
	r.renderPhases(ctx)
	kinds := r.newKinds(items)
	each(items, func(it *item) { r.normalize(ctx, it, kinds) })

	result := Result{References: r.references.versions(), Secrets: r.references.secretValues()}
	secrets := sync.OnceValue(func() *redact.Set { return redact.Of(result.Secrets...) })
	for _, it := range items {
		it.component.Values = it.storedValues(secrets)
		it.addSubstitutionHints()
		if it.substitution != nil {
			result.Undefined = append(result.Undefined, it.substitution.filler.Undefined()...)
		}
		r.variables.concealWarnings(it)
		result.Faults = append(result.Faults, it.faults...)
	}
	r.assemble(&result)
	r.variables.conceal(result.Faults)
	return result
}

func (r *run) assemble(result *Result) {
	result.Release = &release.Release{Namespaces: r.Spec.Namespaces}
	for i, items := range r.phases {
		phase := release.Phase{Name: r.Spec.Phases[i].Name}
		for _, it := range items {
			phase.Components = append(phase.Components, it.component)
		}
		result.Release.Phases = append(result.Release.Phases, phase)
	}
	for i := range r.Spec.Certificates {
		result.Release.Certificates = append(result.Release.Certificates, certificateOf(&r.Spec.Certificates[i]))
	}
	r.shareCRDs(result.Release)
	if result.Release.Equal(r.Current) {
		result.Release = r.Current
		return
	}
	p, faults := order.Build(result.Release, kube.SurroundingsOf(r.cluster))
	result.Plan = p
	result.Faults = slices.Concat(result.Faults, faults, checkSize(p), checkNamespaces(r.Spec.Namespaces),
		r.checkCertificates(p.Certificates), r.checkResources(p))
}

func artifactsOf(items []*item) (artifacts []*source.Artifact) {
	for _, it := range items {
		if it.artifact != nil {
			artifacts = append(artifacts, it.artifact)
		}
	}
	return artifacts
}

func each(items []*item, do func(*item)) {
	var group errgroup.Group
	group.SetLimit(concurrency)
	for _, it := range items {
		group.Go(func() error {
			defer fault.Recover(it.fail)
			do(it)
			return nil
		})
	}
	_ = group.Wait() // Faults are kept with their items.
}

// SpecDigest identifies the part of a spec that a release depends on.
func SpecDigest(spec *v1alpha1.PlatformBundleSpec) string {
	var parts []string
	for _, phase := range spec.Phases {
		parts = append(parts, phase.Name)
		for _, component := range phase.Components {
			parts = append(parts, digestOf(component))
		}
	}
	for _, certificate := range spec.Certificates {
		parts = append(parts, digestOf(certificate))
	}
	for _, namespace := range spec.Namespaces {
		parts = append(parts, digestOf(namespace))
	}
	return digest.Of(slices.Concat(parts, variablesDigest(spec), spec.AcceptDataLoss)...)
}

type specPart interface {
	v1alpha1.Component | v1alpha1.Source | v1alpha1.Certificate | v1alpha1.Namespace | []v1alpha1.Patch
}

func digestOf[T specPart](part T) string {
	data, _ := json.Marshal(part) // It was decoded from JSON.
	return digest.Of(string(data))
}
