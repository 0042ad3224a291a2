package envtest_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/chartrepo"
)

var _ = Describe("Many bundles at once", func() {
	It("queue for memory, so that their archives together may be larger than the container", func() {
		const containerLimit, count = 600 << 20, 8
		peak := capOperatorMemory(2 * containerLimit) // The kernel ends the manager at half of this.
		server, files := newServer(), chartrepo.Files{"ballast": strings.Repeat("#", 100<<20)}
		for i := range count {
			files[fmt.Sprintf("%d.yaml", i)] = manifests(configMap(fmt.Sprintf("taken-%d", i), "a"))
		}
		archive, bundles := files.TarGz(), make([]bundle, count)
		for i := range bundles {
			component := fromURL("app", server.Put(fmt.Sprintf("/%d.tgz", i), archive))
			component.Source.Path = fmt.Sprintf("%d.yaml", i)
			bundles[i] = submit(component)
		}
		for _, b := range bundles {
			b.awaitReady()
		}
		Expect(peak()).To(BeNumerically("<", containerLimit))
	})

	It("stall with a remedy when their objects outgrow the container, and go on when there is room", func() {
		// They wait for approval, so the API server has only their state to hold.
		// A chart has 4 MB, which is far from a worker's limit.
		ofCharts := func(name string, charts int) bundle {
			const template = `{{ range $i := until 4 }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ $.Release.Name }}-{{ $i }} }, data: {a: {{ repeat 1000000 "x" }} }}
{{ end }}`
			var components []v1alpha1.Component
			for i := range charts {
				components = append(components, fromTemplate(fmt.Sprintf("%s-%d", name, i), template))
			}
			spec := specOfComponents(components...)
			spec.Approval = v1alpha1.ApprovalManual
			return submitSpec(spec)
		}
		large := func(name string) bundle { return ofCharts(name, 6) }
		const waits, full = v1alpha1.ReasonAwaitingApproval, v1alpha1.ReasonRenderFailed
		limitOperatorTo(384 << 20) // Bundles may keep 80 MiB.
		first, second := large("first"), large("second")
		for _, b := range []bundle{first, second, large("third")} {
			b.awaitNotReady(waits)
		}
		cluster.restartOperator()
		late := large("late")
		late.awaitStalled(full, "objects of all bundles", "raise resources.limits.memory")
		install(inline("app", configMap("small", "a")))

		By("letting a bundle change that does not grow")
		next := must(second.read()).Spec
		next.Phases[0].Components[0] = withValues(next.Phases[0].Components[0], "a: 1")
		second.changeSpec(next)
		second.awaitNotReady(waits)

		first.uninstall()
		late.awaitNotReady(waits)

		later := large("later")
		later.awaitStalled(full, "objects of all bundles")
		largest := ofCharts("largest", 20)
		largest.awaitStalled(full, "the bundle's objects need more memory", "raise resources.limits.memory")
		limitOperatorTo(1 << 30)
		later.awaitNotReady(waits)
		largest.awaitNotReady(waits)
	})

	It("hold up neither a repair nor a rollout while they wait for a webhook", func() {
		const count = 20
		var waiting atomic.Int32
		answered := make(chan struct{})
		answer := sync.OnceFunc(func() { close(answered) })
		defer answer()
		var hangs atomic.Bool
		interceptConfigMaps(func() {
			if hangs.Load() {
				waiting.Add(1)
				<-answered
			}
		})
		settings := configMap("settings", "declared")
		install(inline("app", settings))
		hangs.Store(true)
		bundles := make([]bundle, count)
		for i := range bundles {
			bundles[i] = submit(inline("app", configMap(fmt.Sprintf("held-%d", i), "a")))
		}
		Eventually(waiting.Load).Should(BeEquivalentTo(count))

		settings.patch(`data: {mode: edited}`)
		Eventually(settings).Should(haveMode("declared"))
		Expect(waiting.Load()).To(BeEquivalentTo(count), "no call has timed out and been made again")
		answer()
		for _, b := range bundles {
			b.awaitReady()
		}
	})
})

var _ = Describe("A bundle that waits for many workloads", func() {
	It("counts those that become ready, repairs meanwhile, and goes on with the last", func() {
		settings, later := configMap("settings", "declared"), configMap("later", "a")
		// These make the bundle large enough for its count to lag.
		objects := []object{settings}
		for i := range 200 {
			objects = append(objects, configMap(fmt.Sprintf("filler-%d", i), "a"))
		}
		var workloads []object
		for i := range 10 {
			workloads = append(workloads, deployment(fmt.Sprintf("app-%d", i)))
			workloads[i].hold()
		}
		b := submitPhases(
			phase("first", inline("app", append(objects, workloads...)...)), phase("second", inline("later", later)))
		awaitCount := func(ready int) {
			GinkgoHelper()
			Eventually(b.status).Should(HaveField("Phases",
				ContainElement(HaveField("Components", ConsistOf(HaveField("Ready", BeEquivalentTo(ready)))))))
		}
		awaitCount(len(objects) + 1) // The Namespace counts too.
		for _, workload := range workloads[1:] {
			workload.release()
		}
		awaitCount(len(objects) + len(workloads))
		b.awaitWaitingFor(workloads[0].String())

		settings.patch(`data: {mode: edited}`)
		Eventually(settings).Should(haveMode("declared"))
		Expect(later).NotTo(exist())
		workloads[0].release()
		b.awaitReady()
	})
})
