package gitops

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/cli/files"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

// folder is manifests of a source, as the other tool builds them.
type folder struct {
	// model has all that the folder's units have in common. Its source has the folder's path.
	model unit
	tree  tree
	// entries are the files and kustomizations that are built.
	entries []string
	// changes are made to the folder's kustomization.
	changes manifest.Fields
	// isTool tells the kinds that belong to the other tool.
	isTool func(schema.GroupKind) bool
	// split means that some kinds of the folder go to a later unit.
	split bool
}

// parts returns the fewest paths whose components together render the entries, and nothing else.
func (f *folder) parts(at string) (paths []string) {
	inside := slices.DeleteFunc(slices.Clone(f.entries), func(entry string) bool { return !liesIn(entry, at) })
	if len(inside) == 0 || inside[0] == at {
		return inside
	}
	var rendered, children []string
	for _, name := range f.tree.below(at) {
		rest := strings.TrimPrefix(name[len(at):], "/")
		child, _, _ := strings.Cut(rest, "/")
		children = append(children, path.Join(at, child))
		if files.IsManifestName(name) && !source.IsLitter(rest) || source.HasKustomizationName(name) {
			rendered = append(rendered, name)
		}
	}
	if slices.Equal(rendered, inside) {
		return []string{at}
	}
	slices.Sort(children)
	for _, child := range slices.Compact(children) {
		paths = append(paths, f.parts(child)...)
	}
	return paths
}

// manifestUnits returns the units that hold the wanted objects. They follow the source wherever patches can make up
// for what the other tool does to it. The rest is copied into the bundle.
func (i *importer) manifestUnits(f *folder, wanted []manifest.Document) (units []*unit) {
	n, rest := f.model.owner, i.claim(f, wanted)
	var why []string
	for _, part := range f.parts(f.model.Source.Path) {
		if len(rest) == 0 {
			break
		}
		u, left, err := i.partUnit(f, part, rest)
		switch {
		case err != nil:
			why = append(why, err.Error())
		case len(left) < len(rest):
			units, rest = append(units, u), left
		}
	}
	if len(units) > 0 && units[0].Source.Path != f.model.Source.Path {
		n.note("a component cannot render all of %q and no more, so its parts have one each: "+
			"add a component for any file or folder that you add beside them", f.model.Source.Path)
	}
	if copied := i.inlineUnit(f, rest, why); copied != nil {
		units = append(units, copied)
	}
	return units
}

// claim returns the objects that no other node has had first.
func (i *importer) claim(f *folder, wanted []manifest.Document) (own []manifest.Document) {
	n := f.model.owner
	for _, document := range wanted {
		id := idIn(f.model.Namespace, document.Fields)
		if id.Is(manifest.Namespace) || id.Is(manifest.CRD) {
			id.Namespace = ""
		}
		if other := i.held[id]; other != nil && len(other.units) > 0 && !strings.Contains(id.String(), "${") {
			n.note("%s is left to %s, which has it too", manifest.IDOf(document.Fields), other.id)
			continue
		}
		i.held[id], own = n, append(own, document)
	}
	return own
}

// partUnit returns a unit for one path, and the wanted objects that are not in it.
func (i *importer) partUnit(f *folder, part string, wanted []manifest.Document) (*unit, []manifest.Document, error) {
	u := f.model
	u.Source = *f.model.Source.DeepCopy()
	u.Source.Path = part
	if part != f.model.Source.Path {
		u.Name += "-" + strings.TrimSuffix(path.Base(part), path.Ext(part))
	}
	objects, err := i.renderPart(&u)
	if err != nil {
		return nil, nil, err
	}
	p := &patching{namespace: u.GetNamespace(), objects: objects}
	i.dropHashes(p, f.changes)
	f.dropUnwanted(p, wanted)
	for _, entry := range manifest.Maps(f.changes, "patches") {
		patches, _ := plainPatches(entry)
		for _, patch := range patches {
			p.try(u.variables.patch(u.owner, patch, false))
		}
	}
	if last := manifest.Map(f.changes, everyObject); last != nil {
		p.try(u.variables.patch(u.owner, v1alpha1.Patch{Patch: yamlOf(last)}, false))
	}
	left := slices.Clone(wanted)
	for _, document := range p.objects {
		at := counterpart(document.Fields, left, f.changes)
		if at < 0 || !p.correct(document.Fields, left[at].Fields) {
			p.try(deletion(p.targetFor(document.Fields)))
			continue
		}
		u.hold(left[at].Fields)
		left = slices.Delete(left, at, at+1)
	}
	if len(p.patches) > maxPatches {
		return nil, nil, fault.Invalidf(v1alpha1.ReasonRuleInvalid, "it would take %d patches", len(p.patches))
	}
	u.Patches = p.patches
	u.Substitute = u.variables.isUsedBy(objects, u.Patches)
	return &u, left, nil
}

