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
func (r *renderer) helmRelease(ctx context.Context, it *item) (*helmrelease.Release, error) {
	past := &it.past
	recorded := past.install.Input != "" && past.install.Release != "" // One that is read from the status has no Release.
	if !it.spec.Adopt || recorded || !source.IsChart(it.inputs.artifact.Files) {
		return nil, nil
	}
	namespace, name := it.component.HelmRecords()
	found, err := helmrelease.FindRelease(ctx, r.cluster, namespace, name)
	reached := past.install.Revision
	if past.install.Input != "" {
		reached-- // The status names the very revision of a release that was taken as it was.
	}
	if found == nil || found.Revision <= reached {
		return nil, err // The bundle has gone past it, and has only lost its state.
	}
	if found.Retired && !past.installed && (past.current == nil || past.current.Takeover == "") {
		return nil, nil // An earlier bundle took it over, and has been uninstalled since.
	}
	return found, nil
}

// takeOver renders a component as the continuation of a Helm release. With the same chart and values, it takes the
// release's own manifest, unless a generated value has since been changed in the cluster.
func (r *renderer) takeOver(
	ctx context.Context, it *item, old *helmrelease.Release, renderAs renderFunc,
) (*render.Output, error) {
	c := it.component
	documents, err := manifest.Decode("the manifest of Helm release "+c.Release, old.Manifest)
	if err != nil {
		return nil, err
	}
	if cmp.Or(string(bytes.TrimSpace(it.inputs.values)), "{}") == string(old.Values) {
		c.Takeover = release.TakeoverAsIs
		output, err := renderAs(old.Revision, render.KnownCRDs{})
		if err != nil {
			return output, err
		}
		byFlux := isByFlux(documents)
		if output.ChartName == old.Chart && sameVersion(output.ChartVersion, old.Version, byFlux) {
			outdated, err := r.live.outdatesManifest(ctx, it.namespace, output.Documents, documents)
			if err != nil || outdated {
				return output, err
			}
			if byFlux {
				documents = it.inputs.beforePatches(documents, output.Documents)
			}
			// Helm keeps neither crds/ nor hooks in its manifest.
			output.Documents = append(slices.DeleteFunc(output.Documents, func(d manifest.Document) bool {
				return !d.Origin.InCRDsDir() && render.HookOf(d.Fields) == nil
			}), documents...)
			return output, nil
		}
	}
	c.Takeover = release.TakeoverUpgrade
	output, err := renderAs(old.Revision+1, render.KnownCRDs{})
	if err != nil {
		return output, err
	}
	dropped := r.missingFrom(it.namespace, output.Documents, documents)
	if len(dropped) > 0 {
		output.Warnings = append(output.Warnings, "only the Helm release had "+fault.Few(dropped, 5, ", ")+
			": delete them by hand if they are no longer needed")
	}
	return output, nil
}

// missingFrom names the documents that a render no longer has, each with its namespace if its kind has one.
func (r *renderer) missingFrom(namespace string, now, before []manifest.Document) (missing []string) {
	have := map[manifest.ID]bool{}
	for _, document := range now {
		have[idIn(namespace, document)] = true
	}
	for _, document := range before {
		id := idIn(namespace, document)
		if have[id] {
			continue
		}
		if kind := r.cluster.Kind(id.GroupKind()); kind != nil && !kind.Namespaced {
			id.Namespace = ""
		}
		missing = append(missing, id.String())
	}
	return missing
}
