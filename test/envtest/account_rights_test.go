package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A ServiceAccount with few rights", func() {
	const (
		narrow installer = "narrow"
		manage string    = "get, list, watch, create, patch, delete"
	)
	BeforeEach(func() {
		ownNamespace().create()
		narrow.may(manage, "", "configmaps")
	})

	It("is told, before any write, what adopting a Helm release takes", func() {
		dir := chartDir(reporting(`"a"`))
		app := fromChartDir("app", dir)
		helm3.install(app, dir)
		b := submitSpec(narrow.spec(adopting(app)))
		b.awaitStalled(v1alpha1.ReasonPermissionDenied, narrow.user(), "list", "secrets")

		narrow.may("list", "", "secrets")
		b.reconcile()
		b.awaitStalled(v1alpha1.ReasonPermissionDenied, "lacks these permissions: in namespace "+namespace+": patch on secrets.")
		Expect(report()).NotTo(belongTo(b))

		narrow.may("patch", "", "secrets")
		b.reconcile()
		b.awaitReady()
		Expect(report()).To(belongTo(b))
		Expect(helm3.releases(namespace)).To(BeEmpty())
	})

	It("leaves what only an adopted release has, where it may not delete that", func() {
		narrow.may("list, patch", "", "secrets")
		narrow.may("get, list, watch", "apps", "deployments")
		old := deployment("old")
		dir := chartDir(reporting(`"a"`) + "\n{{ if .Values.old }}\n---\n" + manifests(old) + "\n{{ end }}\n")
		app := fromChartDir("app", dir)
		helm3.install(withValues(app, "old: true"), dir)
		b := installSpec(narrow.spec(adopting(app)))
		Expect(b.warnings()).To(mention(old.String(), "may not delete"))
		Expect(old).To(survive())
	})

	It("leaves replicas that the controller manager has scaled, where it may not list autoscalers", func() {
		narrow.may(manage, "apps", "deployments")
		web := deployment("web")
		b := installSpec(narrow.spec(inline("main", web)))
		Expect(cluster.SubResource("scale").Patch(ctx, web.manifest.DeepCopy(), mergePatch(`spec: {replicas: 7}`),
			client.FieldOwner("kube-controller-manager"))).To(Succeed())

		b.upgradeSpec(narrow.spec(inline("main", web.with(`spec: {minReadySeconds: 5}`))))
		Expect(web).To(And(haveField(".spec.minReadySeconds", "5"), haveField(".spec.replicas", "7")))
	})
})
