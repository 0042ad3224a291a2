package gitops

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	argoGroup     = "argoproj.io"
	argoPrefix    = "argocd.argoproj.io/"
	argoNamespace = "argocd"
)

var (
	applicationKind    = schema.GroupKind{Group: argoGroup, Kind: "Application"}
	applicationSetKind = schema.GroupKind{Group: argoGroup, Kind: "ApplicationSet"}
)

var applicationDifferences = []difference{
	differs(`project`, "to confine the bundle, set serviceAccountRef"),
	differs(`syncPolicy\.retry`, "a bundle retries with a backoff"),
	differs(`syncPolicy\.automated\.allowEmpty`, "a source that turns empty stalls the bundle"),
	differs(`revisionHistoryLimit`, "historyLimit counts the revisions of a whole bundle"),
	differs(`info`, "it concerns only Argo CD"),
	differs(`sources?(?:\[\d+\])?\.(?:helm|kustomize)\.(?:version|kubeVersion|apiVersions)`,
		"the operator renders for the cluster as it is"),
}

func isArgoKind(kind schema.GroupKind) bool {
	return kind == applicationKind || kind == applicationSetKind || kind.Group == argoGroup && kind.Kind == "AppProject"
}

// argo is an import from Argo CD.
type argo struct {
	*importer
	queue []manifest.ID
	// applications holds each as it was imported.
	applications map[manifest.ID]manifest.Fields
	parents      map[manifest.ID]manifest.ID
}

// FromArgoCD imports Applications.
func FromArgoCD(ctx context.Context, options Options) (*Result, error) {
	i, err := newImporter(ctx, options)
	if err != nil {
		return nil, err
	}
	a := &argo{importer: i, applications: map[manifest.ID]manifest.Fields{}, parents: map[manifest.ID]manifest.ID{}}
	if options.Cluster != nil {
		a.queue, err = a.catalog.list(applicationKind, options.Namespace)
		for _, id := range a.queue {
			a.applications[id] = a.catalog.liveObject(id)
		}
	} else {
		err = a.startInCheckout()
	}
	for ; err == nil && len(a.queue) > 0; err = ctx.Err() {
		id := a.queue[0]
		a.queue = a.queue[1:]
		a.application(id)
	}
	if err != nil {
		return nil, err
	}
	if len(a.nodes) == 0 {
		return nil, errors.New(strings.Join(append(a.Gaps, "there is no Application of Argo CD to import"), "; "))
	}
	a.orderByWaves()
	return a.finish(a.steps())
}

func (a *argo) startInCheckout() error {
	files := map[manifest.ID]string{}
	for _, document := range a.checkout.documents {
		id := idIn(argoNamespace, document.Fields)
		switch {
		case id.Is(applicationSetKind):
			a.Gaps = append(a.Gaps, id.String()+applicationSetRemedy)
		case !id.Is(applicationKind) || manifest.Map(document.Fields, "spec", "destination") == nil:
		case files[id] != "":
			return severalClusters(id, files[id], document.Origin.File)
		default:
			files[id], a.applications[id], a.queue = document.Origin.File, document.Fields, append(a.queue, id)
		}
	}
	return nil
}

const applicationSetRemedy = " is left out: import from the cluster, which has the Applications that it generates"

func (a *argo) application(id manifest.ID) {
	n, spec := &node{id: id}, specOf(a.applications[id])
	if old := a.node(id); old != nil {
		old.units = nil
		a.nodes = slices.DeleteFunc(a.nodes, func(other *node) bool { return other == old })
	}
	a.nodes = append(a.nodes, n)
	server, name := spec.at("destination", "server").text(), spec.at("destination", "name").text()
	if name != "in-cluster" && !strings.HasPrefix(server, "https://kubernetes.default.svc") {
		address, _ := withoutPassword(server)
		n.leaveOut("its destination is the cluster %s", cmp.Or(name, address))
		return
	}
	model := unit{owner: n}
	model.Name, model.Adopt, model.Namespace = id.Name, true, spec.at("destination", "namespace").text()
	readSyncPolicy(&model, spec.at("syncPolicy"))
	model.Ignore = ignoredDifferences(spec.at("ignoreDifferences").items())
	spec.at("project").is("default")
	sources := spec.at("sources").items()
	if len(sources) == 0 {
		sources = []field{spec.at("source")}
	} else {
		spec.at("source").skip() // Argo CD ignores it then.
	}
	// Where two sources have the same object, the last one wins.
	for _, s := range slices.Backward(sources) {
		if !n.staying {
			a.source(model, s, sources)
		}
	}
	if !n.staying {
		slices.Reverse(n.units)
		n.listUnread("", spec, applicationDifferences)
	}
}

