package envtest_test

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// census holds live objects by their path. Unlike a snapshot, it does not rely on the bundle's label to find them.
type census map[string]*unstructured.Unstructured

// takeCensus reads every object in the cluster that could have come from a chart.
func takeCensus() census {
	GinkgoHelper()
	return listEverything([]string{"list", "create"}).where(func(_ string, o *unstructured.Unstructured) bool {
		return !isInstallerRecord(o) && !isMadeByControlPlane(o)
	})
}

// listEverything lists the kinds that have verbs. It does so concurrently, as each list waits for the server's cache.
func listEverything(verbs []string, options ...client.ListOption) census {
	GinkgoHelper()
	groups, err := cluster.discovery.ServerPreferredResources()
	// An aggregated API with no backend has no objects, and nor has a kind that has gone since it was discovered.
	if !discovery.IsGroupDiscoveryFailedError(err) {
		Expect(err).NotTo(HaveOccurred())
	}
	var (
		found = census{}
		mu    sync.Mutex
		lists errgroup.Group
	)
	lists.SetLimit(16)
	for _, group := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: verbs}, groups) {
		for _, resource := range group.APIResources {
			lists.Go(func() error {
				objects, err := listKind(schema.FromAPIVersionAndKind(group.GroupVersion, resource.Kind), options)
				mu.Lock()
				defer mu.Unlock()
				for _, o := range objects {
					found[resourcePath(group.GroupVersion, resource.Name, o.GetNamespace(), o.GetName())] = &o
				}
				return ignoreAbsent(err)
			})
		}
	}
	Expect(lists.Wait()).To(Succeed())
	return found
}

