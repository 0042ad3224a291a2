package fleet_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A copy", func() {
	const original = `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: shared}, data: {from: %s}}`

	It("that another fleet has adopted is taken back only by a new revision", func() {
		copied := func() (map[string]string, error) {
			var object corev1.ConfigMap
			err := alpha.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "shared"}, &object)
			return object.Data, err
		}
		alpha.list()
		hubCluster.create(original, namespace, "first")
		p := createPlatform(`adopt: true`, `copy: [{kind: ConfigMap, name: shared}]`).await("Succeeded")

		other := namespace + "-other"
		hubCluster.createNamespace(other)
		hubCluster.create(original, other, "second")
		hubCluster.create(`{apiVersion: v1, kind: Secret, stringData: {kubeconfig: %q},
			metadata: {namespace: %s, name: alpha, labels: {platformbundle.io/cluster: alpha}}}`,
			alpha.Proxy.Kubeconfig(), other)
		hubCluster.create(`{apiVersion: platformbundle.io/v1alpha1, kind: PlatformFleet, metadata: {name: %[1]s},
			spec: {clusters: {namespace: %[1]s}, bundle: %s, adopt: true,
				copy: [{kind: ConfigMap, name: shared, toNamespace: %s}]}}`,
			other, fmt.Sprintf(settingsBundle, other), namespace)
		Eventually(copied).Should(HaveKeyWithValue("from", "second"))
		p.look()
		Eventually(p.problems).Should(ConsistOf(beProblem(v1alpha1.ReasonOwnershipConflict, "has adopted", "alpha")))
		Expect(copied()).To(HaveKeyWithValue("from", "second"))

		p.ship("two")
		p.awaitRevision(2, "Succeeded")
		Expect(copied()).To(HaveKeyWithValue("from", "first"))
	})

	It("is not read from its original by a hub whose stage must wait", func() {
		alpha.list("ring=canary")
		hubCluster.list()
		hubCluster.create(original, namespace, "one")
		reading := func(from string) string {
			return fmt.Sprintf(`varsFrom: [{kind: ConfigMap, namespace: %s, name: shared}]`, from)
		}
		p := createPlatformOf("{"+reading(namespace)+", "+fmt.Sprintf(settingsBundle, namespace)[1:],
			canaryFirst, `copy: [{kind: ConfigMap, name: shared}]`)
		Expect(p.await("StageFailed Ready Failed").readiness().Message).To(ContainSubstring("toNamespace"))
		Expect(hubCluster.bundles()).To(BeEmpty())

		p.change(`bundle: {%s}, copy: [{kind: ConfigMap, name: shared, toNamespace: %s}]`,
			reading(namespace+"-copies"), namespace+"-copies")
		p.await("Succeeded")
	})
})
