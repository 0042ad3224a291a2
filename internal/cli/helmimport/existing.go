package helmimport

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/helmrelease"
)

// requestAnnotations are set on a live bundle by commands, and have no place in its file.
var requestAnnotations = []string{
	v1alpha1.ReconcileAnnotation, v1alpha1.RollbackAnnotation, v1alpha1.RotateCAAnnotation, v1alpha1.ApproveAnnotation,
	v1alpha1.RegenerateAnnotation, corev1.LastAppliedConfigAnnotation,
}

// startFrom returns the bundle that releases are added to: what existing declares, or nothing if that is nil.
func startFrom(name string, existing *v1alpha1.PlatformBundle) *v1alpha1.PlatformBundle {
	bundle := &v1alpha1.PlatformBundle{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "PlatformBundle"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
	}
	if existing != nil {
		existing = existing.DeepCopy()
		bundle.Spec, bundle.Labels, bundle.Annotations = existing.Spec, existing.Labels, existing.Annotations
		for _, key := range requestAnnotations {
			delete(bundle.Annotations, key)
		}
	}
	return bundle
}

// componentFor returns the component that has a release's namespace and name, or nil.
func componentFor(spec *v1alpha1.PlatformBundleSpec, r *release) *v1alpha1.Component {
	for _, phase := range spec.Phases {
		for i, c := range phase.Components {
			if c.GetNamespace() == r.namespace && c.GetReleaseName() == r.name {
				return &phase.Components[i]
			}
		}
	}
	return nil
}

// refresh gives the components that have yet to adopt their releases what Helm now has. It returns the releases that
// have no component, and those.
func refresh(spec *v1alpha1.PlatformBundleSpec, releases []*release, result *Result) (added, refreshed []*release) {
	for _, r := range releases {
		switch c := componentFor(spec, r); {
		case c == nil:
			added = append(added, r)
		case c.Adopt && c.Source.Helm != nil:
			fresh := r.asComponent()
			isImported := func(ref v1alpha1.ValuesReference) bool { return ref == r.valuesSecret() }
			from := append(slices.DeleteFunc(slices.Clone(c.ValuesFrom), isImported), fresh.ValuesFrom...)
			if len(from) > maxValuesFrom {
				result.Gaps = append(result.Gaps, fmt.Sprintf("component %s is left as it is: its valuesFrom has no "+
					"room for the Secret with the values of %s; merge two entries", c.Name, r))
				continue
			}
			c.Source.Helm, c.Values, c.ValuesFrom = fresh.Source.Helm, fresh.Values, from
			refreshed = append(refreshed, r)
			result.warn("component %s has yet to adopt %s. It is given that release's chart and values", c.Name, r)
		default:
			result.Gaps = append(result.Gaps, fmt.Sprintf("%s is left out: component %s has its namespace and name; "+
				"give that component adopt: true, or import under another bundle name", r, c.Name))
		}
	}
	return added, refreshed
}

// readAdopted returns the phases of the releases that a bundle has taken over, whose records are still there.
func readAdopted(ctx context.Context, c *kube.Cluster, spec *v1alpha1.PlatformBundleSpec) (map[*release]int, error) {
	phases := map[*release]int{}
	for i, phase := range spec.Phases {
		for _, component := range phase.Components {
			r := &release{namespace: component.GetNamespace(), name: component.GetReleaseName()}
			found, err := helmrelease.FindRelease(ctx, c, r.namespace, r.name)
			if err != nil && fault.From(err).Class == fault.Transient { // Any other record only refines the order.
				return nil, err
			}
			r.Release = found
			if found != nil {
				r.readObjects(&Result{})
				phases[r] = i
			}
		}
	}
	return phases, nil
}

// place returns the phase of each new release. They follow the existing phases, but for one whose CRDs or Namespace an
// adopted release needs: the operator refuses those in a later phase than their users'.
func place(levels [][]*release, existing int, adopted map[*release]int, needs []need) map[*release]int {
	phases := map[*release]int{}
	maps.Copy(phases, adopted)
	for level, members := range levels {
		for _, r := range members {
			phases[r] = min(existing+level, maxPhases-1)
		}
	}
	for moved := true; moved; {
		moved = false
		for _, n := range needs {
			if _, fixed := adopted[n.provider]; n.certain && !fixed && phases[n.provider] > phases[n.user] {
				phases[n.provider], moved = phases[n.user], true
				n.provider.because = fmt.Sprintf(", with %s, which needs its %s", n.user.name, n.what)
			}
		}
	}
	return phases
}

// addComponents puts the releases in the bundle, and says where.
func addComponents(levels [][]*release, phases map[*release]int, result *Result) {
	spec, releases := &result.Bundle.Spec, slices.Concat(levels...)
	slices.SortStableFunc(releases, func(a, b *release) int { return phases[a] - phases[b] })
	existing, last := len(spec.Phases), -1
	for _, r := range releases {
		at := phases[r]
		if at >= existing {
			if at != last {
				spec.Phases = append(spec.Phases, v1alpha1.Phase{Name: freePhaseName(spec.Phases)})
			}
			last, at = at, len(spec.Phases)-1
		}
		phase := &spec.Phases[at]
		phase.Components = append(phase.Components, r.asComponent())
		spec.ImportedReleases = append(spec.ImportedReleases, r.String())
		result.Order = append(result.Order,
			fmt.Sprintf("%s: %s (%s %s)%s", phase.Name, r, r.Chart, r.Version, r.because))
	}
	slices.Sort(spec.ImportedReleases)
	spec.ImportedReleases = slices.Compact(spec.ImportedReleases)
}

func freePhaseName(phases []v1alpha1.Phase) string {
	for n := len(phases) + 1; ; n++ {
		name := fmt.Sprintf("phase-%d", n)
		if !slices.ContainsFunc(phases, func(p v1alpha1.Phase) bool { return p.Name == name }) {
			return name
		}
	}
}

// CheckReplacement returns what the API server holds against replacing the spec live with wanted, or nil.
func CheckReplacement(live, wanted *v1alpha1.PlatformBundleSpec) error {
	lost := slices.DeleteFunc(slices.Clone(live.ImportedReleases), func(release string) bool {
		return slices.Contains(wanted.ImportedReleases, release)
	})
	if len(wanted.ImportedReleases) == 0 || len(lost) == 0 {
		return nil
	}
	return errors.New("spec.importedReleases: the file was imported without " + fault.Few(lost, 5, ", ") +
		", which applying it would uninstall: run kubectl bundle import again, which adds to the bundle, " +
		"or, if that is meant, remove this field")
}
