package fleet_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/cli"
	"github.com/platformbundle/operator/internal/report"
)

// fleetFile writes a fleet with the spec's name, whose one ConfigMap has the given data, and returns the path.
func fleetFile(data, more string) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "fleet.yaml")
	Expect(os.WriteFile(path, fmt.Appendf(nil, `apiVersion: platformbundle.io/v1alpha1
kind: PlatformFleet
metadata: {name: %[1]s}
spec:
  clusters: {namespace: %[1]s}
  bundle:
    vars: {size: large}
    phases:
    - name: main
      components:
      - name: settings
        namespace: %[1]s
        substitute: true
        source:
          inline: '{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: %[2]s}'
%[3]s`, namespace, data, more), 0o600)).To(Succeed())
	return path
}

func (a administrator) exits(want int, line string) string {
	GinkgoHelper()
	status, output := a.try(line)
	Expect(status).To(Equal(want), output)
	GinkgoWriter.Printf("$ kubectl bundle %s\n%s\n", line, output)
	return output
}

func (a administrator) plan(want int, line string) (plan report.FleetPlan) {
	GinkgoHelper()
	Expect(json.Unmarshal([]byte(a.exits(want, "plan -o json "+line)), &plan)).To(Succeed())
	return plan
}

func groupsOf(plan report.FleetPlan) (groups []string) {
	for _, group := range plan.Groups {
		var names []string
		for _, member := range group.Members {
			names = append(names, member.Name)
		}
		groups = append(groups, strings.Join(names, " "))
	}
	return groups
}

