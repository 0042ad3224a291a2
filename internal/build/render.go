package build

import (
	"context"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/certs/certmanager"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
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

// renderPhases renders phase by phase, since a chart sees the CRDs of the phases before its own.
func (r *run) renderPhases(ctx context.Context) {
	before := earlier{declared: map[manifest.ID]bool{}}
	for i, items := range r.phases {
		r.rehearse(ctx, i, &before)
		each(items, func(it *item) { r.render(ctx, it, &before) })
		for _, it := range items {
			before.add(it, r.Settled[it.spec.Name])
		}
	}
}

func (e *earlier) add(it *item, settled bool) {
	unchanged := it.reused && it.current != nil && it.current.Input == it.component.Input
	e.pending = e.pending || !unchanged || !settled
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

func (r *run) render(ctx context.Context, it *item, before *earlier) {
	declared := func(id manifest.ID) bool { return before.declared[id] }
	readsEarlier := before.pending && slices.ContainsFunc(it.references(), declared)
	switch {
	case len(it.faults) > 0:
		return
	case it.missing != nil && (readsEarlier || before.pending && before.active):
		it.postpone()
		return
	case it.missing != nil:
		it.fail(it.missing)
		return
	case it.reused && it.unfilled() == nil:
		it.component.Provisional = readsEarlier
		return
	}
	if it.unfilled() == nil && r.keepPreview(ctx, it, before) {
		it.markProvisional(before, before.previews(len(it.seen.lookups) > 0, true), readsEarlier)
		return
	}
	output, err := r.renderFilled(ctx, it, before)
	preview := output != nil && before.previews(output.UsedLookup, output.IsChart)
	switch {
	case err != nil && (preview || readsEarlier || before.pending && before.active && it.awaitsVariables()):
		it.postpone()
	case err != nil:
		f := fault.From(err)
		if f.Reason != v1alpha1.ReasonSubstitutionFailed { // That quotes no value.
			f.Message = r.redact(f.Message)
		}
		it.fail(f)
	default:
		r.accept(it, output)
		it.documents = r.convert(it, it.documents)
		it.markProvisional(before, preview, readsEarlier)
	}
}

// previews reports whether a render is only a preview. That shows faults early, and is looked at again when its phase
// starts.
func (e *earlier) previews(usedLookup, chart bool) bool {
	return e.pending && (usedLookup || e.partial && chart)
}

func (it *item) markProvisional(before *earlier, preview, readsEarlier bool) {
	c := it.component
	c.Provisional = preview || readsEarlier
	if preview {
		c.Sight = it.seen.sight(c, before)
		c.Input = ""
	}
}

func (r *run) renderOrAdopt(ctx context.Context, it *item, before *earlier) (*render.Output, error) {
	if err := r.discover(); err != nil {
		return nil, err
	}
	old, err := r.helmRelease(ctx, it)
	if err != nil {
		return nil, err
	} else if old != nil {
		return r.takeOver(ctx, it, old, func() (*render.Output, error) { return r.renderFiles(ctx, it, before) })
	}
	it.component.Revision = r.revisionOf(it)
	return r.renderFiles(ctx, it, before)
}

func (r *run) revisionOf(it *item) int32 {
	c := it.component
	switch installed := r.Installed[c.Name]; {
	case installed.Release != c.Release && installed.Release != "":
		return 1 // Another name or namespace is another Helm release.
	case installed.Input == c.Input && !it.outdated && len(r.regenerationsOf(it.current)) == 0:
		return installed.Revision // The stored render was lost.
	default:
		return installed.Revision + 1
	}
}

func (r *run) renderFiles(ctx context.Context, it *item, before *earlier) (*render.Output, error) {
	input := r.renderInput(it, it.component.Revision, before.apiVersions)
	input.Quota = &r.quota
	input.Lookup = func(ctx context.Context, query render.Query) ([]byte, error) {
		return r.notedLookup(ctx, it, &it.seen, query)
	}
	return r.renderKeeping(ctx, it, input)
}

func (r *run) renderInput(it *item, revision int32, earlierAPIs []string) render.Input {
	return render.Input{
		Files: it.artifact.Files, Dir: it.artifact.Dir, Values: it.values,
		Capabilities: r.capabilities(it, earlierAPIs),
		Release: render.Release{
			Name: it.spec.GetReleaseName(), Namespace: it.spec.GetNamespace(),
			Revision: int(revision), IsUpgrade: revision > 1,
		},
	}
}

func (r *run) accept(it *item, output *render.Output) {
	c := it.component
	it.documents, c.Version, c.Warnings = output.Documents, output.ChartVersion, output.Warnings
	c.SkippedHooks = formerObjects(output.SkippedHooks, it.spec.GetNamespace(), it.current, it.succeeded)
	c.APIs, c.Unchecked = output.APIs, output.Unchecked
	r.patch(it)
	if it.spec.IssueCertificates {
		it.takeCertificates()
	}
	if len(output.Documents) > 0 {
		return
	}
	if it.current != nil && len(it.current.Objects) > 0 && it.current.Spec == c.Spec {
		it.fail(fault.Invalidf(v1alpha1.ReasonSourceEmpty,
			"the source has turned empty, which would delete all of its %d objects: "+
				"restore it or, if that is meant, remove the component", len(it.current.Objects)))
	}
	it.warn("it has no objects")
}

func (it *item) takeCertificates() {
	extracted := certmanager.Extract(it.spec.Name, it.spec.GetNamespace(), it.documents)
	it.documents, it.component.Certificates = extracted.Documents, extracted.Certificates
	for _, f := range extracted.Faults {
		it.fail(f)
	}
	if len(extracted.Certificates) == 0 {
		it.warn("issueCertificates is set, but it has no cert-manager Certificate")
	}
}

// postpone leaves a component to be rendered when its phase starts. Until then it keeps the objects that it has, so
// that they are still repaired.
func (it *item) postpone() {
	if it.current != nil {
		it.take(it.current)
	}
	it.component.Input, it.component.Provisional = "", true
}
