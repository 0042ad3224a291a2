package gitops

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/files"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

var kustomizationDifferences = []difference{
	differs(`retryInterval`, "a bundle retries with a backoff"),
	differs(`healthChecks|wait`, "a phase waits for all of its objects"),
	differs(`healthCheckExprs`, "write readiness rules where a phase judges an object wrongly"),
	differs(`validation`, "a bundle is always checked"),
	differs(`decryption`, "a bundle decrypts nothing"),
}

// builtFolder is a folder, and the manifests that stay once Flux's own objects are taken out.
type builtFolder struct {
	*folder
	wanted []manifest.Document
}

func (f *flux) kustomization(id manifest.ID) {
	u, o, ok := f.begin(id)
	if !ok {
		return
	}
	n, spec := u.owner, o.spec
	u.Namespace, u.Recreate = spec.at("targetNamespace").text(), spec.at("force").flag()
	if !spec.at("prune").flag() || spec.at("deletionPolicy").is("Orphan") {
		u.DeletionPolicy = v1alpha1.DeletionPolicyOrphan
	} else {
		spec.at("deletionPolicy").is("Delete", "WaitForTermination")
	}
	spec.at("deletionPolicy").is("MirrorPrune")
	spec.at("wait").is(true)
	u.Ignore = ignoreRules(n, slices.Concat(spec.at("ignore").items(), spec.at("driftIgnoreRules").items()))
	u.variables = f.readVariables(n, spec.at("postBuild"))
	f.checkGeneratedVariables(n, u.variables)
	ignored := f.source(&u, referenceID(fluxSources, spec.at("sourceRef"), id.Namespace), spec.at("path").text())
	if n.staying {
		return
	}
	folder := &folder{model: u, changes: kustomizeChanges(spec)}
	maps.Copy(folder.changes, commonMetadata(spec.at("commonMetadata")))
	if spec.at("ignoreMissingComponents").flag() {
		folder.changes[onlyPresent] = true
	}
	switch err := f.build(folder, ignored); {
	case folder.tree == nil:
		n.units = []*unit{folder.unseenUnit(err, fluxObjects...)}
	case err != nil:
		n.leaveOut("it could not be built: %v", err)
		return
	}
	n.listUnread("", spec, kustomizationDifferences)
}

// fluxObjects select what belongs to Flux in a folder that could not be looked into.
var fluxObjects = []v1alpha1.Target{
	{Group: helmReleaseKind.Group}, {Group: fluxKustomize}, {Group: fluxSources},
	{LabelSelector: partOfLabel + "=flux"},
}

// onlyPresent is a change that build takes for itself: components that do not exist are passed over.
const onlyPresent = "ignoreMissingComponents"

// kustomizeChanges reads the fields that Flux adds to a kustomization, in a Kustomization or a post-renderer.
func kustomizeChanges(spec field) manifest.Fields {
	changes := manifest.Fields{}
	for from, to := range map[string]string{
		"targetNamespace": "namespace", "namePrefix": "namePrefix", "nameSuffix": "nameSuffix",
	} {
		if text := spec.at(from).text(); text != "" {
			changes[to] = text
		}
	}
	patches := take[[]any](spec.at("patches"))
	for _, item := range spec.at("patchesStrategicMerge").items() {
		patches = append(patches, manifest.Fields{"patch": yamlOf(item.whole())})
	}
	for _, item := range spec.at("patchesJson6902").items() {
		patches = append(patches,
			manifest.Fields{"patch": yamlOf(take[[]any](item.at("patch"))), "target": item.at("target").whole()})
	}
	for key, list := range map[string][]any{
		"patches": patches, "images": take[[]any](spec.at("images")), "components": take[[]any](spec.at("components")),
	} {
		if len(list) > 0 {
			changes[key] = list
		}
	}
	return changes
}

// commonMetadata returns the change that labels and annotates each object, and not its templates.
func commonMetadata(common field) manifest.Fields {
	metadata := manifest.Fields{}
	for _, key := range []string{"labels", "annotations"} {
		if values := common.at(key).whole(); len(values) > 0 {
			metadata[key] = values
		}
	}
	if len(metadata) == 0 {
		return nil
	}
	return manifest.Fields{everyObject: manifest.Fields{"metadata": metadata}}
}

