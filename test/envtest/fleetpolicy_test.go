package envtest_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// emptyFleet selects the clusters of the spec's namespace, which has none.
func emptyFleet(name, accountRef string) object {
	return objectNamed(v1alpha1.GroupVersion.String(), "PlatformFleet", name).with(`spec: {
		clusters: {namespace: %s}, serviceAccountRef: %s,
		bundle: {phases: [{name: main, components: [{name: app, source: {inline: "{}"}}]}]}}`, namespace, accountRef)
}

// describeFleetPolicy needs a cluster that has the chart installed.
func describeFleetPolicy() {
	var (
		fleet  object
		reader string
		// All may write fleets. They have the verb impersonate, the verb approve, and neither on the fleet's ServiceAccount.
		author, approver, stranger client.Client
	)
	userWho := func(verb string) client.Client {
		user := uniqueName("user")
		grantRule(user, "", `{apiGroups: [platformbundle.io], resources: ["*"], verbs: ["*"]}`)
		grantRule(user, namespace,
			fmt.Sprintf(`{apiGroups: [""], resources: [serviceaccounts], resourceNames: [reader], verbs: [%s]}`, verb))
		return client.NewDryRunClient(clientOfUser(user))
	}
	beDenied := func(words ...string) OmegaMatcher {
		return And(MatchError(apierrors.IsForbidden, "IsForbidden"), MatchError(mention(words...)))
	}
	patching := func(text string) func(client.Client) error {
		return func(c client.Client) error { return c.Patch(ctx, fleet.manifest.DeepCopy(), mergePatch("%s", text)) }
	}

	BeforeEach(func() {
		ownNamespace().create()
		author, approver, stranger = userWho("impersonate"), userWho("approve"), userWho("get")
		reader = fmt.Sprintf(`{namespace: %s, name: reader}`, namespace)
		Eventually(stranger.Create).WithArguments(ctx, emptyFleet("proposed", "null").manifest).ShouldNot(Succeed())
		fleet = emptyFleet(namespace, reader).with(`metadata: {finalizers: [%s]}`, v1alpha1.FleetFinalizer)
		fleet.create()
		DeferCleanup(func() {
			fleet.delete()
			Expect(client.IgnoreNotFound(patching(`metadata: {finalizers: null}`)(cluster))).To(Succeed())
		})
	})

	It("guards a fleet as a bundle, and lets an approver do nothing but approve", func() {
		const approval = `metadata: {annotations: {platformbundle.io/approve: x}}`
		for action, change := range map[string]func(client.Client) error{
			"create":             func(c client.Client) error { return c.Create(ctx, emptyFleet("proposed", reader).manifest) },
			"delete":             func(c client.Client) error { return c.Delete(ctx, fleet.manifest.DeepCopy()) },
			"change the spec of": patching(approval + "\nspec: {removalPolicy: Delete}"),
			"change the annotations of": patching(
				`metadata: {annotations: {platformbundle.io/approve: x, platformbundle.io/rollback: x}}`),
			"remove the finalizer of": patching(`metadata: {finalizers: null, annotations: {platformbundle.io/approve: x}}`),
			"change the status of": func(c client.Client) error {
				return c.Status().Patch(ctx, fleet.manifest.DeepCopy(), mergePatch(`status: {warnings: [forged]}`))
			},
		} {
			Expect(change(author)).To(Succeed(), action)
			Expect(change(approver)).To(beDenied("may not "+action+" this fleet", namespace+"/reader"))
		}
		Expect(patching(approval)(author)).To(Succeed())
		Expect(patching(approval)(approver)).To(Succeed())
		Expect(patching(approval)(stranger)).To(beDenied("may not approve this fleet", "approve or impersonate"))
		Expect(patching(`spec: {serviceAccountRef: null}`)(author)).To(beDenied(operatorNamespace + "/" + operatorName))

		By("leaving the records of members to the operator")
		record := func() client.Object {
			return objectNamed(v1alpha1.GroupVersion.String(), "PlatformFleetMember", "a.b").
				with(`spec: {fleet: a, cluster: b}`).manifest
		}
		Expect(author.Create(ctx, record())).To(beDenied("only the operator"))
		Expect(client.NewDryRunClient(clientOfUser(userOfAccount(operatorAccount()))).Create(ctx, record())).To(Succeed())
	})
}
