package e2e_test

import (
	"os"
	"path/filepath"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/hub"
)

// installFromHub replaces the chart's operator with one that a hub installs. The cluster with the kubelet is the
// member. The hub is a manager beside a second API server, and is told its image as the chart tells a Pod.
func installFromHub() {
	variables := get(&appsv1.Deployment{}, operatorNamespace, release).Spec.Template.Spec.Containers[0].Env
	image := variables[slices.IndexFunc(variables, func(v corev1.EnvVar) bool { return v.Name == "PLATFORMBUNDLE_IMAGE" })]
	GinkgoT().Setenv(image.Name, image.Value)
	run("helm", "uninstall", release, "--namespace", operatorNamespace, "--wait")
	run("kubectl", "delete", "customresourcedefinitions", "--selector", "app.kubernetes.io/name="+release)
	Eventually(operatorPods).Should(BeEmpty())

	clusters := must(hub.Start(filepath.Join(workDir, "manager"), "hub"))
	DeferCleanup(clusters.Stop)
	center := clusters[0]
	plugin := func(args ...string) {
		GinkgoHelper()
		GinkgoWriter.Print(run(append([]string{
			filepath.Join(workDir, "kubectl-bundle"), "--kubeconfig", center.KubeconfigPath(),
		}, args...)...))
	}
	own := os.Getenv("KUBECONFIG")
	current := must(clientcmd.LoadFromFile(own)).CurrentContext
	plugin("join", "node", "--member-kubeconfig", own, "--member-context", current)
	plugin("apply", "--filename", "testdata/fleet.yaml", "--timeout", patience.String())

	Expect(podsIn(operatorNamespace)).To(ConsistOf(And(
		HaveField("Spec.Containers", ConsistOf(HaveField("Image", "localhost/platformbundle-operator:e2e"))),
		HaveField("Status.Phase", corev1.PodRunning))))
	Expect(get(&corev1.ConfigMap{}, "default", "greeting").Data).To(HaveKeyWithValue("cluster", "node"))
	var record v1alpha1.PlatformFleetMember
	Expect(center.Get(ctx, client.ObjectKey{Name: "greeting.node"}, &record)).To(Succeed())
	Expect(record.Status.OperatorVersion).To(Equal(os.Getenv("E2E_VERSION")))

	By("leaving the member to repair itself once it has left")
	plugin("leave", "node", "--member-kubeconfig", own)
	run("kubectl", "delete", "configmap", "greeting", "--namespace=default")
	greeting := client.ObjectKey{Namespace: "default", Name: "greeting"}
	Eventually(cluster.Get).WithArguments(ctx, greeting, &corev1.ConfigMap{}).Should(Succeed())
}