var _ = Describe("The plugin, for fleets", func() {
	const (
		canary = "  stages:\n  - {name: canary, selector: {matchLabels: {ring: canary}}}\n"
		stages = canary + "  - {name: rest, maxConcurrent: 2}\n"
	)
	var admin administrator
	BeforeEach(func() { admin = administratorOf(alpha) })

	It("takes a fleet through approval, failure, rollback and suspension", func() {
		const manual = canary + "  - {name: rest, approval: Manual}\n"
		alpha.list("ring=canary", "example.com/zone=a")
		beta.list("example.com/zone=b")
		good := fleetFile(`{at: "${cluster.name} ${cluster.labels.example.com/zone}"}`, manual)
		Expect(admin.exits(cli.ExitHeld, "apply -f "+good)).To(ContainSubstring("PlatformFleet " + namespace + " created"))
		Expect(alpha.settings()).To(HaveKeyWithValue("at", "alpha a"))
		Expect(admin.exits(0, "status "+namespace)).To(And(
			MatchRegexp(`canary +Ready +1 +1/1`), MatchRegexp(`rest +AwaitingApproval +none +0/1`)))

		By("approving only with the token of what waits")
		token := must(fleets())[0].Status.Stages[1].ApprovalToken
		Expect(admin.exits(cli.ExitTrouble, "approve "+namespace+" rest")).
			To(ContainSubstring("kubectl bundle approve fleet/" + namespace + " " + token))
		Expect(admin.exits(cli.ExitNo, "approve "+namespace+" 0123456789abcdef")).To(ContainSubstring("nothing was approved"))
		admin.exits(0, "approve pf/"+namespace+" "+token)
		Expect(beta.settings()).To(HaveKeyWithValue("at", "beta b"))
		Expect(admin.exits(cli.ExitNo, "rollback "+namespace)).To(ContainSubstring("was not rolled back"))
		Expect(admin.exits(0, "apply -f "+good)).To(ContainSubstring("unchanged"))
		admin.exits(0, "reconcile "+namespace)

		By("showing why a revision has halted, and going back")
		admin.exits(cli.ExitNo, "apply -f "+fleetFile(`{at: "${nowhere}"}`, manual))
		Expect(admin.exits(0, "status "+namespace)).To(And(
			MatchRegexp(`canary +Failed +2 +0/1 +1`), ContainSubstring("SubstitutionFailed in 1 cluster (alpha)"),
			ContainSubstring("kubectl bundle rollback fleet/"+namespace)))
		Expect(admin.exits(0, "rollback "+namespace)).To(ContainSubstring("is rolled back, as revision 3"))
		Expect(admin.exits(0, "history "+namespace)).To(MatchRegexp(`3 +Succeeded +Rollback`))

		By("refusing requests while it is suspended")
		admin.exits(0, "suspend "+namespace)
		Expect(admin.exits(cli.ExitTrouble, "rollback "+namespace)).To(ContainSubstring("resume fleet/" + namespace))
		admin.exits(cli.ExitHeld, "apply -f "+fleetFile(`{at: fixed}`, stages))
		admin.exits(0, "resume "+namespace)
		Expect(beta.settings()).To(HaveKeyWithValue("at", "fixed"))

		By("taking no earlier stall for the result of a fix")
		admin.exits(cli.ExitNo, "apply -f "+fleetFile(`{at: "${nowhere}"}`, stages))
		admin.exits(0, "apply -f "+fleetFile(`{at: again}`, stages))
		Expect(beta.settings()).To(HaveKeyWithValue("at", "again"))
	})

	It("approves the removals of a deleted fleet, and waits until it is gone", func() {
		alpha.list()
		beta.list()
		p := createPlatform(`removalPolicy: Delete`).await("Succeeded")
		Expect(admin.exits(cli.ExitTrouble, "eject --context alpha bundle/"+namespace)).
			To(ContainSubstring("is written by fleet"))
		Expect(hubCluster.Delete(ctx, p.PlatformFleet)).To(Succeed())
		approve := "approve fleet/" + namespace + " " + p.await("AwaitingApproval").Status.Removal.ApprovalToken
		Expect(admin.exits(0, "status "+namespace)).To(ContainSubstring(approve))
		Expect(admin.exits(0, approve)).To(ContainSubstring("Approved deleting the bundle in alpha, beta"))
		Expect(fleets()).To(BeEmpty())
		Expect(givenVersions()).To(HaveEach("none"))
	})

	It("tells a fleet from a bundle of its name, and a member's bundle says whose it is", func() {
		alpha.list()
		admin.exits(0, "apply -f "+fleetFile(`{}`, ""))
		Expect(admin.exits(0, "status --context alpha "+namespace)).To(ContainSubstring("Fleet " + namespace + " writes"))
		Expect(must(alpha.bundles())[0].Status.OperatorVersion).NotTo(BeEmpty())
		edit := filepath.Join(GinkgoT().TempDir(), "bundle.yaml")
		Expect(os.WriteFile(edit, fmt.Appendf(nil, `{apiVersion: platformbundle.io/v1alpha1, kind: PlatformBundle,
  metadata: {name: %[1]s}, spec: {phases: [{name: own, components: [{name: own, namespace: %[1]s,
  source: {inline: "{apiVersion: v1, kind: ConfigMap, metadata: {name: own}}"}}]}]}}`, namespace), 0o600)).To(Succeed())
		Expect(admin.exits(cli.ExitNo, "plan --context alpha -f "+edit)).To(ContainSubstring("puts back any edit"))
		Expect(admin.exits(0, "apply --wait=false --context alpha -f "+edit)).To(ContainSubstring("puts back any edit"))

		By("asking which is meant when the two are unrelated")
		admin.exits(0, "apply -f "+edit)
		Expect(admin.exits(cli.ExitTrouble, "suspend "+namespace)).To(ContainSubstring("both a bundle and a fleet"))
		Expect(admin.exits(0, "status")).To(MatchRegexp(`(?m)^%s +Ready.*\nfleet/%[1]s `, namespace))
		reader := hubCluster.newAccount()
		reader.grant(`[{apiGroups: [platformbundle.io], resources: [platformbundles], verbs: [get, list]}]`)
		Eventually(func() string {
			_, output := admin.try("status --as " + reader.user() + " " + namespace)
			return output
		}).Should(ContainSubstring("phase own is Ready"))
		Expect(admin.exits(0, "status --as "+reader.user())).NotTo(ContainSubstring("fleet/"))

		By("meaning the fleet once the hub is its member")
		Expect(hubCluster.Delete(ctx, &must(hubCluster.bundles())[0])).To(Succeed())
		Eventually(hubCluster.bundles).Should(BeEmpty())
		hubCluster.list()
		Eventually(hubCluster.bundles).Should(HaveLen(1))
		Expect(admin.exits(0, "status -o json "+namespace)).To(ContainSubstring(`"kind": "PlatformFleet"`))
		Expect(admin.exits(0, "suspend bundle/"+namespace)).To(ContainSubstring("resume bundle/" + namespace))
	})

	It("plans in one member of each kind, groups equal plans, and goes on past one that is down", func() {
		alpha.list("ring=canary")
		beta.list()
		gamma.list()
		admin.exits(0, "apply -f "+fleetFile(`{size: "${size}"}`, stages))
		Expect(groupsOf(admin.plan(0, namespace))).To(HaveExactElements("alpha beta"))

		changed := "-f " + fleetFile(`{size: "${size}", more: "yes"}`, stages+
			"  overrides: [{selector: {matchLabels: {ring: canary}}, vars: {size: small}}]")
		Expect(groupsOf(admin.plan(cli.ExitNo, "--all-members "+changed))).To(HaveExactElements("alpha", "beta gamma"))
		Expect(groupsOf(admin.plan(cli.ExitNo, "--member gamma "+changed))).To(HaveExactElements("gamma"))
		Expect(alpha.settings()).To(Equal(map[string]string{"size": "large"}))

		beta.Proxy.SetDown(true)
		Expect(admin.exits(cli.ExitNo, "plan "+changed)).To(And(
			ContainSubstring("alpha (stage canary, overrides[0])"), ContainSubstring("+  size: small"),
			ContainSubstring("1 cluster: gamma"), ContainSubstring("beta (stage rest): Unreachable")))
		Expect(groupsOf(admin.plan(cli.ExitTrouble, "--all-members "+changed))).To(HaveExactElements("alpha", "gamma"))
	})

	It("plans with the copies taken as present, and as far as the hub's login may read", func() {
		const password = "correct-horse-battery"
		hubCluster.create(`{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: vars},
			stringData: {password: %s}}`, namespace, password)
		file := fleetFile(`{password: "${password}"}`, fmt.Sprintf(
			"    varsFrom: [{kind: Secret, namespace: %s, name: vars}]\n  copy: [{kind: Secret, name: vars}]", namespace))
		limited := alpha.newAccount()
		limited.grant(`[{apiGroups: [platformbundle.io], resources: [platformbundles], verbs: [get, list]}]`)
		listKubeconfig("alpha", alpha.kubeconfigWith(limited.token()))

		Expect(admin.exits(cli.ExitNo, "plan --full -f "+file)).To(And(
			ContainSubstring("ConfigMap "+namespace+"/settings"), Not(ContainSubstring(password)),
			ContainSubstring("first writes Secret "+namespace+"/vars")))
		Expect(administratorOf().exits(cli.ExitNo, "plan -f "+file)).To(And(
			ContainSubstring("--member-context"), Not(ContainSubstring("Nothing is deleted"))))

		By("reading as the operator, which a login from join may do")
		binding := alpha.create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding,
			metadata: {name: %s}, roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [
			{kind: ServiceAccount, namespace: platformbundle-system, name: platformbundle-operator}]}`, namespace)
		DeferCleanup(func() error { return alpha.Delete(ctx, binding) })
		alpha.unlist()
		admin.run("join alpha --member-context alpha")
		Eventually(func() string { return administratorOf().exits(cli.ExitNo, "plan -f "+file) }).
			Should(ContainSubstring("ConfigMap " + namespace + "/settings"))
	})
})
