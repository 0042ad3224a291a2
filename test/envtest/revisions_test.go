package envtest_test

import (
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

func (b bundle) rollBackTo(revision string) pluginCall {
	return kubectlBundle("rollback", b.name(), "--to", revision)
}

var _ = Describe("Stored revisions", func() {
	It("are the last five successes, any of which can be restored, also after a rollback", func() {
		same, settings := inline("same", configMap("same", strings.Repeat("large ", 1000))), configMapNamed("settings")
		app := func(n int) v1alpha1.Component { return inline("app", configMap("settings", strconv.Itoa(n))) }
		b := install(same, app(1))
		for n := 2; n <= 6; n++ {
			b.upgrade(same, app(n))
		}
		Expect(b.history()[0].Components).To(HaveExactElements("app"))
		Expect(kubectlBundle("history", b.name()).output()).To(mention("changed app\n", "changed app, same\n"))
		Expect(b.stateSecrets()).To(HaveLen(7), "the state, five renders, and the large component once")
		const gone = "revision 1 is no longer stored; the stored revisions are 2, 3, 4, 5, 6"
		Expect(b.rollBackTo("1").exitsWith(1).stderr).To(mention(gone))
		Expect(kubectlBundle("get", "manifest", b.name(), "--revision", "1").exitsWith(2).stderr).To(mention(gone))
		Expect(b.rollBackTo("6").exitsWith(1).stderr).To(mention("same objects"))

		cluster.restartOperator()
		Expect(b.rollBackTo("2").output()).To(mention("as revision 7"))
		Expect(settings).To(haveMode("2"))
		b.rollBackTo("4").output()
		cluster.restartOperator()
		b.awaitStalled(v1alpha1.ReasonRolledBack, "to revision 4")
		Expect(settings).To(haveMode("4"))

		b.rollBackTo("6").output()
		b.awaitReady()
		Expect(settings).To(haveMode("6"))
		Expect(strings.Split(kubectlBundle("status").output(), "\n")).
			To(ContainElement(MatchRegexp(`^%s +Ready +9 +revision 9 is ready`, b.name())))

		b.patch(`spec: {historyLimit: 2}`)
		b.awaitReady()
		Expect(b.rollBackTo("7").exitsWith(1).stderr).To(mention("the stored revisions are 8, 9"))
	})

	It("are printed and compared, with secrets masked after their Secret has changed", func() {
		ownNamespace().create()
		given := secret("given", "values.yaml", "{password: first-password, pin: 12}")
		given.create()
		chart := fromTemplate("app", reporting(`printf "%s %s" .Values.mode .Values.password`))
		app := func(mode string) v1alpha1.Component { return withValuesFrom(withValues(chart, "mode: "+mode), given) }
		b := install(app("one"), inline("plain", secret("login", "key", "a-rendered-key")))
		given.patch(`stringData: {values.yaml: "{password: second-password, pin: 12}"}`)
		reported := report()
		Eventually(reported).Should(haveMode("one second-password"))
		b.upgrade(app("two"), inline("plain", configMap("added", "a")))
		b.upgrade(app("three"), inline("plain", configMap("added", "a")))
		get := func(what string, args ...string) string {
			return kubectlBundle("get", what, b.name()).plus(args...).output()
		}

		Expect(get("values", "--revision", "1")).To(MatchYAML(`app: {mode: one, password: "[redacted]", pin: "[redacted]"}`))
		Expect(get("values", "--component", "app", "--show-secrets")).
			To(MatchYAML(`{mode: three, password: second-password, pin: 12}`))
		Expect(get("manifest", "--revision", "1")).
			To(And(mention("mode: one [redacted]", "name: login"), Not(mention(encode("a-rendered-key")))))
		Expect(get("manifest", "--revision", "1", "--component", "app", "--show-secrets")).
			To(And(mention("one first-password"), Not(mention("login"))))
		Expect(kubectlBundle("get", "values", b.name(), "--component", "typo").exitsWith(2).stderr).
			To(mention("choose from app, plain"))

		Expect(kubectlBundle("diff", b.name(), "1").output()).To(And(
			mention("revision 1 to revision 4", "three [redacted", "1 added, 1 changed, 1 removed"),
			Not(Or(mention("-password"), mention(encode("a-rendered-key"))))))
		Expect(kubectlBundle("diff", b.name(), "1", "2", "--show-secrets").output()).
			To(mention("-  mode: one first-password", "+  mode: one second-password", "1 unchanged"))
	})

	It("take back nothing that has become another's", func() {
		settings, theirs := configMapNamed("settings"), configMap("dropped", "theirs")
		b := install(inline("app", configMap("settings", "1"), configMap("dropped", "ours"), configMap("back", "a")))
		b.upgrade(inline("app", configMap("settings", "2")))
		b.upgrade(inline("app", configMap("settings", "3")))
		theirs.create()
		b.rollBackTo("1").output()
		Expect([]object{settings, theirs, configMapNamed("back")}).
			To(HaveExactElements(haveMode("1"), haveMode("theirs"), haveMode("a")))
		Expect(b.warnings()).To(mention("leaves out", theirs.String()))
	})

	It("are refused at once if they need an API version that a migration has retired", func() {
		b := install(fromOwnTestdata("stored-version-removed/v1.yaml"))
		b.upgrade(fromOwnTestdata("stored-version-removed/v3.yaml"))
		for _, rollback := range []pluginCall{kubectlBundle("rollback", b.name()), b.rollBackTo("1")} {
			Expect(rollback.exitsWith(1).stderr).To(mention("as v1alpha1", "no longer serves"))
		}
		b.awaitReady()
		Expect(b.history()).To(HaveLen(2))
	})
})
