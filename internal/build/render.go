package build

import (
	"context"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/certs/certmanager"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/customize"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

// earlier is what a phase's components may count on from the phases before it.
type earlier struct {
	// pending means that they are not all rolled out in the form that they now have.
	pending bool
	// partial means that one of their components has no render yet.
	partial bool
	// active means that they have workloads or custom resources, which may make any object.
	active      bool
	declared    map[manifest.ID]bool
	apiVersions []string
}

func (e *earlier) add(phase []*item) {
	for _, it := range phase {
		unchanged := it.reused && it.past.current != nil && it.past.current.Input == it.component.Input
		e.pending = e.pending || !unchanged || !it.past.settled
		e.partial = e.partial || it.component.Input == ""
		ids, definitions := it.outline()
		for _, id := range ids {
			e.active = e.active || manifest.IsWorkload(id) || !manifest.BuiltIn(id.Group)
			e.declared[id] = true
		}
		for _, definition := range definitions {
			e.apiVersions = append(e.apiVersions, definition.APIs()...)
		}
	}
}

// previews reports whether a render is only a preview. That shows faults early, and is looked at again when its phase
// starts.
func (e *earlier) previews(usedLookup, chart bool) bool {
	return e.pending && (usedLookup || e.partial && chart)
}

// renderer gives a component that has no stored render its documents, or leaves it for when its phase starts.
type renderer struct {
	cluster    Cluster
	references *references
	apis       *apis
	live       *liveReader
	history    secretHistory
	owners     Ownership
	pool       *render.Renderer
	quota      *render.Quota
}

func (r *renderer) run(ctx context.Context, it *item, before *earlier) {
	in, c := &it.inputs, it.component
	readsEarlier := before.pending && in.readAny(before.declared)
	switch {
	case len(it.faults) > 0:
		return
	case in.missing != nil && (readsEarlier || before.pending && before.active):
		it.postpone()
		return
	case in.missing != nil:
		it.fail(in.missing)
		return
	case it.reused && in.unfilled() == nil:
		c.Provisional = readsEarlier
		return
	}
	if seen, kept := r.keepPreview(ctx, it, before); kept {
		c.Provisional = readsEarlier
		if before.previews(len(seen.lookups) > 0, true) {
			seen.markPreview(before)
		}
		return
	}
	seen := &sighting{live: r.live, asker: c}
	output, err := r.renderFilled(ctx, it, before, seen)
	preview := output != nil && before.previews(output.UsedLookup, output.IsChart)
	switch {
	case err != nil && (preview || readsEarlier || before.pending && before.active && in.awaitVariables()):
		it.postpone()
	case err != nil:
		f := fault.From(err)
		if f.Reason != v1alpha1.ReasonSubstitutionFailed { // That quotes no value.
			f.Message = r.references.redact(f.Message)
		}
		it.fail(f)
	default:
		it.accept(output)
		it.documents = it.convert(it.documents, r.cluster, r.references.redact)
		c.Provisional = readsEarlier
		if preview {
			seen.markPreview(before)
		}
	}
}

// renderFilled renders a component, and fills its manifests. It reports their problems with those of its values and
// patches. A chart's output is never filled: it is where shell scripts live.
func (r *renderer) renderFilled(
	ctx context.Context, it *item, before *earlier, seen *sighting,
) (*render.Output, error) {
	in, c := &it.inputs, it.component
	if err := in.unfilled(); err != nil && (it.reused || source.IsChart(in.artifact.Files)) {
		return nil, err
	}
	renderAs := func(revision int32, known render.KnownCRDs) (*render.Output, error) {
		c.Revision = revision
		input := in.forRender(revision, r.apis.capabilities(it, before.apiVersions))
		input.Quota, input.Lookup, input.Known = r.quota, seen.lookup, known
		return r.renderKeeping(ctx, it, input)
	}
	output, err := r.renderOrAdopt(ctx, it, renderAs)
	if err != nil || in.substitution == nil || output.IsChart {
		return output, err
	}
	var names []string
	output.Documents, names = in.substitution.filler.Documents(output.Documents)
	c.Input = in.substitution.inputUsing(in.plainDigest(c.Content), names)
	c.Given = c.Input
	return output, in.unfilled()
}

// renderFunc renders a component as a revision of its release.
type renderFunc func(revision int32, known render.KnownCRDs) (*render.Output, error)

func (r *renderer) renderOrAdopt(ctx context.Context, it *item, renderAs renderFunc) (*render.Output, error) {
	if err := r.apis.discover(); err != nil {
		return nil, err
	}
	old, err := r.helmRelease(ctx, it)
	if err != nil {
		return nil, err
	} else if old != nil {
		return r.takeOver(ctx, it, old, renderAs)
	}
	known := it.knownCRDs()
	output, err := renderAs(it.past.revisionOf(it.component, it.inputs.outdated), known)
	if err != nil {
		return output, err
	}
	if output.IsChart {
		if it.component.HandedOver, err = r.handedOver(ctx, it, output.Documents); err != nil {
			return nil, err
		}
	}
	if it.component.HandedOver.Inherited {
		it.past.install = it.component.HandedOver
	}
	// Only its objects show whose successor a chart is, so it may take a second render to continue that release.
	if revision := it.past.revisionOf(it.component, it.inputs.outdated); revision != it.component.Revision {
		if output, err = renderAs(revision, known); err != nil {
			return output, err
		}
	}
	it.takeCRDs(known, output)
	return output, nil
}

func (it *item) accept(output *render.Output) {
	c := it.component
	c.Version, c.Warnings = output.ChartVersion, output.Warnings
	c.SkippedHooks = formerObjects(output.SkippedHooks, it.namespace, it.past.current, it.past.succeeded)
	c.APIs, c.Unchecked = output.APIs, output.Unchecked
	documents, warnings, faults := customize.Patch(output.Documents, it.inputs.patches, it.namespace)
	it.documents = documents
	it.warn(warnings...)
	for _, f := range faults {
		it.fail(f)
	}
	if it.spec.IssueCertificates {
		it.takeCertificates()
	}
	if len(output.Documents)+len(c.Objects) > 0 {
		return
	}
	if it.past.current != nil && len(it.past.current.Objects) > 0 && it.past.current.Spec == c.Spec {
		it.fail(fault.Invalidf(v1alpha1.ReasonSourceEmpty,
			"the source has turned empty, which would delete all of its %d objects: "+
				"restore it or, if that is meant, remove the component", len(it.past.current.Objects)))
	}
	it.warn("it has no objects")
}

func (d *draft) takeCertificates() {
	extracted := certmanager.Extract(d.component.Name, d.namespace, d.documents)
	d.documents, d.component.Certificates = extracted.Documents, extracted.Certificates
	for _, f := range extracted.Faults {
		d.fail(f)
	}
	if len(extracted.Certificates) == 0 {
		d.warn("issueCertificates is set, but it has no cert-manager Certificate")
	}
}

// postpone leaves a component to be rendered when its phase starts. Until then it keeps the objects that it has, so
// that they are still repaired.
func (it *item) postpone() {
	if it.past.current != nil {
		it.take(it.past.current)
	}
	it.component.Input, it.component.Provisional = "", true
}
