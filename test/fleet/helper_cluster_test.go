package fleet_test

import (
	"fmt"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/hub"
)

// cluster is the hub or a member. Whatever a spec does to the proxies and operators of the suite's four is undone after
// it: Proxy.Freeze, Proxy.SetDown, Proxy.CutAfter, KillOperator, StopOperator, startOperator with flags, and rebuildAs.
type cluster struct {
	*hub.Cluster
	hasFlags, rebuilt bool
}

func allClusters() []*cluster { return append([]*cluster{hubCluster}, members...) }

// startClusters starts clusters with operators, until the calling node is cleaned up.
func startClusters(names ...string) []*cluster {
	GinkgoHelper()
	started := must(hub.Start(managerBinary, names...))
	DeferCleanup(started.Stop)
	clusters := make([]*cluster, len(started))
	for i, c := range started {
		clusters[i] = &cluster{Cluster: c}
	}
	return clusters
}

// startBareCluster starts a cluster with neither the operator nor its CRDs, until the calling node is cleaned up.
func startBareCluster(name string) *cluster {
	GinkgoHelper()
	c := &cluster{Cluster: must(hub.StartCluster(name))}
	DeferCleanup(c.Stop)
	definitions := parse(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}`)
	Expect(c.DeleteAllOf(ctx, definitions)).To(Succeed())
	Eventually(func() ([]unstructured.Unstructured, error) {
		list := &unstructured.UnstructuredList{Object: definitions.DeepCopy().Object}
		err := c.List(ctx, list)
		return list.Items, err
	}).Should(BeEmpty())
	return c
}

// startOperator starts the operator with further flags, after stopping any that runs.
func (c *cluster) startOperator(flags ...string) {
	GinkgoHelper()
	c.hasFlags = len(flags) > 0
	Expect(c.StartOperator(managerBinary, flags...)).To(Succeed())
}

// crashOperator kills the operator, and starts another.
func (c *cluster) crashOperator() {
	GinkgoHelper()
	c.KillOperator()
	c.startOperator()
}

// rebuildAs has the hub find another cluster at c's address.
func (c *cluster) rebuildAs(other *cluster) {
	GinkgoHelper()
	c.rebuilt = c != other
	Expect(c.Proxy.Replace(other.Plane.Config)).To(Succeed())
}

func (c *cluster) operatorCrashed() bool {
	if c.Operator == nil {
		return false
	}
	select {
	case <-c.Operator.Exited():
		return true
	default:
		return false
	}
}

func (c *cluster) restore() {
	GinkgoHelper()
	c.Proxy.Restore()
	c.Proxy.ClearFaults()
	c.OperatorProxy.Restore()
	c.OperatorProxy.ClearFaults()
	if c.rebuilt {
		c.rebuildAs(c)
	}
	if c.Operator == nil || c.operatorCrashed() || c.hasFlags {
		c.startOperator()
	}
}

func (c *cluster) operatorLog() string {
	GinkgoHelper()
	return string(must(os.ReadFile(c.LogPath())))
}

// id is the UID of kube-system.
func (c *cluster) id() types.UID {
	GinkgoHelper()
	var system corev1.Namespace
	Expect(c.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system)).To(Succeed())
	return system.UID
}

func (c *cluster) createNamespace(name string) {
	GinkgoHelper()
	err := c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
	Expect(client.IgnoreAlreadyExists(err)).To(Succeed())
}

// list lists the cluster in the spec's namespace, with labels such as "ring=canary". Called again, it relabels it.
func (c *cluster) list(pairs ...string) {
	GinkgoHelper()
	listKubeconfig(c.Name, c.Proxy.Kubeconfig(), pairs...)
}

func (c *cluster) unlist() {
	GinkgoHelper()
	Expect(hubCluster.Delete(ctx, c.Secret(namespace, nil))).To(Succeed())
}

// listKubeconfig creates or replaces the Secret that lists a cluster.
func listKubeconfig(name string, kubeconfig []byte, pairs ...string) {
	GinkgoHelper()
	set := must(labels.ConvertSelectorToLabelsMap(strings.Join(pairs, ",")))
	secret := hub.ClusterSecret(namespace, name, set, kubeconfig)
	err := hubCluster.Update(ctx, secret.DeepCopy())
	if client.IgnoreNotFound(err) == nil && err != nil {
		err = hubCluster.Create(ctx, secret)
	}
	Expect(err).NotTo(HaveOccurred())
}

// parse reads one object from YAML, which is a format for fmt.Sprintf.
func parse(format string, args ...any) *unstructured.Unstructured {
	GinkgoHelper()
	object := &unstructured.Unstructured{}
	Expect(object.UnmarshalJSON(must(yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))))).To(Succeed())
	return object
}

// create creates an object from YAML, and returns it.
func (c *cluster) create(format string, args ...any) *unstructured.Unstructured {
	GinkgoHelper()
	object := parse(format, args...)
	Expect(c.Create(ctx, object, client.FieldValidation(metav1.FieldValidationStrict))).To(Succeed())
	return object
}

// patch sends a merge patch that is written in YAML.
func (c *cluster) patch(object client.Object, format string, args ...any) {
	GinkgoHelper()
	Expect(c.Patch(ctx, object, mergePatch(format, args...))).To(Succeed())
}

func mergePatch(format string, args ...any) client.Patch {
	GinkgoHelper()
	return client.RawPatch(types.MergePatchType, must(yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))))
}

// bundles returns all that the cluster has.
func (c *cluster) bundles() ([]v1alpha1.PlatformBundle, error) {
	var list v1alpha1.PlatformBundleList
	err := c.List(ctx, &list)
	return list.Items, err
}

func fleets() ([]v1alpha1.PlatformFleet, error) {
	var list v1alpha1.PlatformFleetList
	err := hubCluster.List(ctx, &list)
	return list.Items, err
}

func forgetRequests() {
	for _, c := range allClusters() {
		c.Proxy.Reset()
		c.OperatorProxy.Reset()
	}
}

// hubWrites lists what the hub's manager has written since forgetRequests: on the hub, and in the members.
func hubWrites() []string {
	var writes []string
	for _, request := range hubCluster.OperatorProxy.Writes() {
		writes = append(writes, "on the hub: "+request.String())
	}
	for _, c := range allClusters() {
		for _, request := range c.Proxy.Writes() {
			writes = append(writes, "in "+c.Name+": "+request.String())
		}
	}
	return writes
}

// removeFleetsAndBundles has the operators remove them, whatever a spec has suspended.
func removeFleetsAndBundles() {
	GinkgoHelper()
	remove := func(c *cluster, object client.Object, patch string) {
		Expect(client.IgnoreNotFound(c.Patch(ctx, object, mergePatch("%s", patch)))).To(Succeed())
		Expect(client.IgnoreNotFound(c.Delete(ctx, object))).To(Succeed())
	}
	for _, fleet := range must(fleets()) {
		remove(hubCluster, &fleet, `spec: {suspend: null, removalPolicy: Orphan}`)
	}
	Eventually(fleets).Should(BeEmpty())
	for _, c := range allClusters() {
		for _, bundle := range must(c.bundles()) {
			remove(c, &bundle, `spec: {suspend: null}`)
		}
	}
	for _, c := range allClusters() {
		Eventually(c.bundles).Should(BeEmpty(), "the bundles of %s", c.Name)
	}
}

func printDiagnosis() {
	last := func(lines []string) string { return strings.Join(lines[max(0, len(lines)-20):], "\n") }
	GinkgoWriter.Printf("The hub's log ends:\n%s\n", last(strings.Split(hubCluster.operatorLog(), "\n")))
	GinkgoWriter.Printf("Its last writes:\n%s\n", last(hubWrites()))
	for _, fleet := range must(fleets()) {
		GinkgoWriter.Printf("Fleet %s, at generation %d:\n%s\n",
			fleet.Name, fleet.Generation, must(yaml.Marshal(fleet.Status)))
	}
	var records v1alpha1.PlatformFleetMemberList
	Expect(hubCluster.List(ctx, &records)).To(Succeed())
	for _, record := range records.Items {
		GinkgoWriter.Printf("Member %s: %+v\n", record.Name, record.Status)
	}
	for _, c := range allClusters() {
		for _, bundle := range must(c.bundles()) {
			GinkgoWriter.Printf("Bundle %s in %s, at generation %d, with %v: %+v\n", bundle.Name, c.Name,
				bundle.Generation, bundle.Annotations, bundle.Status.Conditions[:min(1, len(bundle.Status.Conditions))])
		}
	}
}
