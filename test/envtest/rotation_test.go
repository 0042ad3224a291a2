package envtest_test

import (
	"errors"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// installGuarded installs a bundle that has the hooks extension's validator, and returns a call through it.
func installGuarded(spec v1alpha1.PlatformBundleSpec) (b bundle, server *backend, call func() error) {
	GinkgoHelper()
	b, server = installSpec(spec), hooks.serve()
	return b, server, func() error { return server.admits(guardedObject()) }
}

var _ = Describe("A root", func() {
	It("rotates three times among renewals and restarts, and fails no call, even to a server that reloads late", longest, func() {
		const prompt, late extension = "prompt", "late"
		spec := prompt.spec(prompt.callers()...)
		spec.Phases[0].Components = append(spec.Phases[0].Components, late.component(late.callers()...))
		spec.Certificates = append(spec.Certificates, late.certificate())
		spec.Certificates[0].Duration, spec.Certificates[1].Duration = lasting(45*time.Second), lasting(time.Minute)
		b := submitSpec(spec)
		promptServer, lateServer := prompt.serve(), newBackend(late.secret())
		lateServer.lag = 2 * shortOverlap
		lateServer.serveBehind(late.service())
		addEndpoint(prompt.service())
		addEndpoint(late.service())
		b.awaitReady()

		withoutOneFailure(func() error { return errors.Join(prompt.callEach(promptServer), late.callEach(lateServer)) }, func() {
			root, callers := late.secret().roots(), append(prompt.callers(), late.callers()...)
			for _, stage := range []v1alpha1.Stage{v1alpha1.StageStable, v1alpha1.StageTrusting, v1alpha1.StageSwitching} {
				By("rotating, with a crash in stage " + string(stage))
				if stage == v1alpha1.StageStable {
					cluster.killOperator()
				}
				if stage == v1alpha1.StageTrusting {
					b.setOverlap(time.Hour)
				}
				lateServer.frozen.Store(stage == v1alpha1.StageSwitching)
				b.requestRotation()
				b.awaitStage(stage)
				cluster.killOperator()
				b.setOverlap(shortOverlap)
				lateServer.frozen.Store(false)
				cluster.startOperator()
				root = b.awaitNewRoot(late.secret().roots, root)
				Eventually(callers).Should(HaveEach(trust(root)))
			}
			Eventually(promptServer.renewals.Load).Should(BeNumerically(">=", 2))
			Eventually(lateServer.renewals.Load).Should(BeNumerically(">=", 1))
		})
		Expect(b.history()).To(HaveLen(1))
	})

	It("is published before it signs, and dropped only when no server presents it", func() {
		outside := hooks.webhook(mutatingKind).createOutside()
		callers := []object{hooks.validator(), outside}
		spec := hooks.spec(hooks.validator())
		spec.Certificates[0].InjectInto = targets(outside)
		spec.Authority.Overlap = lasting(time.Hour)
		b, server, call := installGuarded(spec)
		old, chain := hooks.secret().roots(), hooks.secret().chain()
		server.frozen.Store(true)

		withoutOneFailure(call, func() {
			By("trusting both roots for as long as the overlap")
			token := b.requestRotation()
			b.awaitStage(v1alpha1.StageTrusting)
			Eventually(hooks.secret().roots).Should(And(holdCertificates(2), ContainSubstring(old)))
			both := hooks.secret().roots()
			Eventually(callers).Should(HaveEach(trust(both)))
			cluster.restartOperator()
			b.reconcile()
			Expect(b.authority()).To(And(HaveField("Stage", v1alpha1.StageTrusting), HaveField("WaitingFor", Not(BeEmpty()))))
			Expect(hooks.secret().chain()).To(Equal(chain))

			By("switching for as long as the server keeps its old certificate")
			b.setOverlap(time.Second)
			b.awaitStage(v1alpha1.StageSwitching)
			next := strings.Replace(both, old, "", 1)
			Eventually(hooks.secret).Should(beSignedBy(next))
			Eventually(b.authority).Should(HaveField("WaitingFor", mention("hooks")))
			steadily(callers).past(2 * time.Second).Should(HaveEach(trust(both)))
			Expect(b.stage()).To(Equal(v1alpha1.StageSwitching))

			By("dropping the old root once the server has reloaded")
			server.frozen.Store(false)
			Expect(b.awaitNewRoot(hooks.secret().roots, old)).To(Equal(next))
			Eventually(callers).Should(HaveEach(trust(next)))
			Expect(b.authority()).To(And(HaveField("LastHandledRotation", token), HaveField("WaitingFor", "")))
		})
		for _, stage := range []string{"Trusting", "Switching", "Stable"} {
			Eventually(b.events).Should(ContainElement(And(
				HaveField("Reason", string(v1alpha1.ReasonRootRotation)), HaveField("Message", mention(stage)))))
		}
	})

	It("rotates under a webhook that is called by URL, while the bundle stays Ready", func() {
		server := newBackend(hooks.secret())
		objects := ownTestdata("ca-rotation/v1.yaml")
		validator := objects[2]
		text := strings.Replace(manifests(objects...), "127.0.0.1:24090", server.listen("127.0.0.1:0"), 1)
		b := installSpec(certified(inlineText("app", text), v1alpha1.Certificate{
			Name: "url", Namespace: namespace, SecretName: hooks.secret().name(),
			DNSNames: []string{"127.0.0.1"}, InjectInto: targets(validator),
		}))
		statuses, old := b.record(), hooks.secret().roots()

		withoutOneFailure(func() error { return server.admits(objects[3].with(`metadata: {name: second}`)) }, func() {
			b.requestRotation()
			Eventually(validator).Should(trust(b.awaitNewRoot(hooks.secret().roots, old)))
		})
		Expect(statuses()).To(HaveEach(haveReadyCondition(true)))
		Expect(b.history()).To(HaveLen(1))
	})

	It("rotates by itself after two thirds of its life", long, func() {
		spec := hooks.spec(hooks.validator())
		spec.Authority.Duration = lasting(30 * time.Second)
		b, _, call := installGuarded(spec)
		old := hooks.secret().roots()
		expiry := parseCertificates(old)[0].NotAfter
		Expect(hooks.secret().leaf().NotAfter).To(BeTemporally("<=", expiry))

		withoutOneFailure(call, func() {
			next := b.awaitNewRoot(hooks.secret().roots, old)
			Expect(parseCertificates(next)[0].NotAfter).To(BeTemporally(">=", expiry.Add(19*time.Second)))
		})
	})

	It("rotates once, and fails no call, when the operator dies after every one of its writes", longest, func() {
		b, _, call := installGuarded(hooks.spec(hooks.validator()))
		old, versions := hooks.secret().roots(), hooks.secret().record()
		progress := func() (resourceVersions string) {
			for _, o := range []object{b.object, b.caSecret(), b.stateHead(), hooks.secret(), hooks.validator()} {
				resourceVersions += o.live().GetResourceVersion() + " "
			}
			return resourceVersions
		}
		withoutOneFailure(call, func() {
			cluster.killOperator()
			token := b.requestRotation()
			finished := func() bool {
				authority := b.authority()
				return authority.LastHandledRotation == token && authority.Stage == v1alpha1.StageStable
			}
			// A new operator may first repeat a write whose answer the last one never heard, and is then allowed one more.
			for crashes, allowed := 0, 1; !finished(); crashes, allowed = crashes+1, allowed+1 {
				Expect(crashes).To(BeNumerically("<", 60), "the rotation makes no progress")
				before := progress()
				(&crashPoint{afterWrite: allowed}).interrupt(cluster.startOperator, finished)
				if progress() != before {
					allowed = 0
				}
			}
			cluster.startOperator()
			Eventually(hooks.validator).Should(trust(b.awaitNewRoot(hooks.secret().roots, old)))
		})
		next := hooks.secret().roots()
		for _, version := range versions() {
			Expect(dataOf(version)["ca.crt"]).To(BeElementOf(old, old+next, next+old, next))
		}
	})

	DescribeTable("rotates in a bundle that is",
		func(enter func(bundle)) {
			b, _, call := installGuarded(hooks.spec(hooks.validator()))
			enter(b)
			old, before := hooks.secret().roots(), b.verdict(Default)
			withoutOneFailure(call, func() {
				b.requestRotation()
				Eventually(hooks.validator).Should(trust(b.awaitNewRoot(hooks.secret().roots, old)))
			})
			Expect(b.verdict(Default)).To(Equal(before))
		},
		Entry("suspended", suspend),
		Entry("stalled", stall),
	)

	It("stays published, where no server can be seen, until its last certificate has expired", func() {
		spec := hooks.spec()
		spec.Certificates[0].Duration = lasting(6 * time.Second)
		b := installSpec(spec)
		old, expiry := hooks.secret().roots(), hooks.secret().leaf().NotAfter
		b.requestRotation()
		b.awaitNewRoot(hooks.secret().roots, old)
		Expect(time.Now()).To(BeTemporally(">=", expiry))
	})

	It("does not rotate for a token that the bundle had from the start", func() {
		b := newBundle()
		cluster.whileOperatorIsDown(func() {
			b.submit(hooks.spec())
			b.requestRotation()
		})
		b.awaitReady()
		steadily(hooks.secret().roots).Should(holdCertificates(1))
		Expect(writesTo(hooks.secret())).To(HaveLen(1))
	})

	It("rotates again, afterwards, for a token that is set during a rotation", func() {
		spec := hooks.spec(hooks.validator())
		spec.Authority.Overlap = lasting(time.Hour)
		b, _, _ := installGuarded(spec)
		b.requestRotation()
		Eventually(hooks.secret().roots).Should(holdCertificates(2))
		both, token := hooks.secret().roots(), b.requestRotation()
		steadily(hooks.secret().roots).Should(Equal(both))

		b.setOverlap(time.Second)
		Eventually(hooks.secret().roots).Should(And(holdCertificates(1), Not(Satisfy(func(root string) bool {
			return strings.Contains(both, root)
		}))))
		Eventually(b.authority).Should(HaveField("LastHandledRotation", token))
	})

	It("can rotate again while a server holds on to an old certificate, which stays trusted", func() {
		b, server, call := installGuarded(hooks.spec(hooks.validator()))
		first := hooks.secret().roots()
		server.frozen.Store(true)
		withoutOneFailure(call, func() {
			b.requestRotation()
			b.awaitStage(v1alpha1.StageSwitching)
			b.requestRotation()
			Eventually(hooks.secret().roots).Should(holdCertificates(3))

			server.frozen.Store(false)
			Eventually(hooks.validator).Should(trust(b.awaitNewRoot(hooks.secret().roots, first)))
		})
	})
})
