package helmimport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/helmrelease"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// release is a Helm release, and what has been worked out about it.
type release struct {
	*helmrelease.Release
	namespace, name string
	traits          helmrelease.ChartTraits
	objects         []*manifest.Object
	byFlux          bool

	repo, component string
	// entry is Helm's for repo, or empty.
	entry repository
	// because completes a sentence about its phase.
	because string
}

func (r *release) String() string { return r.namespace + "/" + r.name }

func (r *release) hasValues() bool { return string(r.Values) != "{}" }

// readReleases returns the chosen releases, by namespace and name, each at the revision that adoption will take.
func readReleases(ctx context.Context, c *kube.Cluster, options Options, result *Result) ([]*release, error) {
	sightings, err := helmrelease.ListRevisions(ctx, c, options.Namespace)
	if err != nil {
		return nil, err
	}
	if sightings, err = choose(sightings, options.Releases); err != nil {
		return nil, err
	}
	slices.SortFunc(sightings, func(a, b helmrelease.Sighting) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name),
			cmp.Compare(b.Revision, a.Revision))
	})
	same := func(a, b helmrelease.Sighting) bool { return a.Namespace == b.Namespace && a.Name == b.Name }
	var releases []*release
	for _, newest := range slices.CompactFunc(slices.Clone(sightings), same) {
		r := &release{namespace: newest.Namespace, name: newest.Name}
		r.Release, err = helmrelease.FindRelease(ctx, c, r.namespace, r.name)
		if f, unusable := errors.AsType[*fault.Fault](err); unusable {
			result.Gaps = append(result.Gaps, fmt.Sprintf("%s is left out: %s", r, f.Message))
			continue
		} else if err != nil {
			return nil, err
		} else if r.Release == nil || r.Retired {
			continue
		}
		if newest.Revision > r.Revision {
			result.warn("the last upgrade of %s failed. Revision %d is imported, "+
				"and adopting it undoes what revision %d changed", r, r.Revision, newest.Revision)
		}
		for _, s := range sightings {
			if same(s, newest) && s.Revision == r.Revision {
				r.traits = s.Chart()
			}
		}
		r.readObjects(result)
		releases = append(releases, r)
	}
	if len(releases) == 0 {
		where := "the cluster"
		if options.Namespace != "" {
			where = "namespace " + options.Namespace
		}
		problems := append([]string{where + " has no Helm release to import"}, result.Gaps...)
		return nil, errors.New(strings.Join(problems, "; "))
	}
	return releases, nil
}

func choose(sightings []helmrelease.Sighting, wanted []string) ([]helmrelease.Sighting, error) {
	matches := func(s helmrelease.Sighting, name string) bool {
		return name == s.Name || name == s.Namespace+"/"+s.Name
	}
	for _, name := range wanted {
		if !slices.ContainsFunc(sightings, func(s helmrelease.Sighting) bool { return matches(s, name) }) {
			return nil, fmt.Errorf("there is no Helm release %s; "+
				"`helm list --all-namespaces` names those that there are", name)
		}
	}
	return slices.DeleteFunc(sightings, func(s helmrelease.Sighting) bool {
		return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(name string) bool { return matches(s, name) })
	}), nil
}

// readObjects reads the manifest and the chart's CRDs. Every object gets a namespace, since scopes are not known.
func (r *release) readObjects(result *Result) {
	documents, err := manifest.Decode("its manifest", r.Manifest)
	if err != nil {
		result.warn("the phase of %s is a guess: %v", r, err)
	}
	for _, file := range r.traits.CRDs {
		definitions, _ := manifest.Decode("", file) // The folder may also hold a README.
		documents = append(documents, definitions...)
	}
	for _, document := range documents {
		for _, field := range manifest.FieldsAt(document.Fields, manifest.UnknownFields(document.Fields)) {
			result.warn("%s: %s has the unknown field %s. If the API server has dropped it, so will the bundle",
				r, manifest.IDOf(document.Fields), field.Path)
		}
		metadata := manifest.Map(document.Fields, "metadata")
		metadata["namespace"] = cmp.Or(manifest.Text(metadata, "namespace"), r.namespace)
		if object, err := manifest.NewObject(document.Origin, document.Fields); err == nil {
			r.objects = append(r.objects, object)
			r.byFlux = r.byFlux || object.Labels["helm.toolkit.fluxcd.io/name"] != ""
		}
	}
	if r.byFlux {
		result.warn("Flux manages %s. Suspend its HelmRelease before you apply the bundle, "+
			"and delete it only while it is suspended. Or use --from flux, which reads its sources too", r)
	}
}

// readNamespaceLabels returns what the user may read. The labels only refine the order.
func readNamespaceLabels(ctx context.Context, c *kube.Cluster) map[string]map[string]string {
	namespaces, _ := c.List(ctx, kube.Ref{Resource: corev1.SchemeGroupVersion.WithResource("namespaces")})
	labels := map[string]map[string]string{}
	for _, namespace := range namespaces {
		labels[manifest.IDOf(namespace).Name] = manifest.TextMap(namespace, "metadata", "labels")
	}
	return labels
}
