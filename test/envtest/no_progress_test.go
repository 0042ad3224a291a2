package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("Progress that Kubernetes will not make is not waited for:", func() {
	It("the Pods of an OnDelete DaemonSet, though they must work", func() {
		first := testdataObjects("ondelete-daemonset/v1.yaml")[0].in(namespace)
		first.hold()
		b := submit(inline("app", first))
		b.awaitWaitingFor(first.String(), "Available: 0/1")
		first.release()
		b.awaitReady()

		b.upgrade(fromOwnTestdata("ondelete-daemonset/v2.yaml"))
		Expect(first).To(haveField(".status.updatedNumberScheduled", ""))
		Expect(b.warnings()).To(mention(first.String(), "OnDelete"))
	})

	It("a claim that waits for its first consumer, until it has one", func() {
		class := func(mode string) object {
			return objectNamed("storage.k8s.io/v1", "StorageClass", namespace).
				with(`{provisioner: example.com/disks, volumeBindingMode: %s}`, mode)
		}
		immediate := class("Immediate").createOutside()
		data, settings := claim().with(`spec: {storageClassName: %s}`, namespace), configMap("settings", "a")
		data.hold()
		b := submit(inline("app", data, settings))
		b.awaitWaitingFor(data.String())
		immediate.delete()
		b.awaitWaitingFor(data.String(), "does not exist")

		class("WaitForFirstConsumer").create()
		b.awaitReady()
		b.expectSilentRestart(settings)

		data.patch(`metadata: {annotations: {volume.kubernetes.io/selected-node: first}}`)
		Eventually(b.isReady).Should(BeFalse())
	})
})
