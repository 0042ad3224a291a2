package gitops

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/cli/helmimport"
	"github.com/platformbundle/operator/internal/cli/offline"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

// setValues gives a unit its inline values, and warns of those that look secret.
func (u *unit) setValues(values manifest.Fields) {
	if len(values) == 0 {
		return
	}
	u.Values = &runtime.RawExtension{Raw: encode(values)}
	if paths := helmimport.Suspects(withoutPlaceholders(values)); len(paths) > 0 {
		u.owner.note("these values look secret, and whoever can read the bundle sees them: %s. "+
			"Move them to a Secret in valuesFrom", fault.Few(paths, 5, ", "))
	}
}

func withoutPlaceholders(values manifest.Fields) manifest.Fields {
	return mapTexts(values, func(text string) any {
		if strings.HasPrefix(text, "${") && strings.HasSuffix(text, "}") {
			return nil
		}
		return text
	}).(manifest.Fields)
}

// renderChart renders a unit's chart with those of its values that are at hand, and notes its objects.
func (i *importer) renderChart(u *unit) ([]manifest.Document, error) {
	artifact, err := i.fetch(u.Source)
	if err != nil {
		return nil, err
	}
	values, err := render.MergeValues(i.valuesFiles(u))
	if err != nil {
		return nil, err
	}
	cluster, _ := offline.New(offline.Options{}) // The zero value is valid.
	objects, err := i.render(render.Input{
		Files: artifact.Files, Values: values,
		Release:      render.Release{Name: u.GetReleaseName(), Namespace: u.GetNamespace(), Revision: 1},
		Capabilities: render.Capabilities{KubeVersion: cluster.Version(), APIVersions: cluster.APIVersions()},
	})
	for _, document := range objects {
		u.hold(document.Fields)
	}
	return objects, err
}

func (i *importer) valuesFiles(u *unit) (files []render.ValuesFile) {
	for _, ref := range u.ValuesFrom {
		id := valuesID(ref)
		data, found := i.data(id)[ref.GetKey()]
		if !found || isEncrypted(i.catalog.find(id)) {
			continue
		}
		file := render.ValuesFile{
			Name: id.String(), Data: data, Secret: id.Is(manifest.Secret), TargetPath: ref.TargetPath,
		}
		if merged, err := render.MergeValues([]render.ValuesFile{file}); err == nil && file.Secret {
			values, _ := manifest.Parse(merged) // They were encoded a moment ago.
			i.secrets.AddRendered(slices.Collect(manifest.Texts(values))...)
		}
		files = append(files, file)
	}
	if u.Values != nil {
		files = append(files, render.ValuesFile{Name: "values", Data: u.Values.Raw, Fill: u.variables.fill})
	}
	return files
}

func valuesID(ref v1alpha1.ValuesReference) manifest.ID {
	return manifest.ID{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name}
}

// skipCRDs leaves out the CRDs of a chart's crds/.
func (u *unit) skipCRDs(objects []manifest.Document) {
	var patches []v1alpha1.Patch
	all := true
	for _, document := range objects {
		switch id := manifest.IDOf(document.Fields); {
		case document.Origin.InCRDsDir():
			patches = append(patches, deletion(targetOf(id)))
			u.defines.Delete(manifest.DefinitionOf(document.Fields).Kind)
		case id.Is(manifest.CRD):
			all = false
		}
	}
	if all && len(patches) > 0 {
		patches = []v1alpha1.Patch{deletion(v1alpha1.Target{Group: manifest.CRD.Group, Kind: manifest.CRD.Kind})}
	}
	u.Patches = append(u.Patches, patches...)
}

// chartTree returns the files in which a chart's values files are looked for.
func (i *importer) chartTree(s v1alpha1.Source) (tree, error) {
	if s.Helm == nil {
		return i.fetchTree(s)
	}
	artifact, err := i.fetch(s)
	if err != nil {
		return nil, err
	}
	return treeOf(artifact.Files), nil
}

// pin puts the version that runs in place of a range that gives another by now.
func (i *importer) pin(u *unit, running string) {
	var wanted string
	if helm := u.Source.Helm; helm != nil {
		wanted = helm.Version
	} else if oci := u.Source.OCI; oci != nil {
		wanted = oci.Semver
	}
	artifact, err := i.fetch(u.Source)
	if wanted == "" || err != nil || sameVersion(artifact.Version, running) {
		return
	}
	if source.Pinned(u.Source) {
		u.owner.note("version %s runs, so adopting it is an upgrade to %s", running, wanted)
		return
	}
	u.owner.note("version %s runs, and is written in place of %q, which now gives %s: put that back to upgrade",
		running, wanted, artifact.Version)
	if u.Source.Helm != nil {
		u.Source.Helm.Version = running
	} else {
		u.Source.OCI.Semver = running
	}
}

func sameVersion(a, b string) bool {
	a, _, _ = strings.Cut(strings.TrimPrefix(a, "v"), "+")
	b, _, _ = strings.Cut(strings.TrimPrefix(b, "v"), "+")
	return a == b
}
