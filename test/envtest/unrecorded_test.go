package envtest_test

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("An apply that a crash kept out of the state", func() {
	phases := func(mode string, late object) []v1alpha1.Phase {
		gate := deployment("gate").with(`spec: {template: {metadata: {annotations: {mode: %s}}}}`, mode)
		return []v1alpha1.Phase{phase("first", inline("gate", gate)), phase("second", inline("late", late))}
	}
	// crashAfterApplying leaves the cluster as an operator does that dies between its apply of an object and its save.
	crashAfterApplying := func(b bundle, late object, meanwhile func()) {
		GinkgoHelper()
		deployment("gate").hold()
		b.changePhases(phases("new", late)...)
		b.awaitWaitingFor(deployment("gate").String())
		cluster.whileOperatorIsDown(func() {
			labelled := late.with(`metadata: {labels: {%s: %s}}`, v1alpha1.BundleLabel, b.name())
			Expect(labelled.applyAs(v1alpha1.FieldManager, client.ForceOwnership)).To(Succeed())
			meanwhile()
		})
	}
	requestRollback := func(b bundle) { b.patch(`metadata: {annotations: {%s: now}}`, v1alpha1.RollbackAnnotation) }

	DescribeTable("is undone in its turn, and is no drift", func(policy v1alpha1.DriftPolicy, goBack func(bundle)) {
		b := installSpec(v1alpha1.PlatformBundleSpec{DriftPolicy: policy, Phases: phases("old", configMap("late", "old"))})
		crashAfterApplying(b, configMap("late", "new"), func() { goBack(b) })
		Eventually(deployment).WithArguments("gate").Should(haveField(".spec.template.metadata.annotations.mode", "old"))
		steadily(configMapNamed, "late").Should(haveMode("new"))

		deployment("gate").release()
		Eventually(configMapNamed).WithArguments("late").Should(haveMode("old"))
		Expect(b.events()).NotTo(ContainElement(HaveField("Message", ContainSubstring("has drifted"))))
	},
		Entry("by a rollback", v1alpha1.DriftPolicyCorrect, requestRollback),
		Entry("by the old spec, though drift is only reported", v1alpha1.DriftPolicyReport, func(b bundle) {
			b.changePhases(phases("old", configMap("late", "old"))...)
		}),
	)

	It("stays in a rollback if it is a CRD's", func() {
		b := installPhases(phases("old", widgetCRD().with(`metadata: {annotations: {mode: old}}`))...)
		crashAfterApplying(b, widgetCRD().with(`metadata: {annotations: {mode: new}}`), func() { requestRollback(b) })
		deployment("gate").release()
		b.awaitStalled(v1alpha1.ReasonRolledBack)
		Expect(widgetCRD()).To(haveField(".metadata.annotations.mode", "new"))
	})
})

var _ = Describe("An uninstall whose finalizer cannot be removed", func() {
	It("does not store the state again", func() {
		b := install(chartOfObjects(configMap("a", "one"), job("bye").asHook("pre-delete")))
		binding := objectNamed(admissionV1, "ValidatingAdmissionPolicyBinding", namespace).with(
			`spec: {policyName: %s, validationActions: [Deny]}`, namespace)
		objectNamed(admissionV1, "ValidatingAdmissionPolicy", namespace).with(`
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [platformbundle.io], apiVersions: ["*"], operations: [UPDATE], resources: [platformbundles], resourceNames: [%s]}]
  validations: [{expression: "false"}]`, b.name()).create()
		binding.create()
		Eventually(func() error {
			return cluster.Patch(ctx, b.manifest.DeepCopy(), mergePatch(`metadata: {annotations: {a: b}}`), client.DryRunAll)
		}).ShouldNot(Succeed())

		forgetRequests()
		b.delete()
		for range 3 { // Each pass after the first finds the state gone.
			sent := len(writes())
			Eventually(func() []string { return writes()[sent:] }).
				Should(ContainElement(HavePrefix(http.MethodPatch + " " + b.path() + " ")))
			Expect(b.stateSecrets()).To(BeEmpty())
		}
		binding.delete()
		Eventually(b.isGone).Should(BeTrue())
		Expect(writes()).NotTo(ContainElement(HavePrefix(http.MethodPost + " /api/v1/namespaces/" + operatorNamespace + "/secrets")))
	})
})

var _ = Describe("A rollback after a restart", func() {
	It("does not run again an expired Job that the rollout had not reached", func() {
		phases := func(mode string) []v1alpha1.Phase {
			const template = `spec: {template: {metadata: {annotations: {mode: %s}}}}`
			setup := job("setup").with(`spec: {ttlSecondsAfterFinished: 60}`).with(template, mode)
			return []v1alpha1.Phase{phase("first", inline("gate", deployment("gate").with(template, mode))), phase("second", inline("setup", setup))}
		}
		b := installPhases(phases("old")...)
		cluster.whileOperatorIsDown(func() {
			Expect(cluster.Delete(ctx, job("setup").live(), client.PropagationPolicy(metav1.DeletePropagationBackground))).To(Succeed())
		})
		deployment("gate").hold()
		b.changePhases(phases("new")...)
		b.awaitWaitingFor(deployment("gate").String())

		b.patch(`metadata: {annotations: {%s: now}}`, v1alpha1.RollbackAnnotation)
		Eventually(deployment).WithArguments("gate").Should(haveField(".spec.template.metadata.annotations.mode", "old"))
		deployment("gate").release()
		b.awaitStalled(v1alpha1.ReasonRolledBack)
		Expect(job("setup")).To(beGone())
	})
})
