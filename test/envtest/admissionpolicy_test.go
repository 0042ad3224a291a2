package envtest_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// describeAdmissionPolicy needs a cluster that has the chart installed.
func describeAdmissionPolicy() {
	const (
		writeBundles = `{apiGroups: [platformbundle.io], resources: ["*"], verbs: ["*"]}`
		anOwner      = `metadata: {ownerReferences: [{apiVersion: v1, kind: Namespace, name: x, uid: 00000000-0000-0000-0000-000000000001}]}`
	)
	var (
		b bundle
		// All may write bundles. The owner may impersonate the bundle's ServiceAccount, and the neighbour another.
		owner, neighbour client.Client
	)
	userWhoImpersonates := func(account object) client.Client {
		user := uniqueName("user")
		grantRule(user, "", writeBundles)
		grantRule(user, account.manifest.GetNamespace(),
			fmt.Sprintf(`{apiGroups: [""], resources: [serviceaccounts], resourceNames: [%s], verbs: [impersonate]}`, account.name()))
		return client.NewDryRunClient(clientOfUser(user))
	}
	beDenied := func(action, account string) OmegaMatcher {
		return And(MatchError(apierrors.IsForbidden, "IsForbidden"), MatchError(mention("may not "+action+" this bundle", account, "impersonate")))
	}
	create := func(c client.Client, accountRef string) error {
		return c.Create(ctx, objectNamed(v1alpha1.GroupVersion.String(), "PlatformBundle", "proposed").with(
			`spec: {serviceAccountRef: %s, phases: [{name: main, components: [{name: app, source: {inline: "{}"}}]}]}`, accountRef).manifest)
	}
	patch := func(c client.Client, text string) error {
		return c.Patch(ctx, b.manifest.DeepCopy(), mergePatch("%s", text))
	}
	ref := func(name string) string { return fmt.Sprintf(`{namespace: %s, name: %s}`, namespace, name) }

	BeforeEach(func() {
		ownNamespace().create()
		installer := ownObject("v1", "ServiceAccount", "installer")
		installer.create()
		grantRule(userOfAccount(installer), namespace, `{apiGroups: [""], resources: [configmaps], verbs: ["*"]}`)
		owner, neighbour = userWhoImpersonates(installer), userWhoImpersonates(ownObject("v1", "ServiceAccount", "other"))
		Eventually(create).WithArguments(neighbour, "null").ShouldNot(Succeed(), "the policy has not taken effect")

		account := referenceTo(installer)
		b = submitSpec(v1alpha1.PlatformBundleSpec{
			ServiceAccountRef: &account, Phases: []v1alpha1.Phase{phase("main", inline("app", configMap("settings", "on")))},
		})
		b.awaitReady()
	})

	It("lets only those who may impersonate a ServiceAccount name it, and takes no ServiceAccount to be the operator's own", func() {
		const own = operatorNamespace + "/" + operatorName
		Expect(create(owner, ref("installer"))).To(Succeed())
		Expect(create(neighbour, ref("installer"))).To(beDenied("create", namespace+"/installer"))
		Expect(create(owner, `{namespace: kube-system, name: installer}`)).To(beDenied("create", "kube-system/installer"))
		Expect(create(owner, "null")).To(And(beDenied("create", own), MatchError(ContainSubstring("spec.serviceAccountRef"))))
		Expect(create(userWhoImpersonates(operatorAccount()), "null")).To(Succeed())

		By("asking for both the old and the new ServiceAccount")
		move := `spec: {serviceAccountRef: ` + ref("other") + `}`
		Expect(patch(owner, move)).To(beDenied("change the spec of", namespace+"/other"))
		Expect(patch(neighbour, move)).To(beDenied("change the spec of", namespace+"/installer"))
		Expect(patch(owner, `spec: {serviceAccountRef: null}`)).To(beDenied("change the spec of", own))
		Expect(patch(client.NewDryRunClient(cluster), move)).To(Succeed())
	})

	It("guards a change of an owner reference that keeps its UID", func() {
		const owner = `metadata: {ownerReferences: [{apiVersion: v1, kind: Namespace, name: %s, uid: %s}]}`
		b.patch(owner, namespace, ownNamespace().uid())
		Expect(patch(neighbour, fmt.Sprintf(owner, "absent", ownNamespace().uid()))).To(MatchError(ContainSubstring("give an owner to")))
	})

	It("guards every change that directs a bundle, and no other", func() {
		for action, change := range map[string]func(client.Client) error{
			"change the spec of": func(c client.Client) error { return patch(c, `spec: {deletionPolicy: Purge}`) },
			"change the annotations of": func(c client.Client) error {
				return patch(c, `metadata: {annotations: {platformbundle.io/approve: x}}`)
			},
			"remove the finalizer of": func(c client.Client) error { return patch(c, `metadata: {finalizers: null}`) },
			"give an owner to":        func(c client.Client) error { return patch(c, anOwner) },
			"delete":                  func(c client.Client) error { return c.Delete(ctx, b.manifest.DeepCopy()) },
			"change the status of": func(c client.Client) error {
				return c.Status().Patch(ctx, b.manifest.DeepCopy(), mergePatch(`status: {warnings: [forged]}`))
			},
		} {
			Expect(change(neighbour)).To(beDenied(action, namespace+"/installer"))
			Expect(change(owner)).To(Succeed(), action)
		}
		Expect(neighbour.DeleteAllOf(ctx, &v1alpha1.PlatformBundle{})).To(beDenied("delete", namespace+"/installer"))
		Expect(owner.DeleteAllOf(ctx, &v1alpha1.PlatformBundle{})).To(Succeed())
		Expect(patch(neighbour, `metadata: {labels: {team: a}, finalizers: [platformbundle.io/uninstall, example.com/hold]}`)).To(Succeed())

		By("letting the garbage collector delete a bundle only once it has an owner")
		collector := client.NewDryRunClient(clientOfUser("system:serviceaccount:kube-system:generic-garbage-collector"))
		Expect(collector.Delete(ctx, b.manifest.DeepCopy())).To(beDenied("delete", namespace+"/installer"))
		b.patch(anOwner)
		Expect(collector.Delete(ctx, b.manifest.DeepCopy())).To(Succeed())
		Expect(neighbour.Delete(ctx, b.manifest.DeepCopy())).To(beDenied("delete", namespace+"/installer"))

		By("guarding the finalizer of a bundle that is already deleted")
		b.patch(`spec: {suspend: true}`)
		b.delete()
		Expect(patch(neighbour, `metadata: {finalizers: null}`)).To(beDenied("remove the finalizer of", namespace+"/installer"))
	})
}
