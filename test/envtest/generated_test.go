package envtest_test

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A password that a chart generates", func() {
	const passwordChart = "testdata/generated-password/chart"
	db := func() object { return secretNamed("db") }
	keyOf := func(key string) string {
		GinkgoHelper()
		return string(must(base64.StdEncoding.DecodeString(must(db().field(".data." + key)))))
	}
	named := func(name string, c v1alpha1.Component) v1alpha1.Component {
		c.Name, c.ReleaseName = name, "db"
		return c
	}
	// withPods has two passwords with their checksum on one workload, a rollme on another, and a certificate.
	withPods := func() v1alpha1.Component {
		annotated := func(name, value string) object {
			return deployment(name).with(`spec: {template: {metadata: {annotations: {restart: %s}}}}`, value)
		}
		dir := chartDir(reporting(".Values.mode") + "---\n" + strings.NewReplacer(
			"SUM", `s{{ include (print .Template.BasePath "/db.yaml") . | sha256sum }}`,
			"ROLLME", `r{{ randAlphaNum 5 }}`,
			"ROOT", `{{ (genCA "ca" 365).Cert | b64enc }}`,
		).Replace(manifests(annotated("web", "SUM"), annotated("cron", "ROLLME"),
			secretNamed("tls").with(`data: {ca: ROOT}`))))
		addToChart(dir, "templates/db.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n"+
			"stringData: {password: {{ randAlphaNum 24 | quote }}, token: {{ uuidv4 }}}\n")
		return inMode("a", named("app", fromChartDir("app", dir)))
	}
	beAtGeneration := func(generation string) OmegaMatcher { return haveField(".metadata.generation", generation) }
	regenerate := func(b bundle, path string) pluginCall {
		return kubectlBundle("regenerate", b.name(), namespace+"/"+path)
	}

	It("outlives an upgrade, a rename and a reinstall, while what the user sets wins", func() {
		chart := named("app", fromChartDir("app", passwordChart))
		b := install(chart)
		password := keyOf("password")
		expectKept := func(note, login string) {
			GinkgoHelper()
			Expect(keyOf("password")).To(Equal(password))
			Expect(keyOf("url")).To(Equal("postgres://app:" + password + "@db/" + note))
			Expect(keyOf("htpasswd")).To(HavePrefix(login + ":"))
		}

		chart = withValues(chart, "{note: two, login: second}")
		b.upgrade(chart)
		expectKept("two", "second")

		By("renaming the component")
		data := must(db().field(".data"))
		b.upgrade(named("renamed", chart))
		Expect(db()).To(haveField(".data", data))

		By("deleting the bundle, restarting the operator and applying it again")
		b.uninstallWith(v1alpha1.DeletionPolicyOrphan)
		cluster.restartOperator()
		b = install(withValues(chart, "{note: three, login: third}"))
		expectKept("three", "third")

		By("setting a password, and unsetting it")
		password = "chosen"
		b.upgrade(withValues(chart, "{password: chosen}"))
		expectKept("one", "first")
		b.upgrade(withValues(chart, "{note: four}"))
		expectKept("four", "first")
	})

	It("follows its key, its Secret and its component to their new names", func() {
		chart := fromTemplate("app", "apiVersion: v1\nkind: Secret\n"+
			"metadata: {name: {{ .Release.Name }}{{ .Values.suffix }} }\n"+
			"stringData: { {{ .Values.key }}: {{ randAlphaNum 24 | quote }} }\n")
		b := install(withValues(chart, "{key: postgresql-password}"))
		password := must(secretNamed("app").field(".data.postgresql-password"))

		b.upgrade(withValues(chart, "{key: password}"))
		Expect(secretNamed("app")).To(haveField(".data.password", password))

		chart = withValues(chart, "{key: password, suffix: -auth}")
		b.upgrade(chart)
		Expect(secretNamed("app-auth")).To(haveField(".data.password", password))

		chart.Name = "renamed"
		b.upgrade(chart)
		Expect(secretNamed("renamed-auth")).To(haveField(".data.password", password))
		b.expectIdleReconcile()
	})

	It("restarts nothing at a move or after lost state, and at an upgrade only what the chart means to", func() {
		chart, web, cron, tls := withPods(), deployment("web"), deployment("cron"), secretNamed("tls")
		first := install(chart)
		data, ca := must(db().field(".data")), must(tls.field(".data"))

		first.uninstallWith(v1alpha1.DeletionPolicyOrphan)
		b := install(chart)
		cluster.whileOperatorIsDown(b.loseState)
		b.reconcile()
		b.awaitReady()
		Expect([]object{web, cron}).To(HaveEach(And(belongTo(b), beAtGeneration("1"))))
		Expect(tls).To(haveField(".data", ca))

		p := b.rollOutAsPlanned(specOfComponents(inMode("b", chart)))
		Expect(p.Changes).To(ConsistOf(planned("update", cron), planned("update", tls), planned("update", report())))
		Expect(db()).To(haveField(".data", data))
		Expect(web).To(beAtGeneration("1"))
	})

	DescribeTable("is taken from the cluster when a Helm release is adopted", func(values, note string) {
		chart := named("app", fromChartDir("app", passwordChart))
		helm3.install(chart, passwordChart)
		db().patch(`stringData: {password: changed-by-hand}`)

		install(adopting(withValues(chart, values)))
		Expect(keyOf("password")).To(Equal("changed-by-hand"))
		Expect(keyOf("url")).To(Equal("postgres://app:changed-by-hand@db/" + note))
	},
		Entry("as it is", "{}", "one"),
		Entry("with other values", "{note: two}", "two"),
	)

	It("stays in a hook's Secret, even one that is deleted after its run", func() {
		hook := secretNamed("db").with(`stringData: {password: "p{{ $p }}"}`).asHook("pre-install,pre-upgrade").
			deletedOn("hook-succeeded")
		chart := fromTemplate("app", "{{ $p := randAlphaNum 24 }}\n"+reporting("print $p .Values.mode")+"---\n"+
			manifests(hook))
		b := install(inMode("a", chart))
		password := strings.TrimSuffix(must(report().field(".data.mode")), "a")
		Expect(db()).To(beGone())

		b.upgrade(inMode("b", chart))
		Expect(report()).To(haveMode(password + "b"))
	})

	It("is not replaced while the bundle's ServiceAccount cannot read it", func() {
		const account installer = "installer"
		ownNamespace().create()
		account.may("list, watch, create, patch, delete", "", "secrets")
		reading := account.may("get", "", "secrets")
		chart := named("app", fromChartDir("app", passwordChart))
		b := installSpec(account.spec(chart))
		data := must(db().field(".data"))
		reading.delete()
		Eventually(account.can).WithArguments(namespace, "get", "", "secrets").Should(BeFalse())

		b.changeSpec(account.spec(withValues(chart, "note: two")))
		b.awaitStalled(v1alpha1.ReasonPermissionDenied, db().String())
		Expect(db()).To(haveField(".data", data))
		account.may("get", "", "secrets")
	})

	It("is regenerated once on request, which a rollback undoes only if that is all that it can mean", func() {
		chart, web := withPods(), deployment("web")
		b := install(chart)
		first, token := keyOf("password"), keyOf("token")

		Expect(regenerate(b, "db/absent").exitsWith(1).stderr).To(mention("no chart", "key absent of "+db().String()))
		Expect(regenerate(b, "db/a/b").run().stderr).To(mention("NAMESPACE/SECRET/KEY"))
		Expect(b.history()).To(HaveLen(1))

		regenerate(b, "db/password").exitsWith(0)
		Expect(keyOf("password")).To(And(HaveLen(len(first)), Not(Equal(first))))
		Expect(keyOf("token")).To(Equal(token))
		Expect(web).To(beAtGeneration("2"))
		Expect(b.history()).To(HaveExactElements(HaveField("Cause", v1alpha1.CauseRegenerate), Not(BeZero())))
		Expect(b.warnings()).To(BeEmpty())
		b.expectIdleReconcile()

		kubectlBundle("rollback", b.name()).exitsWith(0)
		Expect(keyOf("password")).To(Equal(first))

		By("regenerating along with an upgrade")
		b.patch(`{metadata: {annotations: {%s: %q}}, spec: {phases: %s}}`, v1alpha1.RegenerateAnnotation, namespace+
			"/db@2",
			must(json.Marshal(specOfComponents(inMode("b", chart)).Phases)))
		b.awaitReady()
		data := must(db().field(".data"))
		Expect([]string{keyOf("password"), keyOf("token")}).NotTo(ContainElement(BeElementOf(first, token)))
		Expect(kubectlBundle("rollback", b.name()).exitsWith(1).stderr).To(mention("regenerated", db().String()))

		By("staying the same in the next upgrade, and after lost state")
		b.upgrade(inMode("c", chart))
		cluster.whileOperatorIsDown(b.loseState)
		b.reconcile()
		b.awaitReady()
		Expect(db()).To(haveField(".data", data))
	})

	It("shows in the plan when it is regenerated, but not with its value", func() {
		chart := named("app", fromChartDir("app", passwordChart))
		b := submitWithOptions(`approval: Manual`, chart)
		installed := b.approveAndAwait("")
		old, change := keyOf("password"), "key password of "+db().String()

		regenerate(b, "db/password").run()
		Expect(b.awaitPendingPlan(installed).Changes).To(ConsistOf("regenerate "+change,
			"update "+db().String()+" (a value changes)"))

		By("withdrawing the request")
		b.patch(`metadata: {annotations: {%s: null}}`, v1alpha1.RegenerateAnnotation)
		b.awaitReady()

		regenerate(b, "db/password").run()
		digest := b.awaitPendingPlan(installed).Digest
		cluster.restartOperator()
		b.reconcile()
		shown := kubectlBundle("plan", b.name()).exitsWith(1).stdout
		Expect(keyOf("password")).To(Equal(old))
		Expect(b.approveAndAwait(installed)).To(Equal(digest))
		password := keyOf("password")
		Expect(keyOf("url")).To(And(mention(password), Not(mention(old))))
		Expect(shown).To(And(mention("regenerated", change), Not(mention(old)), Not(mention(password))))
	})
})
