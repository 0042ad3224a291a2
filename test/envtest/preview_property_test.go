package envtest_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// drawObjects returns some objects of a fixed set, each in one of two forms. Some of those differ in a field that
// cannot change.
func drawObjects(random *rand.Rand, round int) []object {
	form := func() string { return []string{"one", "two"}[random.IntN(2)] }
	tier := form()
	pool := []object{
		configMap("plain", form()),
		marked(configMap("kept", form()), keepMark),
		secret("login", "password", "word-"+form()),
		configMap("frozen", form()).with(`immutable: true`),
		deployment("web").with(`spec: {selector: {matchLabels: {tier: %s}}, template: {metadata: {labels: {tier: %[1]s}}}}`, tier),
		ownObject("v1", "ResourceQuota", "quota").with(
			`spec: {hard: {pods: "9"}, scopes: [%s]}`, map[string]string{"one": "Terminating", "two": "BestEffort"}[form()]),
	}
	drawn := []object{configMap("round", fmt.Sprint(round))}
	for _, o := range pool {
		if random.IntN(4) > 0 {
			drawn = append(drawn, o)
		}
	}
	if random.IntN(2) == 0 {
		theirs := configMap(fmt.Sprint("theirs-", round), "one")
		theirs.create()
		drawn = append(drawn, theirs)
	}
	return drawn
}

var _ = Describe("For any change, the plugin and status.plan", func() {
	It("show the same actions, which the rollout then carries out", func() {
		random, seen := rand.New(rand.NewPCG(1, 1)), map[string]bool{}
		ownNamespace().create()
		b := submitWithOptions(`approval: Manual`, inline("app", configMap("round", "none")))
		digest := b.approveAndAwait("")
		for round := range 10 {
			spec := specOfComponents(withOptions(inline("app", drawObjects(random, round)...), `{adopt: true, recreate: true}`))
			spec.Approval = v1alpha1.ApprovalManual
			p, lines, uids := b.planFor(1, spec), []string{}, map[string]string{}
			for _, c := range p.Changes {
				line := strings.Replace(c.Action, "prune", "remove", 1) + " " + c.object().String()
				if c.Kind == "Secret" && strings.Contains(c.Diff, "redacted: new") {
					line += " (a value changes)"
				}
				lines, seen[c.Action] = append(lines, line), true
				if c.Action != "create" {
					uids[c.Name] = c.object().uid()
				}
			}

			forgetRequests()
			b.changeSpec(spec)
			Expect(b.awaitPendingPlan(digest).Changes).To(ConsistOf(lines), "round %d", round)
			digest = p.Digest
			b.approveDigest(digest)
			b.awaitReady()
			p.expectToBeWritten()
			for _, c := range p.Changes {
				switch o := c.object(); c.Action {
				case "prune":
					Expect(o).To(beGone())
				case "create", "recreate":
					Expect(o).To(And(belongTo(b), Not(haveUID(uids[c.Name]))))
				default:
					Expect(o).To(And(belongTo(b), haveUID(uids[c.Name])))
				}
			}
		}
		Expect(seen).To(HaveLen(6), "every action has come up")
	})
})
