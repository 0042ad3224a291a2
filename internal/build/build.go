// Package build turns a bundle's spec into a checked release and its plan. It reads the cluster and never changes it.
//
// There are four stages, each a type with the files of its name: gather, render, normalize and assemble. They learn
// about the world through references, sources, valuesReader, apis and liveReader, which last for one build.
package build

import (
	"context"
	"slices"
	"sync"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/memory"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/source"
)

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

// Run reports every fault that it can find, not just the first. The cluster must be synced.
func (p *Pipeline) Run(ctx context.Context, c Cluster, request Request) Result {
	references := newReferences(c, p.Reserved)
	references.remember(request.Secrets)
	sources := newSources(p.Fetcher, request, references)
	defer sources.session.Close()
	values := &valuesReader{spec: request.Spec, references: references}
	apis := newAPIs(ctx, c, request)
	live := &liveReader{cluster: c, references: references, marks: newHelmMarks(request)}
	phases := newItems(request)
	items := slices.Concat(phases...)

	gather := gatherer{
		values: values, sources: sources, apis: apis, live: live, pool: p.Renderer, current: request.Current,
	}
	each(items, func(it *item) { gather.run(ctx, it) })
	sources.session.Narrow(artifactsOf(items))

	// Phase by phase, since a chart sees the CRDs of the phases before its own.
	render := renderer{
		cluster: c, references: references, apis: apis, live: live, pool: p.Renderer, owners: request.Ownership,
		quota:   render.NewQuota(sources.session.Memory()),
		history: secretHistory{current: request.Current, previous: request.Previous, items: items},
	}
	_, imaginary := c.(ImaginaryCluster)
	before := &earlier{declared: map[manifest.ID]bool{}}
	for i, phase := range phases {
		if imaginary {
			gather.rehearse(ctx, phase, before.assumeApplied(ctx, references, phases[:i]))
		}
		each(phase, func(it *item) { render.run(ctx, it, before) })
		before.add(phase)
	}

	normalize := normalizer{cluster: c, references: references, inventory: request.Inventory, kinds: newKinds(c, items)}
	each(items, func(it *item) {
		normalize.run(ctx, &it.draft, &it.past)
		it.inputs.artifact = nil
	})

	result := Result{References: references.versions(), Secrets: references.secretValues()}
	secrets := sync.OnceValue(func() *redact.Set { return redact.Of(result.Secrets...) })
	for _, it := range items {
		it.finish(&result, secrets)
	}
	assemble := assembler{
		cluster: c, references: references, owners: request.Ownership,
		current: request.Current, previous: request.Previous,
	}
	assemble.run(&result, releaseOf(request.Spec, phases))
	values.variables.conceal(result.Faults)
	if result.Plan != nil && len(result.Faults) == 0 {
		result.Faults = admit(ctx, sources.session.Memory(), request, result.Release)
	}
	return result
}

// Render renders files that are no bundle's, within the memory that builds share.
func (p *Pipeline) Render(ctx context.Context, in render.Input) (*render.Output, error) {
	session := p.Fetcher.Session()
	defer session.Close()
	in.Quota = render.NewQuota(session.Memory())
	return p.Renderer.Render(ctx, in)
}

// admit makes room for a release beside the one that is to stay for a rollback.
func admit(ctx context.Context, account *memory.Account, request Request, built *release.Release) []*fault.Fault {
	size := max(release.MemoryOf(request.Current, built), release.MemoryOf(request.Previous, built))
	if err := account.Admit(ctx, request.Bundle, size); err != nil {
		return []*fault.Fault{fault.From(err)}
	}
	return nil
}