// everyObject is a change that is no field of a kustomization: a patch for each object that comes out of it.
const everyObject = "everyObject"

func ignoreRules(n *node, items []field) (rules []v1alpha1.IgnoreRule) {
	for _, item := range items {
		target, ok := plainTarget(item.at("target").whole())
		paths := item.at("paths").texts()
		if !ok || len(paths) == 0 || slices.Contains(paths, "") {
			n.gap("%s is not carried over: an ignore rule takes exact names, and paths within an object", item.path)
			continue
		}
		rules = append(rules, v1alpha1.IgnoreRule{Target: target, Paths: paths})
	}
	return rules
}

// build does what Flux's kustomize-controller does, up to the variables.
func (f *flux) build(folder *folder, ignored string) (err error) {
	n, dir := folder.model.owner, folder.model.Source.Path
	folder.isTool = isFluxKind
	if folder.tree, err = f.fetchTree(folder.model.Source); err != nil {
		return err
	}
	t := withoutIgnored(folder.tree, ignored)
	if len(t.below(dir)) == 0 {
		return invalidf("its source has no path %q", dir)
	}
	if folder.entries, err = fluxEntries(t, dir); err != nil || len(folder.entries) == 0 {
		return err
	}
	changes := maps.Clone(folder.changes)
	if components, named := changes["components"].([]any); named && changes[onlyPresent] != nil {
		changes["components"] = slices.DeleteFunc(components, func(name any) bool {
			return len(t.below(path.Join(dir, fmt.Sprint(name)))) == 0
		})
	}
	delete(changes, onlyPresent)
	objects, err := f.buildEntries(n, t, dir, folder.entries, changes)
	if err == nil {
		f.folders = append(f.folders, builtFolder{folder, f.sort(folder, objects)})
	}
	return err
}

// fluxExclusions are the files that Flux leaves out of an artifact unless its source says otherwise.
const fluxExclusions = ".github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\n" +
	"cloudbuild.yaml\ncodeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml\n"

func withoutIgnored(all tree, ignored string) tree {
	var patterns []gitignore.Pattern
	add := func(text string, folder []string) {
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				patterns = append(patterns, gitignore.ParsePattern(line, folder))
			}
		}
	}
	if ignored == "" {
		add(fluxExclusions, nil)
	}
	for _, name := range all.below("") {
		if steps := strings.Split(name, "/"); path.Base(name) == ".sourceignore" {
			add(string(manifest.CleanText(all[name])), steps[:len(steps)-1])
		}
	}
	add(ignored, nil)
	t, matcher := maps.Clone(all), gitignore.NewMatcher(patterns)
	maps.DeleteFunc(t, func(name string, _ []byte) bool { return matcher.Match(strings.Split(name, "/"), false) })
	return t
}

// fluxEntries returns the folder itself if it has a kustomization. Otherwise Flux takes each YAML file below it, and
// each subfolder that has one as a whole.
func fluxEntries(t tree, dir string) (entries []string, err error) {
	for _, name := range t.below(dir) {
		entry := name
		for above := path.Dir(name); liesIn(cleanPath(above), dir); above = path.Dir(above) {
			if t.kustomization(cleanPath(above)) != "" {
				entry = cleanPath(above)
			}
			if above == "." {
				break
			}
		}
		if entry == name {
			if t.isInChart(name, dir) {
				continue
			}
			if extension := path.Ext(name); extension != ".yaml" && extension != ".yml" {
				continue
			}
			if objects, err := files.Objects(name, t[name], "apiVersion"); err != nil {
				return nil, err
			} else if len(objects) == 0 {
				continue
			}
		}
		entries = append(entries, entry)
	}
	return slices.Compact(entries), nil
}

