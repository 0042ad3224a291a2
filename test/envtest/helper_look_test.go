package envtest_test

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	gomegatypes "github.com/onsi/gomega/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// steadily is how a spec shows that something does not happen. It takes what Eventually takes, and then a function's
// arguments. The assertion must hold from now until the operator has looked at every bundle and has nothing left to do.
func steadily(actual any, arguments ...any) steadyAssertion {
	return steadyAssertion{actual: actual, arguments: arguments}
}

type steadyAssertion struct {
	actual    any
	arguments []any
	period    time.Duration
}

// past has the operator look only once a period that it keeps, such as an overlap, is over.
func (s steadyAssertion) past(period time.Duration) steadyAssertion {
	s.period = period
	return s
}

func (s steadyAssertion) Should(matcher gomegatypes.GomegaMatcher, description ...any) {
	GinkgoHelper()
	end := time.Now().Add(s.period)
	awaitLook(func() {
		GinkgoHelper()
		Consistently(s.actual, max(time.Until(end), 0)).WithArguments(s.arguments...).Should(matcher, description...)
	})
}

func (s steadyAssertion) ShouldNot(matcher gomegatypes.GomegaMatcher, description ...any) {
	GinkgoHelper()
	s.Should(Not(matcher), description...)
}

// awaitLook gives every bundle two passes, by adding and removing an annotation that means nothing to the operator.
// It calls check whenever the operator has come to rest. The second pass sees what the watches brought during the first.
func awaitLook(check func()) {
	GinkgoHelper()
	check()
	passes := awaitRest(0)
	for _, value := range []string{"again", "null"} {
		check()
		passes = awaitRest(passes + annotateEveryBundle(value))
	}
	check()
}

func annotateEveryBundle(value string) (annotated int) {
	GinkgoHelper()
	var bundles metav1.PartialObjectMetadataList
	bundles.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("PlatformBundleList"))
	Expect(cluster.List(ctx, &bundles)).To(Succeed())
	for _, b := range bundles.Items {
		err := cluster.Patch(ctx, &b, mergePatch(`metadata: {annotations: {example.com/look: %s}}`, value))
		Expect(client.IgnoreNotFound(err)).To(Succeed())
		annotated++
	}
	return annotated
}

// awaitRest waits until the operator has made a number of passes, and two readings in a row show it with nothing to do.
// It returns how many it has made.
func awaitRest(passes int) int {
	GinkgoHelper()
	last := operatorWork{Passes: -1}
	Eventually(func(g Gomega) {
		previous, now := last, readOperatorWork(g)
		last = now
		g.Expect(now.Passes).To(BeNumerically(">=", passes))
		g.Expect(now).To(Equal(operatorWork{Passes: previous.Passes, Builds: previous.Builds, Sent: previous.Sent}))
	}).WithPolling(polling/2).Should(Succeed(), "the operator comes to rest")
	return last.Passes
}

// awaitBuilds waits for builds that the operator starts by itself, as it does at an interval.
func awaitBuilds(count int) {
	GinkgoHelper()
	Eventually(readOperatorWork).Should(HaveField("Builds", BeNumerically(">=", readOperatorWork(Default).Builds+count)))
}

// awaitRefusals waits until an operator that is cut off has tried the API server, and tried it again.
func awaitRefusals() {
	GinkgoHelper()
	forgetRequests()
	Eventually(func() bool {
		paths := pathsOf(cluster.proxy.Requests())
		return len(slices.Compact(slices.Sorted(slices.Values(paths)))) < len(paths)
	}).Should(BeTrue(), "the operator repeats a request")
}

// operatorWork is what the operator has done since it started, and what it is busy with.
type operatorWork struct {
	Passes, Builds, Sent                  int
	Queued, Passing, Building, Unanswered int
}

func readOperatorWork(g Gomega) operatorWork {
	if cluster.metrics == "" {
		Fail("the spec has moved the operator's metrics, which show what it is doing")
	}
	answer := askReplica("http://"+cluster.metrics+"/metrics", "", nil)
	g.Expect(answer).To(HaveField("Code", http.StatusOK))
	sums := map[string]int{}
	for line := range strings.Lines(answer.Body) {
		value, _ := strconv.Atoi(strings.TrimSpace(line[strings.LastIndex(line, " ")+1:])) // Only counts are needed.
		sums[line[:strings.IndexAny(line, "{ ")]] += value
	}
	return operatorWork{
		Passes: sums["controller_runtime_reconcile_total"], Builds: sums["platformbundle_builds_total"],
		Queued: sums["workqueue_depth"], Passing: sums["controller_runtime_active_workers"],
		Building: sums["platformbundle_builds_running"],
		Sent:     len(cluster.proxy.Requests()), Unanswered: cluster.proxy.Unanswered(),
	}
}
