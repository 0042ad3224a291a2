package e2e_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("The operator, from its chart", Ordered, func() {
	It("runs two replicas where restricted Pod Security is enforced", func() {
		Expect(cluster.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
			Name: operatorNamespace, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
		}})).To(Succeed())
		helmDeploy("install")

		Expect(operatorPods()).To(HaveLen(2))
		for _, pod := range operatorPods() {
			Expect(run("kubectl", "logs", "--namespace", operatorNamespace, pod)).
				To(ContainSubstring(`"version":%q`, os.Getenv("E2E_VERSION")))
		}
		unrestricted := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: operatorNamespace, Name: "unrestricted"},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "localhost/widgets:e2e"}}},
		}
		Expect(cluster.Create(ctx, unrestricted, client.DryRunAll)).To(MatchError(ContainSubstring("violates PodSecurity")))
	})

	It("installs a webhook server, its CRD with conversion, a hook and custom resources", func() {
		run("helm", "package", "testdata/chart", "--destination", workDir)
		run("kubectl", "create", "configmap", "widgets-chart", "--namespace=default",
			"--from-file", filepath.Join(workDir, "widgets-1.0.0.tgz"))
		applyEdition(1)
		awaitReady()

		Expect(outcomes()).To(HaveExactElements(v1alpha1.OutcomeSucceeded))
		Expect(hook().Status.Succeeded).To(BeEquivalentTo(1))
		Expect(get(&corev1.Service{}, addonNamespace, "widgets").Annotations).To(HaveKeyWithValue("zone", "JST"))
		Expect(cluster.Create(ctx, widget("default", "users-own", 7))).To(Succeed())
		Expect(capacities()).To(Equal(map[string]int64{"small": 1, "medium": 2, "users-own": 7}))
		Expect(cluster.Create(ctx, widget("default", "negative", -1))).To(MatchError(ContainSubstring("less than nothing")))
	})

	It("rotates the CA, and no admission or conversion call fails", func() {
		oldRoot := publishedRoots()
		calls := startTraffic()
		calls.awaitMore(20)

		token := request(v1alpha1.RotateCAAnnotation)
		Eventually(bundle).Should(HaveField("Status.Authority", And(
			HaveField("LastHandledRotation", token), HaveField("Stage", v1alpha1.StageStable))))
		Eventually(publishedRoots).ShouldNot(ContainSubstring(oldRoot))
		calls.awaitMore(100)

		Expect(calls.stop()).To(BeEmpty())
		GinkgoWriter.Printf("%d calls, none failed\n", calls.calls.Load())
		newRoot := publishedRoots()
		Expect(strings.Count(newRoot, "BEGIN CERTIFICATE")).To(Equal(1))
		Expect(definition().Spec.Conversion.Webhook.ClientConfig.CABundle).To(BeEquivalentTo(newRoot))
		Expect(outcomes()).To(HaveLen(1))
	})

	It("has the standby finish a rollout when the leader is killed", func() {
		victim := leader()
		standby := slices.DeleteFunc(operatorPods(), func(pod string) bool { return pod == victim })
		Expect(standby).To(HaveLen(1))

		By("holding an upgrade at its hook, whose pod has no node to run on")
		node := podsIn(operatorNamespace)[0].Spec.NodeName
		run("kubectl", "cordon", node)
		installHook := hook().UID
		applyEdition(2)
		Eventually(func() string {
			return run("kubectl", "get", "jobs", "--namespace", addonNamespace, "--output=jsonpath={.items[*].metadata.uid}")
		}).Should(And(Not(BeEmpty()), Not(BeEquivalentTo(installHook))))
		upgradeHook := hook().UID
		Eventually(outcomes).Should(HaveExactElements(v1alpha1.OutcomeProgressing, v1alpha1.OutcomeSucceeded))

		By("killing the leader, and deleting its pod so that the kubelet does not start it again")
		last := lease()
		kill(victim)
		run("kubectl", "delete", "pod", "--namespace", operatorNamespace, victim, "--wait=false")
		Eventually(leader).Should(Equal(standby[0]))
		Expect(lease().AcquireTime.Sub(last.RenewTime.Time)).To(
			BeNumerically(">=", time.Duration(*last.LeaseDurationSeconds)*time.Second), "the lease was handed over")

		By("letting the hook run")
		run("kubectl", "uncordon", node)
		awaitReady()

		Expect(outcomes()).To(HaveExactElements(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSucceeded))
		Expect(hook().UID).To(Equal(upgradeHook), "the hook ran twice")
		Expect(operatorWrites()).To(ContainElement(And(
			HaveField("ObjectRef.Resource", "deployments"), WithTransform(write.pod, Equal(standby[0])))))
		Expect(definition().Status.StoredVersions).To(HaveExactElements("v2"))
		Expect(capacities()).To(Equal(map[string]int64{"small": 1, "large": 3, "users-own": 7}))
		// Two servers and one hook: the garbage collector takes the earlier hook's pod.
		Eventually(podsIn).WithArguments(addonNamespace).Should(HaveLen(3))
	})

	It("writes to no managed object when it is upgraded", func() {
		oldPods, objects, earlier := operatorPods(), managedObjects(), len(operatorWrites())
		Expect(objects).To(And(ContainSubstring("Deployment"), ContainSubstring("Widget"), ContainSubstring("widgets-tls")))

		helmDeploy("upgrade", "--set", "podAnnotations.upgraded=once")
		Eventually(operatorPods).Should(And(HaveLen(2), Not(ContainElement(BeElementOf(oldPods)))))
		reconcile()

		Expect(leader()).To(BeElementOf(operatorPods()))
		Expect(operatorWrites()[earlier:]).To(BeEmpty())
		Expect(managedObjects()).To(Equal(objects))
	})

	It("leaves its CRD and the add-on when it is uninstalled, and takes them up again", func() {
		objects, earlier := managedObjects(), len(operatorWrites())

		run("helm", "uninstall", release, "--namespace", operatorNamespace, "--wait")
		Eventually(operatorPods).Should(BeEmpty())
		Expect(get(&apiextensionsv1.CustomResourceDefinition{}, "", "platformbundles.platformbundle.io").DeletionTimestamp).To(BeNil())
		Expect(bundle().DeletionTimestamp).To(BeNil())
		Expect(callWebhooks()).To(Succeed())

		helmDeploy("install")
		reconcile()
		Expect(operatorWrites()[earlier:]).To(BeEmpty())
		Expect(managedObjects()).To(Equal(objects))
	})

	It("names the cause that the kubelet or the scheduler gives", func() {
		const widgets = `image: "localhost/widgets:e2e", args: [pause]`
		crash := installBroken("Deployment", "crash", `image: "localhost/widgets:e2e", args: [wrong]`, "")
		pull := installBroken("DaemonSet", "pull", `image: "localhost:1/missing:1"`, "")
		mount := installBroken("StatefulSet", "mount", widgets+`, volumeMounts: [{name: tls, mountPath: /tls}]`,
			`volumes: [{name: tls, secret: {secretName: absent}}]`)
		large := installBroken("Deployment", "large", widgets+`, resources: {requests: {cpu: 1000}}`, "")
		probe := installBroken("Deployment", "probe", widgets+`, readinessProbe: {tcpSocket: {port: 1}, periodSeconds: 1}`, "")
		refused := installBroken("StatefulSet", "refused", widgets, `serviceAccountName: absent`)

		Eventually(pull).Should(ContainSubstring("(ErrImagePull, ImagePullBackOff): connection refused;"))
		Eventually(mount).Should(ContainSubstring(`for volume "tls" : secret "absent" not found;`))
		Eventually(large).Should(ContainSubstring("(Unschedulable): Insufficient cpu;"))
		Eventually(probe).Should(ContainSubstring("fails its readiness probe: connection refused;"))
		Eventually(refused).Should(ContainSubstring("(FailedCreate): error looking up service account"))
		Eventually(crash).Should(ContainSubstring("(CrashLoopBackOff): exit code 1;"))
		Eventually(runCommandIn).WithArguments(crash()).Should(ContainSubstring("usage: widgets"))
	})

	It("purges a deleted bundle, and no namespace or finalizer hangs", func() {
		Expect(get(widget("", "", 0), widgetNamespace, "small").GetFinalizers()).NotTo(BeEmpty())
		earlier := len(operatorWrites())

		run("kubectl", "delete", "platformbundle", bundleName, "--timeout", patience.String())

		Expect(operatorWrites()[earlier:]).To(ContainElement(And(
			HaveField("ObjectRef.Resource", "jobs"), HaveField("Verb", Not(Equal("delete"))))), "the pre-delete hook")
		Eventually(func() string {
			return run("kubectl", "get", "--ignore-not-found", "--output=name",
				"namespace/"+addonNamespace, "namespace/"+widgetNamespace, "customresourcedefinition/"+widgetCRD,
				"mutatingwebhookconfiguration/widgets", "clusterrole/widgets", "clusterrolebinding/widgets")
		}).Should(BeEmpty())
		Eventually(run).WithArguments("kubectl", "get", "secrets", "--namespace", operatorNamespace, "--output=name").
			ShouldNot(ContainSubstring(bundleName), "the bundle's state and CA")
		for _, pod := range podsIn(operatorNamespace) {
			Expect(pod.Status.ContainerStatuses).To(HaveExactElements(HaveField("RestartCount", BeZero())))
		}
	})

	It("is installed by a hub, with the rights that join gives", installFromHub)
})

func hook() *batchv1.Job {
	GinkgoHelper()
	return get(&batchv1.Job{}, addonNamespace, "check")
}

func definition() *apiextensionsv1.CustomResourceDefinition {
	GinkgoHelper()
	return get(&apiextensionsv1.CustomResourceDefinition{}, "", widgetCRD)
}

func publishedRoots() string {
	GinkgoHelper()
	return string(get(&admissionregistrationv1.MutatingWebhookConfiguration{}, "", "widgets").Webhooks[0].ClientConfig.CABundle)
}
