package gitops

import (
	"bytes"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/customize"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// lastingName returns the name under which a bundle finds a ConfigMap or Secret of valuesFrom. kustomize gives one that
// it generates a new name at each change, so the folder's component takes the hash off.
func (f *flux) lastingName(n *node, id manifest.ID) string {
	name, _ := customize.GeneratedName(id)
	built, lasting := f.catalog.built[id], id
	lasting.Name = name
	switch {
	case name == "" || built.by == nil: // No component will rename it.
		return id.Name
	case f.unhashed[id]:
	case f.isFree(lasting) && f.renameInFolder(id, name):
		built.fields = renamed(built.fields, name)
		f.catalog.built[lasting], f.unhashed[id] = built, true
	default:
		listHashedName(n, id, "valuesFrom")
		return id.Name
	}
	n.note("%s is named %s in the bundle, whatever it holds, and plan cannot show the chart until that exists: "+
		"delete the old one once Flux has released it", id, name)
	return name
}

// checkGeneratedVariables finds the objects of substituteFrom that will have another name after their next change.
func (f *flux) checkGeneratedVariables(n *node, v *variables) {
	if v == nil {
		return
	}
	for _, ref := range v.from {
		id := varsID(ref)
		if name, _ := customize.GeneratedName(id); name != "" && f.catalog.built[id].by != nil {
			listHashedName(n, id, "varsFrom")
		}
	}
}

func listHashedName(n *node, id manifest.ID, field string) {
	n.gap("%s gets a new name from kustomize whenever it changes, and %s will not follow: "+
		"set disableNameSuffixHash in its generator, and import again", id, field)
}

// isFree reports whether no object has an ID, but for one that an earlier import's bundle has made.
func (f *flux) isFree(id manifest.ID) bool {
	live := f.catalog.liveObject(id)
	return f.catalog.built[id].by == nil && (live == nil || label(live, v1alpha1.BundleLabel) != "")
}

// renameInFolder fails for an object that is left out, or that another manifest names.
func (f *flux) renameInFolder(id manifest.ID, name string) bool {
	for _, built := range f.folders {
		var holders []int
		for j, document := range built.wanted {
			if bytes.Contains(encode(document.Fields), []byte(id.Name)) {
				holders = append(holders, j)
			}
		}
		isOwn := func(j int) bool { return idIn("default", built.wanted[j].Fields) == id }
		isOther := func(j int) bool { return manifest.IDOf(built.wanted[j].Fields).Name != id.Name }
		if at := slices.IndexFunc(holders, isOwn); at >= 0 && !slices.ContainsFunc(holders, isOther) {
			built.wanted[holders[at]].Fields = renamed(built.wanted[holders[at]].Fields, name)
			return true
		}
	}
	return false
}

func renamed(object manifest.Fields, name string) manifest.Fields {
	object = runtime.DeepCopyJSON(object)
	manifest.Map(object, "metadata")["name"] = name
	return object
}

// dropHashes adds the patches that give a folder's generated objects their lasting names.
func (i *importer) dropHashes(p *patching, changes manifest.Fields) {
	for _, document := range p.objects {
		id := manifest.IDOf(document.Fields)
		built := idIn("default", document.Fields)
		if namespace := manifest.Text(changes, "namespace"); namespace != "" {
			built.Namespace = namespace
		}
		if name, pattern := customize.GeneratedName(id); i.unhashed[built] {
			id.Name = pattern
			rename := []manifest.Fields{{"op": "replace", "path": "/metadata/name", "value": name}}
			p.try(v1alpha1.Patch{Target: targetOf(id), Patch: yamlOf(rename)})
		}
	}
}