// sort returns the objects that are for a bundle. Flux's own go to the queue or the catalog.
func (f *flux) sort(folder *folder, objects []manifest.Document) (wanted []manifest.Document) {
	n, v := folder.model.owner, folder.model.variables
	var own []string
	for _, document := range objects {
		object, filler := document.Fields, v
		if setting(object, "substitute") == "disabled" {
			filler = nil
		}
		id := f.record(n, object, filler)
		switch {
		case id.Is(helmReleaseKind), id.Is(kustomizationKind):
			f.enqueue(id)
		case id.Group == fluxSources, id.Is(generatorKind):
		case isFluxKind(id.GroupKind()):
			n.gap("%s is left out, as it belongs to Flux", id)
		case isPartOfFlux(object):
			own = append(own, id.String())
		case isEncrypted(object):
			n.gap("%s is left out, as it is encrypted with SOPS: it stays in the cluster, and nothing updates it", id)
		case followAnnotations(n, object):
			wanted = append(wanted, manifest.Document{Origin: document.Origin, Fields: filler.translate(n, object)})
		}
	}
	if len(own) > 0 {
		n.note("Flux's own install is left out: %s", fault.Few(own, 2, ", "))
	}
	return wanted
}

// record puts an object in the catalog, under the name that it has once its variables are filled.
func (f *flux) record(n *node, object manifest.Fields, v *variables) manifest.ID {
	id := idIn("default", object)
	f.reached[manifest.ID{Kind: id.Kind, Name: id.Name}] = true
	if !isFluxKind(id.GroupKind()) && !id.Is(manifest.ConfigMap) && !id.Is(manifest.Secret) {
		return manifest.IDOf(object)
	}
	id.Name, id.Namespace = fmt.Sprint(v.resolve(n, id.Name)), fmt.Sprint(v.resolve(n, id.Namespace))
	if !isFluxKind(id.GroupKind()) {
		object = v.fill(object)
	}
	other := f.catalog.built[id].by
	if other != nil && other != n && id.Is(helmReleaseKind) && f.Cluster == nil {
		f.failure = severalClusters(id, other.id.String(), n.id.String())
	}
	f.catalog.built[id] = applied{fields: object, by: n, variables: v}
	return id
}

// setting returns what an object tells Flux in an annotation or a label.
func setting(object manifest.Fields, name string) string {
	key := fluxKustomize + "/" + name
	return strings.ToLower(cmp.Or(annotation(object, key), label(object, key)))
}

// followAnnotations translates the annotations by which an object steers Flux. It reports whether Flux applies it.
func followAnnotations(n *node, object manifest.Fields) bool {
	id := manifest.IDOf(object)
	if setting(object, "reconcile") == "disabled" || setting(object, "ssa") == "ignore" {
		n.note("%s is left out, as Flux is told to leave it alone", id)
		return false
	}
	if setting(object, "ssa") == "ifnotpresent" {
		n.gap("%s is only ever created by Flux, and the bundle will keep it as it is written: add an ignore rule", id)
	}
	if setting(object, "force") == "enabled" {
		n.note("%s is recreated by Flux when an immutable field changes: set recreate for the whole component", id)
	}
	if setting(object, "prune") == "disabled" && !id.Is(manifest.Namespace) && !id.Is(manifest.CRD) {
		keepObject(object)
	}
	return true
}

// addManifests puts a folder's manifests before the charts that read them. Its custom resources whose CRDs those
// charts bring then have to wait in a unit of their own.
func (f *flux) addManifests(built builtFolder) {
	n := built.model.owner
	var readers []*unit
	for _, child := range f.nodes {
		if child.parent == n && child.id.Is(helmReleaseKind) {
			readers = append(readers, child.units...)
		}
	}
	readsNothing := func(u *unit) bool { return len(u.ValuesFrom) == 0 && u.Source.SecretRef == nil }
	readers = slices.DeleteFunc(readers, readsNothing)
	var early, late []manifest.Document
	for _, document := range built.wanted {
		defines := func(u *unit) bool { return u.defines.Has(manifest.IDOf(document.Fields).GroupKind()) }
		if slices.ContainsFunc(readers, defines) {
			late = append(late, document)
		} else {
			early = append(early, document)
		}
	}
	built.split = len(late) > 0
	first := f.manifestUnits(built.folder, early)
	built.model.Name += "-resources"
	n.units = slices.Concat(first, f.manifestUnits(built.folder, late))
	for _, u := range readers {
		u.follows = first
	}
}
