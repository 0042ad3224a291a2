package envtest_test

import (
	"fmt"
	"net/http"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

func podSecurityPolicy() object {
	return objectNamed("policy/v1beta1", "PodSecurityPolicy", "restricted").with(`spec: {privileged: false}`)
}

var _ = Describe("Manifests of removed APIs", func() {
	const (
		pods = `template: {metadata: {labels: {app: old}}, spec: {containers: [{name: main, image: "registry.example.com/app:1"}]}}`
		hook = `webhooks: [{name: old.example.com, clientConfig: {service: {namespace: default, name: absent}}}]`
		role = `rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]`
	)
	oldDeployment := func() object { return ownObject("extensions/v1beta1", "Deployment", "old").with(`spec: {%s}`, pods) }

	DescribeTable("install with the meaning that they had, and are listed in the warnings",
		func(kind, from, to, body, path, value string) {
			old := objectNamed(from, kind, "old").with("%s", body)
			b := install(inline("app", old))
			Expect(old.with(`apiVersion: %s`, to).in(namespace)).To(And(belongTo(b), haveField(path, value)))
			Expect(b.status().Warnings).To(ContainElement(And(mention(kind, old.name(), from), HaveSuffix(" "+to))))
		},
		func(kind, from, _, _, _, _ string) string { return kind + " of " + from },
		Entry(nil, mutatingKind, "admissionregistration.k8s.io/v1beta1", admissionV1, hook, ".webhooks[0].timeoutSeconds", "30"),
		Entry(nil, validatingKind, "admissionregistration.k8s.io/v1beta1", admissionV1, hook, ".webhooks[0].failurePolicy", "Ignore"),
		Entry(nil, "APIService", "apiregistration.k8s.io/v1beta1", "apiregistration.k8s.io/v1",
			`{metadata: {name: v1.old.example.com}, spec: {group: old.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 10}}`,
			".spec.versionPriority", "10"),
		Entry(nil, "ClusterRole", "rbac.authorization.k8s.io/v1beta1", "rbac.authorization.k8s.io/v1", role, ".rules[0].verbs[0]", "get"),
		Entry(nil, "RoleBinding", "rbac.authorization.k8s.io/v1beta1", "rbac.authorization.k8s.io/v1",
			`{roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User, name: alice}]}`, ".subjects[0].name", "alice"),
		Entry(nil, "Ingress", "extensions/v1beta1", "networking.k8s.io/v1",
			`spec: {backend: {serviceName: web, servicePort: http}}`, ".spec.defaultBackend.service.port.name", "http"),
		Entry(nil, "Ingress", "networking.k8s.io/v1beta1", "networking.k8s.io/v1",
			`spec: {rules: [{http: {paths: [{path: /, backend: {serviceName: web, servicePort: 80}}]}}]}`,
			".spec.rules[0].http.paths[0].pathType", "ImplementationSpecific"),
		Entry(nil, "IngressClass", "networking.k8s.io/v1beta1", "networking.k8s.io/v1",
			`spec: {controller: example.com/edge}`, ".spec.controller", "example.com/edge"),
		Entry(nil, "PodDisruptionBudget", "policy/v1beta1", "policy/v1",
			`spec: {minAvailable: 1, selector: {}}`, ".spec.selector.matchExpressions[0].operator", "Exists"),
		Entry(nil, "CronJob", "batch/v1beta1", "batch/v1",
			`spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}}}`,
			".spec.schedule", "@daily"),
		Entry(nil, "PriorityClass", "scheduling.k8s.io/v1beta1", "scheduling.k8s.io/v1", `value: 1000`, ".value", "1000"),
		Entry(nil, "StorageClass", "storage.k8s.io/v1beta1", "storage.k8s.io/v1", `provisioner: example.com/disks`, ".provisioner", "example.com/disks"),
		Entry(nil, "CSIDriver", "storage.k8s.io/v1beta1", "storage.k8s.io/v1", `spec: {podInfoOnMount: true}`, ".spec.podInfoOnMount", "true"),
		Entry(nil, "HorizontalPodAutoscaler", "autoscaling/v2beta1", "autoscaling/v2",
			`spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 3,
  metrics: [{type: Resource, resource: {name: cpu, targetAverageUtilization: 55}}]}`, ".spec.metrics[0].resource.target.averageUtilization", "55"),
		Entry(nil, "HorizontalPodAutoscaler", "autoscaling/v2beta2", "autoscaling/v2",
			`spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 3}`, ".spec.maxReplicas", "3"),
		Entry(nil, "Deployment", "extensions/v1beta1", "apps/v1", "spec: {"+pods+"}", ".spec.strategy.rollingUpdate.maxUnavailable", "1"),
		Entry(nil, "Deployment", "apps/v1beta1", "apps/v1", "spec: {"+pods+"}", ".spec.revisionHistoryLimit", "2"),
		Entry(nil, "DaemonSet", "extensions/v1beta1", "apps/v1", "spec: {"+pods+"}", ".spec.updateStrategy.type", "OnDelete"),
		Entry(nil, "StatefulSet", "apps/v1beta2", "apps/v1",
			"spec: {serviceName: old, selector: {matchLabels: {app: old}}, "+pods+"}", ".spec.updateStrategy.type", "RollingUpdate"),
		Entry(nil, "NetworkPolicy", "extensions/v1beta1", "networking.k8s.io/v1",
			`spec: {podSelector: {matchLabels: {app: old}}}`, ".spec.podSelector.matchLabels.app", "old"),
	)

	It("give a CRD without a schema that still keeps every field, and are silent afterwards", func() {
		b := install(fromOwnTestdata("removed-api-version/v1.yaml"))
		crd := testdataCRD()
		Expect(b.warnings()).To(mention(crd.String(), "apiextensions.k8s.io/v1beta1"))
		anything := testdataWidget().with(`spec: {any: {thing: kept}}`)
		anything.create()
		Expect(anything).To(haveField(".spec.any.thing", "kept"))

		b.expectIdleReconcile()
		b.expectSilentRestart(configMapNamed("settings"))
		Expect(b.warnings()).To(mention(crd.String()))
	})

	It("share one warning, which names three and counts the rest", func() {
		var roles []object
		for _, name := range []string{"a", "b", "c", "d", "e"} {
			roles = append(roles, ownObject("rbac.authorization.k8s.io/v1beta1", "Role", name).with(role))
		}
		b := install(inline("app", roles...))
		Expect(b.status().Warnings).To(HaveExactElements(And(
			mention(roles[0].String(), roles[1].String(), roles[2].String(), "2 more"), Not(mention(roles[3].String())),
		)))
	})

	It("are converted in a chart too, with each difference of meaning after the conversion", func() {
		b := install(fromTemplate("app", manifests(oldDeployment().with(`spec: {rollbackTo: {revision: 1}}`))))
		Expect(b.status().Warnings).To(HaveExactElements(
			mention(oldDeployment().String(), "extensions/v1beta1", "apps/v1"),
			mention(oldDeployment().String(), "spec.selector"),
			mention(oldDeployment().String(), "spec.rollbackTo"),
		))
	})

	It("keep their objects, and lose their warning, when they are brought up to date", func() {
		b, current := install(inline("app", oldDeployment())), deployment("old")
		uid := current.uid()
		b.upgrade(inline("app", current))
		Expect(current).To(And(haveUID(uid), haveField(".spec.strategy.rollingUpdate.maxUnavailable", "25%")))
		Expect(b.warnings()).To(BeEmpty())
	})

	DescribeTable("are refused before any write, with the remedy, if they",
		func(culprit func() object, remedy string) {
			b := submitPhases(phase("first", inline("app", configMap("settings", "a"))), phase("last", inline("old", culprit())))
			b.awaitStalled(v1alpha1.ReasonManifestInvalid, culprit().String(), remedy)
			Expect(objectWrites()).To(BeEmpty())
		},
		Entry("have no successor", podSecurityPolicy, "Pod Security Admission"),
		Entry("cannot be converted", func() object { return oldDeployment().with(`spec: {template: {metadata: null}}`) }, "spec.selector"),
	)

	It("are refused with a webhook that only a removed version would call, until a patch adds a rule", func() {
		server := newWebhookServer("127.0.0.1")
		guard := webhookConfiguration(validatingKind, "deployments",
			fmt.Sprintf("{url: %q, caBundle: %q}", server.listen("127.0.0.1:0"), server.caBundle))
		webhook := guard.manifest.Object["webhooks"].([]any)[0].(map[string]any)
		webhook["matchPolicy"] = "Equivalent"
		webhook["rules"] = append(webhook["rules"].([]any), map[string]any{
			"apiGroups": []any{"extensions", "apps"}, "apiVersions": []any{"v1beta1"},
			"resources": []any{"deployments"}, "operations": []any{"CREATE"},
		}, map[string]any{
			"apiGroups": []any{""}, "apiVersions": []any{"v1"},
			"resources": []any{"limitranges"}, "operations": []any{"CREATE"},
		})
		calledFor := func(o object) error { return dryRunCounted(o, &server.reviews) }

		By("showing that the API server would not call it")
		ownNamespace().create()
		guard.create()
		Eventually(calledFor).WithArguments(guardedObject()).Should(Succeed())
		Expect(calledFor(deployment("probe"))).To(MatchError(mention("without a call")))
		guard.delete()

		old := inline("app", guard.with(`apiVersion: admissionregistration.k8s.io/v1beta1`))
		b := submit(old)
		b.awaitStalled(v1alpha1.ReasonManifestInvalid, guard.String(), "deployments of apps/v1", "patch")
		b.upgrade(withOptions(old, `
patches:
- target: {kind: ValidatingWebhookConfiguration}
  patch: |
    - op: add
      path: /webhooks/0/rules/-
      value: {apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}`))
		Eventually(calledFor).WithArguments(deployment("probe")).Should(Succeed())
	})

	Describe("as they were published", func() {
		const system = "istio-system"
		BeforeEach(useNewCluster)

		It("install Istio 1.14.6", func() {
			b := install(inNamespace(system, fromCorpus("istio", "istio-1.14.6.yaml")))
			converted := []object{
				objectNamed("policy/v1", "PodDisruptionBudget", system+"/istiod"),
				objectNamed("autoscaling/v2", "HorizontalPodAutoscaler", system+"/istiod"),
			}
			Expect(converted).To(HaveEach(belongTo(b)))
			Expect(b.warnings()).To(mention(converted[0].String(), "policy/v1beta1", converted[1].String(), "autoscaling/v2beta2"))
			Expect(b.snapshot()).To(HaveLen(50+1), "the file's objects and their Namespace")
			b.expectIdleReconcile()
		})

		It("install Istio 1.4.10", func() {
			b := install(fromCorpus("istio", "istio-1.4.10.yaml"))
			Expect(b.snapshot()).To(HaveLen(104))
			Expect(b.warnings()).To(mention("apiextensions.k8s.io/v1beta1", "20 more",
				"admissionregistration.k8s.io/v1beta1", "sideEffects", "autoscaling/v2beta1", "policy/v1beta1"))
			Expect(objectNamed("config.istio.io/v1alpha2", "handler", system+"/prometheus")).
				To(haveField(".spec.params.metrics[0].name", "requests_total"))
			b.expectIdleReconcile()
		})

		It("install the CRDs of the Istio operator and of Selkies, which go on validating", func() {
			b := install(fromCorpus("istio", "istio-operator-crd-v1beta1-1.4.10.yaml"),
				fromCorpus("selkies", "selkies-pod-broker-crd-v1beta1-3a5c0bf.yaml"))
			Expect(b.warnings()).To(mention(
				"istiocontrolplanes.install.istio.io", "brokerappconfigs.gcp.solutions", "brokerappuserconfigs.gcp.solutions"))

			mesh := objectNamed("install.istio.io/v1alpha2", "IstioControlPlane", "default/mesh").with(`spec: {profile: demo}`)
			mesh.create()
			Expect(mesh).To(haveField(".spec.profile", "demo"))
			incomplete := objectNamed("gcp.solutions/v1", "BrokerAppConfig", "default/app").with(`spec: {name: app}`)
			Eventually(incomplete.applyAs).WithArguments(someoneElse).Should(MatchError(mention("spec.displayName: Required")))
			b.expectIdleReconcile()
		})

		It("install kapp-controller v0.20.0-rc.1, once its aggregated API answers", func() {
			api := objectNamed("apiregistration.k8s.io/v1", "APIService", "v1alpha1.data.packaging.carvel.dev")
			backend := service("packaging-api").in("kapp-controller")
			b := submit(fromCorpus("kapp", "kapp-controller-v0.20.0-rc.1.yaml"))
			b.awaitWaitingFor(api.String())
			Eventually([]object{api, backend}).Should(HaveEach(exist()))

			// The stand-in cannot have port 443. The Service gets a second port, and the APIService is pointed at that, by
			// setting only fields that the file leaves open.
			backend.patch(`spec: {ports: [{name: stand-in, port: %s}, {name: https, port: 443, targetPort: api}]}`, standInPort)
			discovery := http.NewServeMux()
			discovery.HandleFunc("GET /apis/{group}/{version}", describeAPI)
			namespace = backend.manifest.GetNamespace() // The endpoint belongs beside the Service.
			api.patch(`spec: {service: {port: %s}, caBundle: %q}`, standInPort, standInFor(backend, discovery))

			b.awaitReady()
			Expect(callAggregatedAPI(api)).To(Succeed())
			Expect(b.warnings()).To(mention("apiextensions.k8s.io/v1beta1", "2 more"))
			Expect(slices.Concat(writesTo(api), writesTo(backend))).To(HaveLen(2), "each is written once")
			b.expectIdleReconcile()
		})
	})
})
