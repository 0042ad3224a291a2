package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("Ownership", func() {
	It("takes the default ServiceAccount that Kubernetes has put in a namespace since the preflight", func() {
		account, gate := ownObject("v1", "ServiceAccount", "default"), deployment("gate")
		gate.hold()
		b := submitPhases(phase("first", inline("gate", gate)), phase("second", inline("account", account.with(`imagePullSecrets: [{name: login}]`))))
		b.awaitWaitingFor(gate.String())
		account.create()
		gate.release()
		b.awaitReady()
		Expect(account).To(haveField(".imagePullSecrets[0].name", "login"))
	})

	It("leaves an object that someone else made, and writes nothing", func() {
		theirs := configMap("settings", "theirs")
		ownNamespace().create()
		theirs.create()
		b := submit(inline("app", configMap("other", "a"), configMap("settings", "ours")))
		b.awaitStalled(v1alpha1.ReasonOwnershipConflict, theirs.String(), someoneElse)

		b.uninstall()
		Expect(objectWrites()).To(BeEmpty())
	})

	It("leaves an object that someone else makes between preflight and its phase", func() {
		web, theirs := deployment("web"), configMap("settings", "theirs")
		web.hold()
		b := submitPhases(phase("first", inline("app", web)), phase("second", inline("late", configMap("settings", "ours"))))
		b.awaitWaitingFor(web.String())
		theirs.create()
		web.release()
		b.awaitStalled(v1alpha1.ReasonOwnershipConflict, theirs.String())

		b.uninstall()
		Expect(theirs).To(haveMode("theirs"))
	})

	It("leaves another bundle's object, and goes on by itself once that bundle releases it", func() {
		settings, other := configMap("settings", "first"), configMap("other", "a")
		first := install(inline("app", settings, other))
		forgetRequests()
		second := submit(inline("app", configMap("settings", "second")))
		second.awaitStalled(v1alpha1.ReasonOwnershipConflict, settings.String(), first.name())
		Expect(objectWrites()).To(BeEmpty())

		first.upgrade(inline("app", other))
		second.awaitReady()
		Expect(settings).To(And(haveMode("second"), belongTo(second)))
	})

	It("takes back, without recreating them, the objects that an earlier bundle orphaned", func() {
		web := deployment("web")
		first := install(inline("app", web))
		uid := web.uid()
		first.uninstallWith(v1alpha1.DeletionPolicyOrphan)

		second := install(inline("app", web))
		Expect(web).To(And(haveUID(uid), belongTo(second)))

		second.uninstall()
		Expect(web).To(beGone())
	})

	It("keeps an object that moves to another component and phase", func() {
		moving, staying := configMap("moving", "a"), configMap("staying", "a")
		b := install(inline("app", moving, staying))
		uid := moving.uid()
		b.changePhases(phase("main", inline("app", staying)), phase("later", inline("new-home", moving)))
		b.awaitReady()
		Expect(moving).To(haveUID(uid))
	})

	It("shares a namespace that existed: each bundle sets, and takes away, only what it declares", func() {
		shared := ownNamespace()
		shared.with(`metadata: {labels: {owner: platform}}`).create()
		mesh := install(inline("app", shared.with(`metadata: {labels: {mesh: "on"}, annotations: {note: meshed}}`)))
		audit := install(inline("app", shared.with(`metadata: {labels: {audit: "on"}}`)))
		Expect(shared).To(And(
			haveLabel("mesh", "on"), haveLabel("audit", "on"), haveField(".metadata.annotations.note", "meshed"),
			haveLabel(v1alpha1.BundleLabel, ""),
			haveManager(v1alpha1.FieldManager+":"+mesh.name()), haveManager(v1alpha1.FieldManager+":"+audit.name()),
		))
		forgetRequests()
		expectNoWrites()

		mesh.uninstallWith(v1alpha1.DeletionPolicyPurge)
		Expect(shared).To(And(
			survive(), haveLabel("owner", "platform"), haveLabel("audit", "on"),
			haveLabel("mesh", ""), haveField(".metadata.annotations.note", ""),
		))
	})
})
