package gitops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	fluxKustomize = "kustomize.toolkit.fluxcd.io"
	fluxSources   = "source.toolkit.fluxcd.io"
	fluxNamespace = "flux-system"
	partOfLabel   = "app.kubernetes.io/part-of"
)

var (
	helmReleaseKind   = schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	kustomizationKind = schema.GroupKind{Group: fluxKustomize, Kind: "Kustomization"}
	generatorKind     = schema.GroupKind{Group: "source.extensions.fluxcd.io", Kind: "ArtifactGenerator"}
)

func isFluxKind(kind schema.GroupKind) bool { return strings.HasSuffix(kind.Group, ".fluxcd.io") }

// isPartOfFlux tells the objects of Flux's own install.
func isPartOfFlux(object manifest.Fields) bool { return label(object, partOfLabel) == "flux" }

// flux is an import from Flux.
type flux struct {
	*importer
	// queue holds the Kustomizations that are yet to be built, and releases all HelmReleases that have turned up.
	queue, releases []manifest.ID
	// folders are turned into units once their charts are known.
	folders []builtFolder
	// reached holds the kinds and names of all that has been built.
	reached map[manifest.ID]bool
	// failure ends the import.
	failure error
}

// FromFlux imports HelmReleases and Kustomizations.
func FromFlux(ctx context.Context, options Options) (*Result, error) {
	i, err := newImporter(ctx, options)
	if err != nil {
		return nil, err
	}
	f := &flux{importer: i, reached: map[manifest.ID]bool{}}
	if options.Cluster != nil {
		err = f.startInCluster()
	} else {
		err = f.startInCheckout()
	}
	for err == nil && len(f.queue) > 0 {
		at := max(slices.IndexFunc(f.queue, f.canBuild), 0)
		id := f.queue[at]
		f.queue = slices.Delete(f.queue, at, at+1)
		f.kustomization(id)
		err = cmp.Or(f.failure, ctx.Err())
	}
	if err != nil {
		return nil, err
	}
	f.takeUnreached()
	for _, id := range f.releases {
		f.helmRelease(id)
	}
	for _, built := range f.folders {
		f.addManifests(built)
	}
	if len(f.nodes) == 0 {
		return nil, errors.New("there is no HelmRelease or Kustomization of Flux to import")
	}
	return f.finish(f.steps())
}

func (f *flux) startInCluster() (err error) {
	if f.queue, err = f.catalog.list(kustomizationKind, f.Namespace); err != nil {
		return err
	}
	f.releases, err = f.catalog.list(helmReleaseKind, f.Namespace)
	return err
}

// enqueue notes a Kustomization or a HelmRelease once.
func (f *flux) enqueue(id manifest.ID) {
	switch {
	case id.Is(kustomizationKind) && f.node(id) == nil && !slices.Contains(f.queue, id):
		f.queue = append(f.queue, id)
	case id.Is(helmReleaseKind) && !slices.Contains(f.releases, id):
		f.releases = append(f.releases, id)
	}
}

// canBuild reports whether no other Kustomization has to come first, to give this one, its source or its variables.
func (f *flux) canBuild(id manifest.ID) bool {
	object := f.catalog.find(id)
	if parent := ownerOf(object); parent != id && slices.Contains(f.queue, parent) {
		return false
	}
	spec := specOf(object)
	needed := []manifest.ID{referenceID(fluxSources, spec.at("sourceRef"), id.Namespace)}
	for _, item := range spec.at("postBuild", "substituteFrom").items() {
		needed = append(needed, referenceID("", item, id.Namespace))
	}
	return !slices.ContainsFunc(needed, func(id manifest.ID) bool { return f.catalog.find(id) == nil })
}

// ownerOf returns the Kustomization that has applied a live object. Its name is empty if there is none.
func ownerOf(object manifest.Fields) manifest.ID {
	return manifest.NewID(kustomizationKind,
		label(object, fluxKustomize+"/namespace"), label(object, fluxKustomize+"/name"))
}

func referenceID(group string, ref field, namespace string) manifest.ID {
	ref.at("apiVersion").skip()
	return manifest.ID{
		Group: group, Kind: ref.at("kind").text(),
		Namespace: cmp.Or(ref.at("namespace").text(), namespace), Name: ref.at("name").text(),
	}
}

// opened is one of Flux's objects, with no Secret value in it.
type opened struct {
	spec field
	// variables are those of the Kustomization that applies it. Only values and postRenderers still have them.
	variables *variables
	parent    *node
}

