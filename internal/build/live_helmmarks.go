package build

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// helmMarks gives the answers of a lookup the label and annotations that Helm puts on a release's objects. Charts
// tell their own objects by them, and leave out any other. The live objects do not have them.
type helmMarks struct {
	owners  Ownership
	current *release.Release
	// byComponent holds the release of each component of the spec.
	byComponent map[string]string
}

func newHelmMarks(request Request) helmMarks {
	m := helmMarks{owners: request.Ownership, current: request.Current, byComponent: map[string]string{}}
	for _, phase := range request.Spec.Phases {
		for i, spec := range phase.Components {
			m.byComponent[spec.Name] = releaseName(&phase.Components[i])
		}
	}
	return m
}

// add marks objects for the chart of the release that asks, if any does.
func (m helmMarks) add(ctx context.Context, asker string, objects ...manifest.Fields) error {
	if asker == "" || m.owners.Bundle == "" {
		return nil
	}
	for _, object := range objects {
		owner, err := m.releaseOf(ctx, asker, object)
		if err != nil {
			return err
		}
		if owner == "" {
			continue
		}
		annotations := manifest.EnsureMap(object, "metadata", "annotations")
		namespace, name := release.Install{Release: owner}.HelmRelease()
		annotations["meta.helm.sh/release-namespace"], annotations["meta.helm.sh/release-name"] = namespace, name
		manifest.EnsureMap(object, "metadata", "labels")["app.kubernetes.io/managed-by"] = "Helm"
	}
	return nil
}

// releaseOf returns the release that a live object would belong to under Helm, as namespace/name, or "".
func (m helmMarks) releaseOf(ctx context.Context, asker string, object manifest.Fields) (string, error) {
	id := manifest.IDOf(object)
	entry, listed := m.owners.Inventory[id]
	if !listed && manifest.Text(object, "metadata", "labels", v1alpha1.BundleLabel) == "" {
		return "", nil
	}
	actual := live.Summarize(object)
	candidates := releases{asker: asker, byComponent: m.byComponent}
	switch {
	case listed && (entry.UID == actual.UID || actual.Ours()):
		return candidates.ofHeld(id, entry.Component, m.current.ByName()[entry.Component]), nil
	case !actual.Ours() || actual.Hook:
		return "", nil
	case actual.Bundle != m.owners.Bundle:
		record, err := m.owners.StateOf(ctx, actual.Bundle)
		if err != nil {
			return "", err
		}
		if theirs := record.Inventory[id]; theirs != nil {
			if holder := record.Current.ByName()[theirs.Component]; holder != nil {
				return marksOf(id, holder), nil
			}
		}
	}
	return candidates.ofUnheld(manifest.Text(object, "metadata", "labels", "app.kubernetes.io/instance")), nil
}

// marksOf returns the release whose marks a stored component's object has. Helm marks no file of crds/, and no
// Namespace that it only creates to install into.
func marksOf(id manifest.ID, holder *release.Component) string {
	rendered := func(o *manifest.Object) bool { return o.ID == id }
	undeclared := id.Is(manifest.Namespace) && !slices.ContainsFunc(holder.Objects, rendered)
	if holder.Version == "" || undeclared || id.Is(manifest.CRD) && holder.HasInCRDsDir(id) {
		return ""
	}
	return holder.Release
}

// releases are those of a spec's components, and that of the one whose chart asks.
type releases struct {
	byComponent map[string]string
	asker       string
}

// ofHeld returns the release of an object in the bundle's inventory. It follows the holder, which may be nil, through
// a change of its release's name or of its own.
func (r releases) ofHeld(id manifest.ID, component string, holder *release.Component) string {
	now := r.byComponent[component]
	switch {
	case holder == nil:
	case holder.Version == "" && (now == "" || now == r.asker): // A chart takes the place of manifests.
	case marksOf(id, holder) == "":
		return ""
	case now == "" && slices.Contains(slices.Collect(maps.Values(r.byComponent)), holder.Release):
		return holder.Release
	}
	return cmp.Or(now, r.asker)
}

// ofUnheld returns the release of an object that a bundle has applied and no component holds, as after a move or
// lost state. Whichever chart renders it takes it back, unless its instance label names another release of the spec.
func (r releases) ofUnheld(instance string) string {
	for _, candidate := range slices.Concat([]string{r.asker}, slices.Sorted(maps.Values(r.byComponent))) {
		if _, name := (release.Install{Release: candidate}).HelmRelease(); name == instance {
			return candidate
		}
	}
	return r.asker
}
