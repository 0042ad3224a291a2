package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The revisions that the last release stored", func() {
	It("can be printed, compared, restored and ejected", func() {
		b, recorded := newReleasedBundles().upgraded, loadRecording()
		useNewCluster()
		cluster.killOperator()
		recorded.restore()
		cluster.flags = []string{recorded.serveCharts()}
		Expect(kubectlBundle("diff", b.name(), "1").output()).To(mention("-  mode: first", "+  mode: second"))
		Expect(kubectlBundle("get", "values", b.name()).output()).To(MatchYAML(`app: {mode: second, limit: 10000000}`))

		cluster.startOperator()
		b.setMode("third")
		b.awaitReady()
		b.rollBackTo("1").output()
		Expect(report().in(b.name())).To(haveMode("first"))

		By("ejecting a bundle whose state no operator has written since")
		untouched := newReleasedBundles().installed
		untouched.eject().output()
		Expect(helm4.run(untouched.name(), "get", "values", "app", "-o", "json")).To(MatchJSON(`{"mode": "first", "limit": 10000000}`))
		helm4.run(untouched.name(), "upgrade", "app", chartDir(reporting(`.Values.mode`)), "--set", "mode=fourth")
		Expect(report().in(untouched.name())).To(haveMode("fourth"))
	})
})
