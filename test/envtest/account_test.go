package envtest_test

import (
	"encoding/json"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/apiproxy"
)

var _ = Describe("A bundle under a service account", func() {
	const (
		narrow installer = "narrow"
		manage string    = "get, list, watch, create, patch, delete"
	)
	var elsewhere string
	denied := func(b bundle, mentions ...string) {
		GinkgoHelper()
		b.awaitStalled(v1alpha1.ReasonPermissionDenied, mentions...)
	}

	BeforeEach(func() {
		elsewhere = namespace + "-other"
		ownNamespace().create()
		namespaceNamed(elsewhere).create()
		narrow.may(manage, "", "configmaps")
	})

	It("is installed, watched, repaired, pruned and removed as that ServiceAccount, with rights in one namespace", func() {
		narrow.may(manage, "apps", "deployments")
		narrow.may(manage, "batch", "jobs")
		values := valuesConfigMap("values", "{}")
		values.create()
		chart := withValuesFrom(chartOfObjects(deployment("web"), job("setup").asHook("pre-install")), values)
		b := installSpec(narrow.spec(chart, inline("plain", configMap("a", "one"), configMap("b", "one"))))
		Expect(b.warnings()).To(BeEmpty())

		configMapNamed("a").patch(`data: {mode: edited}`)
		Eventually(configMapNamed).WithArguments("a").Should(haveMode("one"))
		deployment("web").patchSubresource("scale", `spec: {replicas: 5}`)
		Eventually(deployment).WithArguments("web").Should(haveField(".spec.replicas", "1"))
		b.upgradeSpec(narrow.spec(chart, inline("plain", configMap("a", "one"))))
		Expect(configMapNamed("b")).To(beGone())
		requests := cluster.proxy.Requests()

		b.expectIdleReconcile()
		b.expectSilentRestart(configMapNamed("a"))
		b.uninstall()
		Expect([]object{configMapNamed("a"), deployment("web")}).To(HaveEach(beGone()))
		inNamespace := slices.DeleteFunc(append(requests, cluster.proxy.Requests()...), func(r apiproxy.Request) bool {
			return !strings.Contains(r.Path, "/namespaces/"+namespace)
		})
		Expect(inNamespace).To(And(ContainElement(HaveField("Watch", true)), HaveEach(HaveField("As", narrow.user()))))
	})

	It("gets one list of all that it lacks before any write, and goes on once that is granted", func() {
		role := ownObject(rbacV1, "Role", "reader").with(`rules: [{verbs: [get], apiGroups: [""], resources: [pods]}]`)
		b := submitSpec(narrow.spec(inline("main", configMap("a", "one"), deployment("web"), secret("s", "k", "v"), role, widgetCRD(), widget("w"))))
		denied(b, narrow.user()+" lacks", "cluster-wide: get,create,patch on customresourcedefinitions.apiextensions.k8s.io",
			"in namespace "+namespace+": get,list,watch,create,patch,delete on deployments.apps, secrets, widgets."+ownGroup(),
			"delete,escalate on roles.rbac.authorization.k8s.io")
		Expect(b.verdict(Default).Message).NotTo(ContainSubstring("configmaps"))
		Expect(configMapNamed("a")).To(beGone())

		narrow.may(manage, "apps", "deployments")
		narrow.may(manage, "", "secrets, pods")
		narrow.may(manage, "rbac.authorization.k8s.io", "roles")
		narrow.may(manage, ownGroup(), "widgets")
		narrow.mayEverywhere("get, create, patch", "apiextensions.k8s.io", "customresourcedefinitions")
		b.reconcile()
		b.awaitReady()
	})

	It("can use a kind whose CRD the ServiceAccount cannot read", func() {
		widgetCRD().create()
		narrow.may(manage, ownGroup(), "widgets")
		installSpec(narrow.spec(inlineText("main", manifests(widget("w"))+"extra: null\n")))
		Expect(widget("w")).To(exist())
	})

	It("cannot create in another namespace, nor make one", func() {
		stray := configMap("a", "one").in(elsewhere)
		b := submitSpec(narrow.spec(inline("main", stray, namespaceNamed(namespace+"-new"))))
		denied(b, "in namespace "+elsewhere, "on configmaps", "cluster-wide: get,create,patch on namespaces")
		Expect([]object{stray, namespaceNamed(namespace + "-new")}).To(HaveEach(beGone()))
	})

	DescribeTable("cannot read a Secret that the ServiceAccount could not", func(use func(object) v1alpha1.PlatformBundleSpec) {
		hidden := secret("hidden", "values.yaml", "mode: top-secret").in(elsewhere)
		hidden.create()
		b := submitSpec(use(hidden))
		denied(b, narrow.user(), "secrets", elsewhere)
		Expect(report()).To(beGone())
		Expect(b.verdict(Default).Message).NotTo(ContainSubstring("top-secret"))
	},
		Entry("by lookup", func(object) v1alpha1.PlatformBundleSpec {
			return narrow.spec(fromTemplate("main", reporting(`lookup "v1" "Secret" "`+elsewhere+`" "hidden" | toJson`)))
		}),
		Entry("by listing", func(object) v1alpha1.PlatformBundleSpec {
			return narrow.spec(fromTemplate("main", reporting(`lookup "v1" "Secret" "`+elsewhere+`" "" | toJson`)))
		}),
		Entry("as values, even optional ones", func(hidden object) v1alpha1.PlatformBundleSpec {
			chart := withValuesFrom(fromTemplate("main", reporting(".Values.mode")), hidden)
			chart.ValuesFrom[0].Optional = true
			return narrow.spec(chart)
		}),
		Entry("as its CA", func(hidden object) v1alpha1.PlatformBundleSpec {
			narrow.may(manage, "", "secrets")
			spec := narrow.spec(inline("main", configMap("report", "one")))
			spec.Certificates = []v1alpha1.Certificate{hooks.certificate()}
			spec.Authority = &v1alpha1.Authority{SecretRef: new(referenceTo(hidden))}
			return spec
		}),
	)

	It("cannot inject into an object that the ServiceAccount could not change", func() {
		narrow.may(manage, "", "secrets, services")
		narrow.may(manage, "apps", "deployments")
		outside := hooks.validator().createOutside()
		spec := hooks.spec()
		spec.ServiceAccountRef, spec.Certificates[0].InjectInto = narrow.ref(), targets(outside)
		b := submitSpec(spec)
		denied(b, "get,list,watch,patch on validatingwebhookconfigurations")
		Expect(outside).To(trustNothing())

		narrow.mayEverywhere("get, list, watch, patch", "admissionregistration.k8s.io", "validatingwebhookconfigurations")
		b.reconcile()
		b.awaitReady()
		Expect(outside).To(trust(hooks.secret().roots()))
	})

	It("is held to the ServiceAccount's rights by the server, when they are taken away after the preflight", func() {
		binding := narrow.may(manage, "", "secrets")
		b := installSpec(narrow.spec(inline("main", secret("s", "k", "v"))))
		binding.delete()
		Eventually(narrow.can).WithArguments(namespace, "get", "", "secrets").Should(BeFalse())
		Eventually(func(g Gomega) {
			secretNamed("s").delete()
			g.Expect(b.verdict(g)).To(HaveField("Message", mention(narrow.user(), "cannot")))
		}).Should(Succeed())
		Expect(secretNamed("s")).To(beGone())
		b.uninstallWith(v1alpha1.DeletionPolicyOrphan)
	})

	It("goes on repairing while a hook cannot be deleted", func() {
		narrow.may("get, list, watch, create, patch", "batch", "jobs")
		deleting, hook := narrow.may("delete", "batch", "jobs"), job("setup").asHook("post-install").deletedOn("hook-succeeded")
		hook.hold()
		b := submitSpec(narrow.spec(chartOfObjects(configMap("a", "one"), hook)))
		b.awaitWaitingFor(hook.String())
		deleting.delete()
		Eventually(narrow.can).WithArguments(namespace, "delete", "batch", "jobs").Should(BeFalse())
		hook.release()
		b.awaitWaitingFor("its hooks wait", "cannot delete")

		configMapNamed("a").patch(`data: {mode: edited}`)
		Eventually(configMapNamed).WithArguments("a").Should(haveMode("one"))
		narrow.may("delete", "batch", "jobs")
		b.awaitReady()
	})

	It("is warned of rights that only repair and removal need, until they are granted", func() {
		narrow.may("get, create, patch", "", "secrets")
		b := installSpec(narrow.spec(inline("main", secret("s", "k", "v"))))
		Expect(b.warnings()).To(mention("list,watch,delete on secrets"))
		narrow.may("delete, list, watch", "", "secrets")
		b.reconcile()
		Eventually(b.warnings).Should(BeEmpty())
	})

	It("is checked again when its ServiceAccount changes, and is then watched as the new one", func() {
		const other installer = "other"
		b := install(inline("main", configMap("a", "one")))
		b.patch(`spec: {serviceAccountRef: {namespace: %s, name: %s}}`, namespace, other)
		denied(b, other.user(), "configmaps")

		b.patch(`spec: {serviceAccountRef: {name: %s}}`, narrow)
		b.awaitReady()
		forgetRequests()
		configMapNamed("a").patch(`data: {mode: edited}`)
		Eventually(configMapNamed).WithArguments("a").Should(haveMode("one"))
		Expect(writesTo(configMapNamed("a"))).To(HaveEach(HaveField("As", narrow.user())))
		Expect(b.history()).To(HaveLen(1))
	})

	It("does not get the render that another identity has released", func() {
		chart := fromTemplate("main", reporting("randAlphaNum 20"))
		first := install(chart)
		password := must(report().field(".data.mode"))
		first.uninstallWith(v1alpha1.DeletionPolicyOrphan)
		report().delete()

		installSpec(narrow.spec(chart))
		Expect(report()).NotTo(haveMode(password))
	})

	It("does not get the CA of an earlier bundle of its name, and leaves it alone", func() {
		b := installSpec(hooks.spec())
		b.uninstall()
		ca := b.caSecret().uid()

		spec := narrow.spec(inline("main", configMap("a", "one")))
		spec.DeletionPolicy = v1alpha1.DeletionPolicyPurge
		b.submit(spec)
		denied(b, "earlier bundle of this name", "the operator")
		b.uninstall()
		Expect(b.caSecret()).To(haveUID(ca))
	})

	It("leaves no CA that a later bundle of its name would sign with as the operator", func() {
		narrow.may(manage, "", "secrets")
		spec := narrow.spec(inline("main", configMap("a", "one")))
		spec.Certificates = []v1alpha1.Certificate{{Name: "mesh", Namespace: namespace, SecretName: "mine", CA: true}}
		b := installSpec(spec)
		b.uninstall()

		spec.ServiceAccountRef, spec.Certificates[0].SecretName = nil, "cacerts"
		b.submit(spec)
		denied(b, "earlier bundle of this name", narrow.user())
		b.caSecret().delete()
		b.reconcile()
		b.awaitReady()
	})

	It("may count on a role that it binds to the ServiceAccount, but only where it can bind one", func() {
		binding := func(kind string) object {
			return objectNamed(rbacV1, kind, namespace).with(`
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s}
subjects: [{kind: ServiceAccount, namespace: %[1]s, name: %s}]`, namespace, narrow)
		}
		objectNamed(rbacV1, "ClusterRole", namespace).with(`rules: [{verbs: [%s], apiGroups: [apps], resources: [deployments]}]`, manage).create()
		narrow.may(manage+", bind", "rbac.authorization.k8s.io", "rolebindings, clusterroles")
		b := submitSpec(narrow.spec(inline("main", binding("ClusterRoleBinding"), deployment("web"))))
		denied(b, "clusterrolebindings")
		b.changeSpec(narrow.spec(inline("main", binding("RoleBinding").in(namespace), deployment("web").in(elsewhere))))
		denied(b, "in namespace "+elsewhere)
		Expect(b.history()).To(BeEmpty(), "it has claimed nothing")

		b.upgradeSpec(narrow.spec(inline("main", binding("RoleBinding").in(namespace), deployment("web"))))
		b.uninstallWith(v1alpha1.DeletionPolicyOrphan)
	})

	It("reads a new spec while it cannot read a certificate of the old one", func() {
		other := inline("other", configMap("b", "one"))
		other.DeletionPolicy = v1alpha1.DeletionPolicyOrphan
		b := installSpec(certified(other, hooks.certificate()))
		spec := narrow.spec(inline("main", configMap("a", "one")))
		b.patch(`spec: {serviceAccountRef: %s, phases: %s, certificates: null}`,
			must(json.Marshal(spec.ServiceAccountRef)), must(json.Marshal(spec.Phases)))
		b.awaitReady()
		Expect(configMapNamed("a")).To(exist())
	})

	It("is purged without the namespace that it cannot look through", func() {
		narrow.mayEverywhere(manage, "", "configmaps, namespaces")
		made := namespaceNamed(namespace + "-made")
		b := installSpec(narrow.spec(inline("main", made, configMap("a", "one").in(made.name()))))
		b.uninstallWith(v1alpha1.DeletionPolicyPurge)
		Expect(made).To(survive())
	})

	It("is uninstalled after its namespace has gone, with the ServiceAccount's rights", func() {
		b := installSpec(narrow.spec(inline("main", configMap("a", "one"))))
		ownNamespace().delete()
		Eventually(ownNamespace).Should(beGone())
		b.uninstall()
	})

	It("is the only kind that runs under --require-service-account", func() {
		before := install(inline("main", configMap("before", "one")))
		cluster.runOperatorWith("--require-service-account")
		refused := submit(inline("main", configMap("refused", "one")))
		refused.awaitStalled(v1alpha1.ReasonServiceAccountRequired, "spec.serviceAccountRef")
		Expect(configMapNamed("refused")).To(beGone())
		refused.uninstall()

		before.delete()
		before.awaitStalled(v1alpha1.ReasonServiceAccountRequired, "to uninstall")
		Expect(configMapNamed("before")).To(survive())
		before.patch(`spec: {serviceAccountRef: {namespace: %s, name: %s}}`, namespace, narrow)
		Eventually([]object{before.object, configMapNamed("before")}).Should(HaveEach(beGone()))
	})
})