func readSyncPolicy(u *unit, policy field) {
	n, automated := u.owner, policy.at("automated")
	selfHeal := automated.at("selfHeal").flag()
	automated.at("enabled").is(true)
	automated.at("allowEmpty").is(false)
	if !automated.isSet() || automated.at("enabled").is(false) {
		n.note("it is synced by hand, and a bundle rolls each change out: set approval: Manual to be asked first")
	} else if !selfHeal {
		n.note("it has no selfHeal, and a bundle repairs drift unless you set driftPolicy: Report")
	}
	if !automated.at("prune").flag() {
		u.DeletionPolicy = v1alpha1.DeletionPolicyOrphan
	}
	for _, option := range policy.at("syncOptions").items() {
		switch {
		case option.is("Prune=false", "Delete=false", "Prune=confirm", "Delete=confirm"):
			u.DeletionPolicy = v1alpha1.DeletionPolicyOrphan
		case option.is("Force=true"):
			u.Recreate = true
		case option.is("Replace=true", "Validate=false"):
			n.note("the sync option %s is not carried over: a bundle checks each object, and applies it", option.text())
		default: // A bundle does these anyway, or has no need of them.
			option.is("CreateNamespace=true", "CreateNamespace=false", "ServerSideApply=true", "PruneLast=true",
				"ApplyOutOfSyncOnly=true", "RespectIgnoreDifferences=true", "SkipDryRunOnMissingResource=true",
				"FailOnSharedResource=true", "Validate=true", "PrunePropagationPolicy=foreground",
				"PrunePropagationPolicy=background")
		}
	}
	if metadata := policy.at("managedNamespaceMetadata"); metadata.isSet() && u.Namespace != "" {
		texts := func(key string) map[string]string {
			return manifest.TextMap(manifest.Fields{key: metadata.at(key).whole()}, key)
		}
		u.namespaces = []v1alpha1.Namespace{
			{Name: u.Namespace, Labels: texts("labels"), Annotations: texts("annotations")},
		}
	}
}

func ignoredDifferences(items []field) (rules []v1alpha1.IgnoreRule) {
	for _, item := range items {
		exact := func(key string) string { return strings.Trim(item.at(key).text(), "*") }
		rule := v1alpha1.IgnoreRule{
			Target: v1alpha1.Target{
				Group: exact("group"), Kind: exact("kind"), Name: exact("name"), Namespace: exact("namespace"),
			},
			Paths: item.at("jsonPointers").texts(), Managers: item.at("managedFieldsManagers").texts(),
		}
		if len(rule.Paths)+len(rule.Managers) > 0 {
			rules = append(rules, rule)
		}
	}
	return rules
}

// sort returns the objects that are for a bundle. The Applications among the others go to the queue.
func (a *argo) sort(u *unit, objects []manifest.Document) (wanted []manifest.Document) {
	n := u.owner
	for _, document := range objects {
		object, id := document.Fields, manifest.IDOf(document.Fields)
		options := annotation(object, argoPrefix+"sync-options")
		switch {
		case id.Is(applicationKind):
			a.adoptChild(n, idIn(cmp.Or(u.Namespace, argoNamespace), object), object)
		case id.Is(applicationSetKind) && a.Cluster == nil:
			n.gap("%s%s", id, applicationSetRemedy)
		case isArgoKind(id.GroupKind()):
			n.note("%s is left out, as it belongs to Argo CD", id)
		case annotation(object, argoPrefix+"hook") != "" && (!u.isChart || annotation(object, "helm.sh/hook") == ""):
			n.gap("%s is left out, as it is a hook of Argo CD: only a chart's helm.sh/hook runs as a hook", id)
		default:
			if strings.Contains(options, "Prune=false") || strings.Contains(options, "Delete=false") {
				keepObject(object)
			}
			if waveOf(object) != 0 {
				n.note("the sync waves within it are not carried over: the order of its objects is inferred")
			}
			wanted = append(wanted, document)
		}
	}
	return wanted
}

// adoptChild notes an Application that another applies. Its form in that one's output counts more than a file's.
func (a *argo) adoptChild(parent *node, id manifest.ID, object manifest.Fields) {
	if _, known := a.parents[id]; known || id == parent.id {
		return
	}
	a.parents[id] = parent.id
	if a.catalog.liveObject(id) != nil && a.applications[id] != nil || reflect.DeepEqual(a.applications[id], object) {
		return
	}
	a.applications[id] = object
	if !slices.Contains(a.queue, id) {
		a.queue = append(a.queue, id)
	}
}

func waveOf(object manifest.Fields) int {
	wave, _ := strconv.Atoi(annotation(object, argoPrefix+"sync-wave")) // Argo CD takes anything else for 0 too.
	return wave
}

// orderByWaves has each Application follow those of the same parent that are in earlier waves.
func (a *argo) orderByWaves() {
	for _, n := range a.nodes {
		n.parent = a.node(a.parents[n.id])
		for _, other := range a.nodes {
			earlier := waveOf(a.applications[other.id]) < waveOf(a.applications[n.id])
			if earlier && a.parents[other.id] == a.parents[n.id] {
				n.after = append(n.after, other.id)
			}
		}
	}
}

// steps rest on this: Argo CD deletes an Application's objects only if the Application has its finalizer.
func (a *argo) steps() []string {
	const release = ` --type merge -p '{"metadata":{"finalizers":null},"spec":{"syncPolicy":{"automated":null}}}'`
	moving, concerned := a.concerned()
	steps := []string{"1. Stop the syncs and remove the finalizers, or Argo CD undoes the move, or uninstalls:"}
	var patches []string
	for _, n := range concerned {
		patches = append(patches, "   kubectl patch "+n.argument()+release)
		for _, owner := range manifest.Maps(a.applications[n.id], "metadata", "ownerReferences") {
			set := &node{id: manifest.NewID(applicationSetKind, n.id.Namespace, manifest.Text(owner, "name"))}
			line := "   kubectl delete " + set.argument() + " --cascade=orphan"
			if owner["kind"] == applicationSetKind.Kind && !slices.Contains(steps, line) {
				steps = append(steps, line)
			}
		}
	}
	steps = append(slices.Concat(steps, patches), applyStep,
		"3. Once the bundles are Ready, delete these, which without a finalizer leave their objects:")
	for _, n := range moving {
		steps = append(steps, "   kubectl delete "+n.argument())
	}
	return append(steps, "4. Remove them from git, and keep the manifests that the bundles name.")
}
