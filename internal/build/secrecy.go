package build

import (
	"context"
	"errors"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// Secrecy is what it takes to keep the Secrets that a spec reads out of a comparison with stored renders.
type Secrecy struct {
	// Values is what those Secrets hold now.
	Values []string
	// Readers holds the components whose values or variables come from a Secret, or did in Request.Current.
	Readers map[string]bool
	// Accounted holds the components whose render in Request.Current was made from the Secrets as they are now. Any
	// other reader's may hold a value that is known no more.
	Accounted map[string]bool
}

// Secrecy reads no source. Its error means that Values is not whole.
func (p *Pipeline) Secrecy(ctx context.Context, c Cluster, request Request) (Secrecy, error) {
	references := newReferences(c, p.Reserved)
	values := &valuesReader{spec: request.Spec, references: references}
	live := &liveReader{cluster: c, references: references}
	found := Secrecy{Readers: map[string]bool{}, Accounted: map[string]bool{}}
	var errs []error
	for _, it := range slices.Concat(newItems(request)...) {
		in, err := values.read(ctx, it.spec, &it.past)
		reads := it.component.ReadsSecrets
		if err != nil && reads {
			errs = append(errs, fault.From(err).At(it.place))
		}
		found.Readers[it.spec.Name] = reads
		found.Accounted[it.spec.Name] = err == nil && in.gave(it.past.current)
	}
	for _, component := range request.Current.Components() {
		found.Readers[component.Name] = found.Readers[component.Name] || component.ReadsSecrets
	}
	for _, stored := range []*release.Release{request.Current, request.Pending} {
		for _, component := range stored.Components() {
			errs = append(errs, live.concealLookedUp(ctx, component)...)
		}
	}
	found.Values = references.secretValues()
	return found, errors.Join(errs...)
}

func readsSecrets(spec *v1alpha1.PlatformBundleSpec, c *v1alpha1.Component) bool {
	values := func(ref v1alpha1.ValuesReference) bool { return ref.Kind == manifest.Secret.Kind }
	variables := func(ref v1alpha1.VarsReference) bool { return ref.Kind == manifest.Secret.Kind }
	return slices.ContainsFunc(c.ValuesFrom, values) || c.Substitute && slices.ContainsFunc(spec.VarsFrom, variables)
}
