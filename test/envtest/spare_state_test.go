package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

var _ = It("A stored render that a crash has kept from being deleted goes at the next start", func() {
	b := install(inline("app", configMap("settings", "a")))
	b.upgrade(inline("app", configMap("settings", "b")))
	b.upgrade(inline("app", configMap("settings", "c")))
	stored := b.stateSecrets()
	spare := secret("platformbundle."+b.name()+".0123456789abcdef0123456789abcdef-0", "part", "old").
		in(operatorNamespace).
		with(`metadata: {labels: {platformbundle.io/state: release, platformbundle.io/state-of: %s}}`, b.name())
	head := b.stateHead().live()
	cluster.whileOperatorIsDown(func() { spare.create() })
	Eventually(spare).Should(beGone())
	Expect(cluster.Update(ctx, head)).To(Satisfy(apierrors.IsConflict), "a commit that was on its way")
	Expect(b.stateSecrets()).To(HaveLen(len(stored)))
	b.expectSilentRestart(configMapNamed("settings"))
})
