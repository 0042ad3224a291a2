package fleet_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// defineOnHub gives the hub a namespaced kind that takes any fields, until the spec ends.
func defineOnHub(group, version, kind string) {
	GinkgoHelper()
	definition := hubCluster.create(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[4]s.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: %[3]s, plural: %[4]s}
  versions:
  - name: %[2]s
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}`,
		group, version, kind, strings.ToLower(kind)+"s")
	DeferCleanup(func() {
		Expect(hubCluster.Delete(ctx, definition)).To(Succeed())
		Eventually(hubCluster.Get).WithArguments(ctx, client.ObjectKeyFromObject(definition), definition).
			Should(MatchError(apierrors.IsNotFound, "NotFound"))
	})
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion(group + "/" + version)
	list.SetKind(kind + "List")
	Eventually(hubCluster.List).WithArguments(ctx, list).Should(Succeed())
}

func installClusterAPI() { defineOnHub("cluster.x-k8s.io", "v1beta2", "Cluster") }

func installClusterProfiles() { defineOnHub("multicluster.x-k8s.io", "v1alpha1", "ClusterProfile") }

// listAsCluster creates a Cluster of Cluster API, with labels in YAML, that has no kubeconfig yet.
func (c *cluster) listAsCluster(labels string) *unstructured.Unstructured {
	GinkgoHelper()
	return hubCluster.create(`{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster,
		metadata: {namespace: %s, name: %s, labels: %s}}`, namespace, c.Name, labels)
}

// generateKubeconfig does what Cluster API does once a control plane is up.
func (c *cluster) generateKubeconfig() {
	GinkgoHelper()
	hubCluster.create(`{apiVersion: v1, kind: Secret, type: cluster.x-k8s.io/secret,
		metadata: {namespace: %s, name: %s-kubeconfig}, stringData: {value: %q}}`,
		namespace, c.Name, c.Proxy.Kubeconfig())
}

// listAsProfile creates a ClusterProfile, with labels in YAML, that offers the provider of providersFile.
func (c *cluster) listAsProfile(labels string) *unstructured.Unstructured {
	GinkgoHelper()
	config := accessOf(c.Proxy.Kubeconfig()).Config()
	return hubCluster.create(`{apiVersion: multicluster.x-k8s.io/v1alpha1, kind: ClusterProfile,
		metadata: {namespace: %s, name: %s, labels: %s},
		status: {accessProviders: [{name: example, cluster: {server: %q, certificate-authority-data: %s, extensions: [
			{name: clusterprofiles.multicluster.x-k8s.io/exec/additional-args, extension: [%q]}]}}]}}`,
		namespace, c.Name, labels, config.Host, base64.StdEncoding.EncodeToString(config.CAData), config.BearerToken)
}

// providersFile returns the path of a file with one provider, whose command answers with the token in its arguments.
func providersFile() string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "providers.yaml")
	Expect(os.WriteFile(path, []byte(`
providers:
- name: example
  profileSourcedCLIArgsPolicy: Append
  execConfig:
    apiVersion: client.authentication.k8s.io/v1
    command: printf
    args: ['{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "%s"}}']
`), 0o600)).To(Succeed())
	return path
}
