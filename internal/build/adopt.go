package build

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/helmrelease"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/source"
)

// helmRelease returns the Helm release that a component is about to take over, or nil.
func (r *run) helmRelease(ctx context.Context, it *item) (*helmrelease.Release, error) {
	installed := r.Installed[it.spec.Name]
	if !it.spec.Adopt || installed.Input != "" || !source.IsChart(it.artifact.Files) {
		return nil, nil
	}
	namespace, name := it.component.HelmRecords()
	found, err := helmrelease.FindRelease(ctx, r.cluster, namespace, name)
	if found == nil || found.Revision <= installed.Revision {
		return nil, err // The bundle has gone past it, and has only lost its state.
	}
	if found.Retired && !it.installed && (it.current == nil || it.current.Takeover == "") {
		return nil, nil // An earlier bundle took it over, and has been uninstalled since.
	}
	return found, nil
}

// takeOver renders a component as the continuation of a Helm release. With the same chart and values, it takes the
// release's own manifest, unless a generated value has since been changed in the cluster.
func (r *run) takeOver(
	ctx context.Context, it *item, old *helmrelease.Release, renderChart func() (*render.Output, error),
) (*render.Output, error) {
	c := it.component
	documents, err := manifest.Decode("the manifest of Helm release "+c.Release, old.Manifest)
	if err != nil {
		return nil, err
	}
	if cmp.Or(string(bytes.TrimSpace(it.values)), "{}") == string(old.Values) {
		c.Revision, c.Takeover = old.Revision, release.TakeoverAsIs
		output, err := renderChart()
		if err != nil {
			return output, err
		}
		byFlux := isByFlux(documents)
		if output.ChartName == old.Chart && sameVersion(output.ChartVersion, old.Version, byFlux) {
			outdated, err := r.outdatesManifest(ctx, it, output.Documents, documents)
			if err != nil || outdated {
				return output, err
			}
			if byFlux {
				documents = it.beforePatches(documents, output.Documents)
			}
			// Helm keeps neither crds/ nor hooks in its manifest.
			output.Documents = append(slices.DeleteFunc(output.Documents, func(d manifest.Document) bool {
				return !d.Origin.InCRDsDir() && render.HookOf(d.Fields) == nil
			}), documents...)
			return output, nil
		}
	}
	c.Revision, c.Takeover = old.Revision+1, release.TakeoverUpgrade
	output, err := renderChart()
	if err != nil {
		return output, err
	}
	dropped := r.missingFrom(it, output.Documents, documents)
	if len(dropped) > 0 {
		output.Warnings = append(output.Warnings, "only the Helm release had "+fault.Few(dropped, 5, ", ")+
			": delete them by hand if they are no longer needed")
	}
	return output, nil
}

func (r *run) missingFrom(it *item, now, before []manifest.Document) []string {
	have := map[manifest.ID]bool{}
	for _, document := range now {
		have[it.idOf(document)] = true
	}
	var missing []string
	for _, document := range before {
		if !have[it.idOf(document)] {
			missing = append(missing, r.describe(it, document))
		}
	}
	return missing
}

// describe names a document that is not normalised, with its namespace if its kind has one.
func (r *run) describe(it *item, document manifest.Document) string {
	id := it.idOf(document)
	if kind := r.cluster.Kind(id.GroupKind()); kind != nil && !kind.Namespaced {
		id.Namespace = ""
	}
	return id.String()
}