// open prefers the cluster's copy of an object, unless the source's still has the placeholders that Flux has filled.
// Problems are reported on n. ok is false if there is no object, or none that is safe to copy.
func (f *flux) open(n *node, id manifest.ID) (o opened, ok bool) {
	live, built := f.catalog.liveObject(id), f.catalog.built[id]
	object := runtime.DeepCopyJSON(f.catalog.find(id))
	o.parent, o.variables = built.by, built.variables
	switch {
	case object == nil:
		return o, false
	case built.fields != nil && (live == nil || built.variables != nil && hasSyntax(string(encode(built.fields)))):
		object = runtime.DeepCopyJSON(built.fields)
		if manifest.Get[bool](live, "spec", "suspend") {
			manifest.EnsureMap(object, "spec")["suspend"] = true
		}
	case built.fields != nil:
		o.variables = nil
	case live != nil:
		if o.parent, o.variables, ok = f.concealVariables(n, id, object); !ok {
			return o, false
		}
	}
	spec := manifest.Map(object, "spec")
	for key, value := range spec {
		if key != "values" && key != "postRenderers" {
			spec[key] = o.variables.resolve(n, value)
		}
	}
	o.spec = specOf(object)
	return o, true
}

// concealVariables takes out of a live object the Secret values that a Kustomization which was not built has put there.
func (f *flux) concealVariables(n *node, id manifest.ID, object manifest.Fields) (*node, *variables, bool) {
	owner := ownerOf(object)
	parent := f.bystander(owner)
	if owner.Name == "" || owner == id {
		return nil, nil, true
	}
	v := f.readVariables(&node{id: owner}, specOf(f.catalog.find(owner)).at("postBuild"))
	spec := manifest.Map(object, "spec")
	for _, key := range []string{"values", "postRenderers", "postBuild", "patches", "url"} {
		if spec[key] == nil {
			continue
		}
		if key != "url" && (f.catalog.hidden[owner] || v != nil && v.lacksSecret) {
			n.gap("%s may hold values of a Secret that %s substitutes, and that Secret could not be read", id, owner)
			return parent, nil, false
		}
		spec[key] = v.conceal(spec[key])
	}
	return parent, v, true
}

// bystander returns the node of a Kustomization. One that is not imported gets a node too, as it has to be suspended.
func (f *flux) bystander(id manifest.ID) *node {
	if n := f.node(id); n != nil || slices.Contains(f.queue, id) || f.catalog.liveObject(id) == nil {
		return n
	}
	n := &node{id: id, staying: true}
	f.nodes = append(f.nodes, n)
	if owner := ownerOf(f.catalog.liveObject(id)); owner != id {
		n.parent = f.bystander(owner)
	}
	return n
}

// begin opens a HelmRelease or a Kustomization, and reads what the two have in common.
func (f *flux) begin(id manifest.ID) (u unit, o opened, ok bool) {
	n := f.node(id)
	if n == nil {
		n = &node{id: id}
		f.nodes = append(f.nodes, n)
	}
	u.owner, n.staying = n, false
	o, ok = f.open(n, id)
	if o.parent != n {
		n.parent = o.parent
	}
	switch {
	case !ok:
		n.leaveOut("it cannot be copied safely")
	case isEncrypted(f.catalog.built[id].fields), isEncrypted(f.catalog.find(id)):
		n.leaveOut("it is encrypted with SOPS: move what is secret to a Secret, and import again")
	case o.spec.at("kubeConfig").isSet():
		n.leaveOut("spec.kubeConfig sends it to another cluster")
	}
	if n.staying {
		return u, o, false
	}
	for _, item := range o.spec.at("dependsOn").items() {
		n.after = append(n.after, manifest.NewID(id.GroupKind(),
			cmp.Or(item.at("namespace").text(), id.Namespace), item.at("name").text()))
	}
	if name := o.spec.at("serviceAccountName").text(); name != "" {
		u.account = &v1alpha1.ObjectReference{Namespace: id.Namespace, Name: name}
	}
	o.spec.at("interval").skip() // A bundle repairs drift at once, and polls as often as the source did.
	u.Name, u.Adopt = id.Name, true
	u.suspended, u.timeout = o.spec.at("suspend").flag(), o.spec.at("timeout").duration()
	return u, o, true
}

// steps rest on this: Flux uninstalls and prunes nothing for an object that is deleted while it is suspended.
func (f *flux) steps() []string {
	const suspend = ` --type merge --field-manager flux-client-side-apply -p '{"spec":{"suspend":true}}'`
	moving, concerned := f.concerned()
	steps := []string{"1. Suspend these, as flux suspend would, so that Flux neither undoes the move nor uninstalls:"}
	for _, n := range concerned {
		steps = append(steps, "   kubectl patch "+n.argument()+suspend)
	}
	steps = append(steps, applyStep, "3. Once the bundles are Ready, delete these WHILE THEY ARE SUSPENDED:")
	for _, n := range slices.Backward(moving) {
		steps = append(steps, "   kubectl delete "+n.argument())
	}
	return append(steps, fmt.Sprintf("4. Remove them from git, and keep the manifests that the bundles name. "+
		"Resume a %s that stays only after that, or it makes them again.", kustomizationKind.Kind))
}