func (i *importer) renderPart(u *unit) ([]manifest.Document, error) {
	if u.Source.Git != nil && u.Source.Git.URL == namelessURL {
		return nil, invalidf("the checkout's URL is unknown: give it with --local URL=DIR")
	}
	artifact, err := i.fetch(u.Source)
	if err != nil {
		return nil, err
	}
	objects, err := i.render(render.Input{Files: artifact.Files, Dir: artifact.Dir})
	if err != nil {
		return nil, err
	}
	return objects, u.variables.canFill(u.owner, objects)
}

func invalidf(format string, args ...any) error {
	return fault.Invalidf(v1alpha1.ReasonSourceInvalid, format, args...)
}

// dropUnwanted leaves out whole kinds where that is what is meant, and other objects one by one.
func (f *folder) dropUnwanted(p *patching, wanted []manifest.Document) {
	kinds := sets.New[schema.GroupKind]()
	for _, document := range wanted {
		kinds.Insert(manifest.IDOf(document.Fields).GroupKind())
	}
	for _, document := range p.objects {
		kind := manifest.IDOf(document.Fields).GroupKind()
		switch {
		case counterpart(document.Fields, wanted, f.changes) >= 0:
		case isPartOfFlux(document.Fields):
			p.try(deletion(v1alpha1.Target{LabelSelector: partOfLabel + "=flux"}))
		case f.isTool(kind) || f.split && !kinds.Has(kind):
			p.try(deletion(v1alpha1.Target{Group: kind.Group, Kind: kind.Kind}))
		default:
			p.try(deletion(p.targetFor(document.Fields)))
		}
	}
}

// inlineUnit copies objects, but no Secret.
func (i *importer) inlineUnit(f *folder, objects []manifest.Document, why []string) *unit {
	u, n := f.model, f.model.owner
	var texts, names []string
	for _, document := range objects {
		id := manifest.IDOf(document.Fields)
		if id.Is(manifest.Secret) {
			n.gap("%s is left out, as its data would have to be written into the bundle: "+
				"make it part of the source as it is, or manage it by other means", id)
			continue
		}
		texts, names = append(texts, yamlOf(document.Fields)), append(names, id.String())
		u.hold(document.Fields)
	}
	if texts == nil {
		return nil
	}
	u.Source = v1alpha1.Source{Inline: strings.Join(texts, "---\n")}
	u.Substitute = u.variables.isUsedBy(objects, nil)
	n.note("the bundle has a copy of %s, which no longer follows the source: %s", fault.Few(names, 3, ", "),
		cmp.Or(fault.Few(why, 1, "; "), "the source's own kustomization does not give it"))
	return &u
}

// hold notes one of the unit's objects.
func (u *unit) hold(object manifest.Fields) {
	if u.holds == nil {
		u.holds, u.defines, u.uses = sets.New[manifest.ID](), sets.New[schema.GroupKind](), sets.New[schema.GroupKind]()
	}
	id := idIn(u.GetNamespace(), object)
	u.holds.Insert(id)
	if id.Is(manifest.CRD) {
		u.defines.Insert(manifest.DefinitionOf(object).Kind)
	} else if !manifest.BuiltIn(id.Group) {
		u.uses.Insert(id.GroupKind())
	}
}

// keepObject has an object stay when it leaves its bundle.
func keepObject(object manifest.Fields) {
	manifest.EnsureMap(object, "metadata", "annotations")[v1alpha1.KeepAnnotation] = "true"
}

// unseenUnit returns the unit of a folder that could not be fetched, as far as its node alone tells.
func (f *folder) unseenUnit(cause error, toolKinds ...v1alpha1.Target) *unit {
	u, p := f.model, &patching{}
	for _, target := range toolKinds {
		p.patches = append(p.patches, deletion(target))
	}
	unsaid := sets.KeySet(f.changes).Delete("patches", everyObject, "namespace")
	for _, entry := range manifest.Maps(f.changes, "patches") {
		patches, plain := plainPatches(entry)
		for _, patch := range patches {
			p.carry(u.owner, u.variables.patch(u.owner, patch, false), "a patch")
		}
		if !plain {
			unsaid.Insert("patches")
		}
	}
	if last := manifest.Map(f.changes, everyObject); last != nil {
		p.patches = append(p.patches, v1alpha1.Patch{Patch: yamlOf(last)})
	}
	u.Patches = p.patches
	if u.variables != nil {
		u.Substitute, u.variables.used = true, sets.KeySet(u.variables.known)
	}
	u.owner.gap("its source could not be read, so its component is a guess: "+
		"import again with --local URL=DIR (%v)", cause)
	if unsaid.Len() > 0 {
		u.owner.gap("not carried over, as that takes its source: %s", strings.Join(sets.List(unsaid), ", "))
	}
	return &u
}
