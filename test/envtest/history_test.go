package envtest_test

import (
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("History", func() {
	It("records what each rollout did and why, newest first", func() {
		ownNamespace().create()
		same := configMap("same", "a")
		b := install(inline("app", same, configMap("changed", "a"), configMap("dropped", "a")))
		b.upgrade(inline("app", same, configMap("changed", "b"), configMap("one", "a"), configMap("two", "a")))

		history := b.history()
		Expect(history).To(HaveExactElements(
			And(HaveField("Revision", int64(2)), HaveField("Cause", v1alpha1.CauseSpecChanged), haveCounts(2, 1, 1)),
			And(HaveField("Revision", int64(1)), HaveField("Cause", v1alpha1.CauseInstall), haveCounts(3, 0, 0)),
		))
		Expect(history).To(HaveEach(And(
			HaveField("Outcome", v1alpha1.OutcomeSucceeded), HaveField("FinishedAt", Not(BeNil())),
		)))
		Expect(history[0].Digest).NotTo(Equal(history[1].Digest))
	})

	It("gets no revision from a change of spec that renders the same objects", func() {
		text := manifests(configMap("settings", "a"))
		b := install(inlineText("app", text))
		forgetRequests()
		b.upgrade(inlineText("app", "# a comment\n"+text))
		Expect(b.history()).To(HaveLen(1))
		Expect(objectWrites()).To(BeEmpty())
	})

	It("marks unfinished rollouts as superseded, and never drops the last success for them", func() {
		web := deployment("web")
		web.hold()
		b := install(inline("app", configMap("settings", "good")))
		b.patch(`spec: {historyLimit: 3}`)
		for attempt := range 4 {
			b.change(inline("app", configMap("settings", strconv.Itoa(attempt)), web))
			b.awaitWaitingFor(web.String())
		}
		Expect(b.outcomes()).
			To(HaveExactElements(v1alpha1.OutcomeProgressing, v1alpha1.OutcomeSuperseded, v1alpha1.OutcomeSucceeded))
		Expect(b.history()[0].Revision).To(BeEquivalentTo(5))
	})

	It("takes no more room after 200 revisions than after five", long, func() {
		const limit, revisions = 5, 200
		storedObjects := func() int {
			configMaps, secrets := &corev1.ConfigMapList{}, &corev1.SecretList{}
			// The API server makes ConfigMaps of its own there, in its own time.
			Expect(cluster.List(ctx, configMaps, client.MatchingFieldsSelector{Selector: fields.OneTermNotEqualSelector("metadata.namespace", "kube-system")})).To(Succeed())
			Expect(cluster.List(ctx, secrets)).To(Succeed())
			return len(configMaps.Items) + len(secrets.Items)
		}
		revision := func(n int) v1alpha1.Component { return inline("app", configMap("settings", strconv.Itoa(n))) }
		useNewCluster()

		b := install(revision(1))
		b.patch(`spec: {historyLimit: %d}`, limit)
		for n := 2; n <= limit; n++ {
			b.upgrade(revision(n))
		}
		afterFive := storedObjects()
		for n := limit + 1; n <= revisions; n++ {
			b.upgrade(revision(n))
		}

		Expect(b.history()).To(HaveLen(limit))
		Expect(b.history()[0].Revision).To(BeEquivalentTo(revisions))
		Expect(storedObjects()).To(BeNumerically("<=", afterFive))
	})
})