func listKind(kind schema.GroupVersionKind, options []client.ListOption) ([]unstructured.Unstructured, error) {
	if kind.Kind == "CustomResourceDefinition" {
		return listDefinitions(kind, options)
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	err := cluster.List(ctx, list, options...)
	return list.Items, err
}

// definitionsRead holds CRDs by UID, as last read. They are most of a cluster's bytes, and seldom change.
var definitionsRead = map[types.UID]*unstructured.Unstructured{}

func listDefinitions(kind schema.GroupVersionKind, options []client.ListOption) ([]unstructured.Unstructured, error) {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if err := cluster.List(ctx, &list, options...); err != nil {
		return nil, err
	}
	var definitions []unstructured.Unstructured
	for _, listed := range list.Items {
		known := definitionsRead[listed.UID]
		if known == nil || known.GetResourceVersion() != listed.ResourceVersion {
			known = &unstructured.Unstructured{}
			known.SetGroupVersionKind(kind)
			err := cluster.Get(ctx, client.ObjectKey{Name: listed.Name}, known)
			if apierrors.IsNotFound(err) {
				continue
			}
			if err != nil {
				return nil, err
			}
			definitionsRead[listed.UID] = known
		}
		definitions = append(definitions, *known.DeepCopy())
	}
	return definitions, nil
}

func isInstallerRecord(o *unstructured.Unstructured) bool {
	return o.GetKind() == "PlatformBundle" || o.GetNamespace() == operatorNamespace || o.Object["type"] == "helm.sh/release.v1"
}

func isMadeByControlPlane(o *unstructured.Unstructured) bool {
	return slices.Contains([]string{"Event", "IPAddress", "EndpointSlice", "Endpoints"}, o.GetKind()) ||
		o.GetLabels()["kube-aggregator.kubernetes.io/automanaged"] != "" ||
		slices.Contains(apiServerManagers, onlyManager(o))
}

// apiServerManagers make their objects in the background, some of them after the API server is ready.
var apiServerManagers = []string{"kube-apiserver", "api-priority-and-fairness-config-producer-v1"}

func onlyManager(o *unstructured.Unstructured) string {
	if entries := o.GetManagedFields(); len(entries) == 1 {
		return entries[0].Manager
	}
	return ""
}

// since returns the objects that an earlier census lacks.
func (c census) since(earlier census) census {
	return c.where(func(path string, _ *unstructured.Unstructured) bool { return earlier[path] == nil })
}

func (c census) where(keep func(path string, o *unstructured.Unstructured) bool) census {
	kept := maps.Clone(c)
	maps.DeleteFunc(kept, func(path string, o *unstructured.Unstructured) bool { return !keep(path, o) })
	return kept
}

func (c census) ofKind(kinds ...string) []object {
	var objects []object
	for _, path := range c.paths() {
		if slices.Contains(kinds, c[path].GetKind()) {
			objects = append(objects, object{c[path]})
		}
	}
	return objects
}

func (c census) paths() []string { return slices.Sorted(maps.Keys(c)) }

// expectSameContent expects the same objects as in want, differing in nothing but the allowances.
func (c census) expectSameContent(want census) {
	GinkgoHelper()
	Expect(want).NotTo(BeEmpty())
	Expect(c.since(want).paths()).To(BeEmpty(), "objects that Helm did not make")
	Expect(want.since(c).paths()).To(BeEmpty(), "objects that only Helm made")
	// Only unequal objects go to the matcher, which is slow on megabytes of CRDs.
	ours, helms := map[string]map[string]any{}, map[string]map[string]any{}
	for path := range want {
		if a, b := afterAllowances(c[path]), afterAllowances(want[path]); !reflect.DeepEqual(a, b) {
			ours[path], helms[path] = a, b
		}
	}
	Expect(ours).To(BeComparableTo(helms))
}

// expectNoneRecreated expects the objects that are in both censuses to have kept their UIDs.
func (c census) expectNoneRecreated(earlier census) {
	GinkgoHelper()
	Expect(c.where(func(path string, o *unstructured.Unstructured) bool {
		return earlier[path] != nil && earlier[path].GetUID() != o.GetUID()
	}).paths()).To(BeEmpty(), "objects that were recreated")
}

// allowances are the only ways in which a bundle's objects may differ from Helm's. None is about a particular chart.
var allowances = []func(o *unstructured.Unstructured){
	allowServerMetadata, allowAllocatedAddresses, allowJobIdentity,
	allowOurMarks, allowHelmBookkeeping, allowPlaceholderCABundles,
}

func afterAllowances(live *unstructured.Unstructured) map[string]any {
	o := live.DeepCopy()
	for _, allow := range allowances {
		allow(o)
	}
	return o.Object
}

// allowServerMetadata: these record when and by whom an object was written, and no chart can set them.
func allowServerMetadata(o *unstructured.Unstructured) {
	delete(o.Object, "status")
	dropKeys(o.Object, []string{"metadata"}, "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields")
}

// allowAllocatedAddresses: each API server picks a Service's cluster IP and node ports at random.
func allowAllocatedAddresses(o *unstructured.Unstructured) {
	if o.GetKind() != "Service" {
		return
	}
	if address, _, _ := unstructured.NestedString(o.Object, "spec", "clusterIP"); address != "None" {
		dropKeys(o.Object, []string{"spec"}, "clusterIP", "clusterIPs")
	}
	dropKeys(o.Object, []string{"spec"}, "healthCheckNodePort")
	for _, port := range mapsAt(o.Object, "spec", "ports") {
		delete(port, "nodePort")
	}
}

// allowJobIdentity: the API server copies a Job's UID into its selector and labels.
func allowJobIdentity(o *unstructured.Unstructured) {
	if o.GetKind() != "Job" {
		return
	}
	for _, labels := range [][]string{
		{"metadata", "labels"}, {"spec", "selector", "matchLabels"}, {"spec", "template", "metadata", "labels"},
	} {
		dropKeys(o.Object, labels, "controller-uid", "batch.kubernetes.io/controller-uid")
	}
}

// allowOurMarks: the operator labels what it manages, and annotates a hook with the run that made it.
func allowOurMarks(o *unstructured.Unstructured) {
	dropKeys(o.Object, []string{"metadata", "labels"}, v1alpha1.BundleLabel)
	dropKeys(o.Object, []string{"metadata", "annotations"}, v1alpha1.HookRunAnnotation)
}

// allowHelmBookkeeping: Helm marks what belongs to a release, and labels a Namespace that it creates with its name.
func allowHelmBookkeeping(o *unstructured.Unstructured) {
	dropKeys(o.Object, []string{"metadata", "labels"}, "app.kubernetes.io/managed-by")
	dropKeys(o.Object, []string{"metadata", "annotations"}, "meta.helm.sh/release-name", "meta.helm.sh/release-namespace")
	if o.GetKind() == "Namespace" {
		dropKeys(o.Object, []string{"metadata", "labels"}, "name")
	}
}

// allowPlaceholderCABundles: the operator drops a caBundle of one newline, leaving the field to whoever injects a CA.
func allowPlaceholderCABundles(o *unstructured.Unstructured) {
	for _, webhook := range mapsAt(o.Object, "webhooks") {
		if caBundle, _, _ := unstructured.NestedString(webhook, "clientConfig", "caBundle"); caBundle == encode("\n") {
			dropKeys(webhook, []string{"clientConfig"}, "caBundle")
		}
	}
}

// dropKeys removes keys from the map at path, and the map itself if that empties it.
func dropKeys(fields map[string]any, path []string, keys ...string) {
	value, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
	entries, _ := value.(map[string]any)
	for _, key := range keys {
		delete(entries, key)
	}
	if len(entries) == 0 {
		unstructured.RemoveNestedField(fields, path...)
	}
}

// mapsAt returns the items of the list at path, not copies of them.
func mapsAt(fields map[string]any, path ...string) []map[string]any {
	value, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
	items, _ := value.([]any)
	var found []map[string]any
	for _, item := range items {
		if entries, ok := item.(map[string]any); ok {
			found = append(found, entries)
		}
	}
	return found
}
