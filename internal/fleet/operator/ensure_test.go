package operator

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/test/corpus"
	"github.com/platformbundle/operator/test/hub"
)

// writeCounter counts the requests that are not reads.
type writeCounter struct {
	next   http.RoundTripper
	writes *[]string
}

func (c writeCounter) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		*c.writes = append(*c.writes, request.Method+" "+request.URL.Path)
	}
	return c.next.RoundTrip(request)
}

// The steps build on each other, and the hub has only its Rights.
func TestEnsure(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	g.SetDefaultEventuallyTimeout(2 * time.Minute)
	g.SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	admin := must(hub.StartCluster("member"))
	t.Cleanup(func() { g.Expect(admin.Stop()).To(Succeed()) })
	helm := func(args ...string) {
		args = append(args, "--kubeconfig", admin.KubeconfigPath())
		output, err := exec.Command(filepath.Join(corpus.RepoRoot(), "bin", "helm3"), args...).CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	}
	helmInstall := func(namespace string) {
		helm("install", "mine", filepath.Join(corpus.RepoRoot(), "charts", Name), "--create-namespace", "-n", namespace,
			"--set", "crds.install=false,proxy.httpProxy=http://proxy.invalid")
	}
	var writes []string
	config := rest.CopyConfig(admin.Plane.Config)
	config.Impersonate.UserName = "hub"
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return writeCounter{next, &writes} })
	limited := must(client.New(config, client.Options{}))
	ensure := func(version, values string, options Options) func() (string, error) {
		install := must(Render(ctx, renderer, Hub{Version: version}, valuesOf(values)))
		return func() (string, error) { return Ensure(ctx, limited, install, options) }
	}
	key := client.ObjectKey{Namespace: Namespace, Name: Name}
	deployment := func() *appsv1.Deployment {
		var d appsv1.Deployment
		g.Expect(admin.Get(ctx, key, &d)).To(Succeed())
		return &d
	}
	manager := func() corev1.Container { return deployment().Spec.Template.Spec.Containers[0] }
	budget := func() error { return admin.Get(ctx, key, &policyv1.PodDisruptionBudget{}) }
	ours, adopting := Options{Owner: "hub/a"}, Options{Owner: "hub/a", Adopt: true}
	first := ensure("v1", `{resources: {requests: {cpu: 0.5}}, podAnnotations: {old: "yes"}}`, ours)

	t.Log("It says how to get the rights that it lacks")
	_, err := first()
	g.Expect(err).To(MatchError(ContainSubstring("kubectl bundle join")))
	g.Expect(fault.From(err).Class).To(Equal(fault.Blocked))
	named := metav1.ObjectMeta{Name: "hub"}
	g.Expect(admin.Create(ctx, &rbacv1.ClusterRole{ObjectMeta: named, Rules: Rights()})).To(Succeed())
	g.Expect(admin.Create(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: named, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "hub"},
		Subjects: []rbacv1.Subject{{Kind: "User", Name: "hub"}},
	})).To(Succeed())

	t.Log("It never takes an operator whose state is in another namespace, and Helm's only when told to")
	helmInstall("elsewhere")
	writes = nil
	refusal := func(try func() (string, error)) func() error {
		return func() error { _, err := try(); return err }
	}
	g.Eventually(refusal(ensure("v1", "", adopting))).Should(MatchError(ContainSubstring("namespace elsewhere")))
	helm("uninstall", "mine", "-n", "elsewhere")
	helmInstall(Namespace)
	g.Expect(first()).Error().To(MatchError(ContainSubstring("the Helm release mine: set spec.adopt")))
	g.Expect(writes).To(BeEmpty())
	g.Eventually(ensure("v0", "", adopting)).Should(BeEmpty())
	g.Expect(manager().Env).NotTo(ContainElement(HaveField("Name", "HTTP_PROXY")))

	t.Log("It then writes only what differs")
	g.Eventually(first).Should(BeEmpty())
	writes = nil
	g.Expect(first()).To(BeEmpty())
	g.Expect(writes).To(BeEmpty())
	edited := deployment()
	edited.Spec.Template.Spec.Containers[0].Image = "edited"
	g.Expect(admin.Update(ctx, edited)).To(Succeed())
	g.Eventually(first).Should(BeEmpty())
	g.Expect(manager().Image).To(Equal(Name + ":v1"))
	g.Expect(writes).To(ConsistOf(HaveSuffix("/deployments/" + Name)))
	g.Expect(ensure("v1", "", Options{Owner: "hub/b"})()).Error().To(MatchError(ContainSubstring("the fleet hub/a")))

	t.Log("It deletes what an upgrade drops once the upgrade has rolled out, and never a CRD")
	admin.Workloads.Hold(Namespace, Name)
	second := ensure("v2", "{replicaCount: 1, crds: {install: false}, rbac: {clusterAdmin: false}}", ours)
	g.Expect(second()).To(ContainSubstring("Deployment " + Namespace + "/" + Name))
	g.Expect(budget()).To(Succeed())
	admin.Workloads.Release(Namespace, Name)
	g.Eventually(second).Should(BeEmpty())
	g.Expect(budget()).To(MatchError(apierrors.IsNotFound, "NotFound"))
	g.Expect(deployment().Spec.Template.Annotations).NotTo(HaveKey("old"))
	definition := ref{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"}.blank()
	g.Expect(admin.Get(ctx, client.ObjectKey{Name: "platformbundles.platformbundle.io"}, definition)).To(Succeed())
	g.Expect(definition.GetDeletionTimestamp()).To(BeNil())
	writes = nil
	g.Expect(second()).To(BeEmpty())
	g.Expect(writes).To(BeEmpty())

	t.Log("It takes nothing back from a fleet that has adopted it, until adopt is removed and set again")
	as := func(owner string, adopt bool) func() (string, error) {
		return ensure("v2", "{podAnnotations: {by: "+owner+"}}", Options{Owner: "hub/" + owner, Adopt: adopt})
	}
	g.Expect(as("b", true)()).Error().NotTo(HaveOccurred())
	g.Eventually(as("c", true)).Should(BeEmpty())
	writes = nil
	for _, owner := range []string{"a", "b"} {
		g.Expect(as(owner, true)()).Error().To(MatchError(ContainSubstring("the fleet hub/c has adopted")))
	}
	g.Expect(as("c", true)()).To(BeEmpty())
	g.Expect(writes).To(BeEmpty())
	g.Expect(as("a", false)()).Error().To(MatchError(ContainSubstring("set spec.adopt")))
	g.Expect(as("c", true)()).To(BeEmpty())
	g.Eventually(as("a", true)).Should(BeEmpty())
	g.Expect(as("c", true)()).Error().To(MatchError(ContainSubstring("the fleet hub/a has adopted")))
}
