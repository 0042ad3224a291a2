package envtest_test

import (
	"encoding/json"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A password that a denial quotes", func() {
	var (
		b         bundle
		old, next string
	)
	setPassword := func(password string) { secret("values", "values.yaml", "password: "+password).write() }
	// deny refuses an operation on the report, with a message that quotes its live and its new form.
	deny := func(operation string) {
		objectNamed(admissionV1, "ValidatingAdmissionPolicy", namespace).with(`
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [%s], resources: [configmaps], resourceNames: [report]}]
  validations:
  - expression: "false"
    messageExpression: "'frozen at ' + oldObject.data.mode + (object == null ? '' : ', not ' + object.data.mode)"`,
			namespace, operation).createOutside()
		objectNamed(admissionV1, "ValidatingAdmissionPolicyBinding", namespace).
			with(`spec: {policyName: %s, validationActions: [Deny]}`, namespace).createOutside()
		Eventually(func() error {
			if operation == "DELETE" {
				return cluster.Delete(ctx, report().live(), client.DryRunAll)
			}
			return cluster.Update(ctx, report().live(), client.DryRunAll)
		}).Should(MatchError(mention("frozen at")))
	}
	expectHidden := func() {
		GinkgoHelper()
		Eventually(b.verdict).Should(HaveField("Message", mention("frozen at [redacted]")))
		shown := string(must(json.Marshal(b.status()))) + string(must(json.Marshal(b.events()))) + cluster.operatorLog()
		Expect(shown).NotTo(Or(mention(old), mention(next)))
	}
	BeforeEach(func() {
		old, next = uniqueName("old-word"), uniqueName("next-word")
		ownNamespace().create()
		setPassword(old)
		b = install(withValuesFrom(fromTemplate("app", reporting(".Values.password")), secretNamed("values")))
	})

	It("stays hidden once it is replaced, also if that happens while the operator is down", func() {
		deny("UPDATE")
		cluster.whileOperatorIsDown(func() { setPassword(next) })
		expectHidden()
	})

	It("stays hidden in an uninstall after a restart", func() {
		deny("DELETE")
		cluster.whileOperatorIsDown(b.delete)
		expectHidden()
	})

	It("stays hidden when it is a hook that cannot be deleted", func() {
		template := reporting(".Values.password")
		hook := strings.Replace(template, "name: report", "name: report, annotations: {helm.sh/hook: pre-upgrade}", 1)
		Expect(hook).NotTo(Equal(template))
		b.upgrade(withValuesFrom(fromTemplate("app", hook), secretNamed("values")))
		deny("DELETE")
		setPassword(next)
		expectHidden()
	})

	DescribeTable("stays hidden, also after a restart and in the plugin, when it is short and",
		func(key, expression string) {
			b.upgrade(fromTemplate("app", "{{ $p := "+expression+" }}\n"+reporting("$p")+
				"\n---\n{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {"+key+": {{ $p | quote }} } }"))
			old = must(report().field(".data.mode"))
			Expect(kubectlBundle("get", "manifest", b.name()).output()).To(And(mention("[redacted]"), Not(mention(old))))
			deny("DELETE")
			cluster.whileOperatorIsDown(b.delete)
			expectHidden()
		},
		Entry("under a key that says so", "password", `"qzxjv"`),
		Entry("generated", "cookie", `randAlpha 6`),
	)

	It("stays hidden in a rollback to it", func() {
		setPassword(next)
		b.awaitSourceChange()
		deny("UPDATE")
		b.patch(`metadata: {annotations: {%s: now}}`, v1alpha1.RollbackAnnotation)
		expectHidden()
	})
})
