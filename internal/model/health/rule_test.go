package health_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/manifest"
)

type rule = v1alpha1.ReadinessRule

func TestJudge(t *testing.T) {
	const (
		secret   = "hunter2"
		meta     = "metadata: {name: w, generation: 2}, "
		up       = meta + "status: {observedGeneration: 2, phase: Up, count: 2, list: [], token: " + secret + "}"
		stale    = meta + "status: {observedGeneration: 1, phase: Up}"
		notReady = meta + `status: {phase: Up, conditions: [{type: Ready, status: "False"}]}`
		isUp     = "self.status.phase == 'Up'"
	)
	long := meta + "status: {list: [" + strings.Repeat("1, ", 200) + "1]}"
	for name, c := range map[string]struct {
		rule   rule
		object string
		state  health.State
		detail string
	}{
		"ready":                 {rule{Ready: isUp, Failed: "false"}, up, health.Ready, ""},
		"not ready":             {rule{Ready: "self.status.count >\n  2.5"}, up, health.Waiting, "ready expression `self.status.count > 2.5` is false"},
		"deleted":               {rule{Skip: true}, `metadata: {name: w, deletionTimestamp: "2030-01-02T03:04:05Z"}`, health.Waiting, "being deleted"},
		"skipped":               {rule{Skip: true}, stale, health.Ready, ""},
		"stale":                 {rule{Failed: isUp}, stale, health.Waiting, "latest generation"},
		"failed comes first":    {rule{Ready: "true", Failed: isUp}, up, health.Failed, "failed expression `" + isUp},
		"the default follows":   {rule{Failed: "false"}, notReady, health.Waiting, "is not ready"},
		"ready replaces it":     {rule{Ready: isUp}, notReady, health.Ready, ""},
		"a missing field":       {rule{Ready: isUp}, meta, health.Waiting, "no field status"},
		"missing, in failed":    {rule{Ready: "true", Failed: "self.status.broken"}, up, health.Waiting, "no field broken"},
		"a missing item":        {rule{Ready: "self.status.list[0] == 1"}, up, health.Waiting, "does not yet have"},
		"a value used as a key": {rule{Ready: "self.status[self.status.token]"}, up, health.Waiting, "does not yet have"},
		"a value of a bad form": {rule{Ready: "timestamp(self.status.token) > timestamp(0)"}, up, health.Waiting, "cannot use"},
		"no bool":               {rule{Ready: "self.status.token"}, up, health.Failed, "yields string, not a bool"},
		"too costly": {
			rule{Ready: "self.status.list.all(a, self.status.list.all(b, self.status.list.all(c, a == c)))"}, long, health.Failed, "simplify"},
		"extensions": {
			rule{Ready: "self.status.phase.lowerAscii() == 'up' && self.?spec.size.orValue(1) == 1 && [1, 2].isSorted() && quantity('1Gi').isInteger()"},
			up, health.Ready, ""},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			documents, err := manifest.Decode("test.yaml",
				[]byte("{apiVersion: example.com/v1, kind: Widget, "+c.object+"}"))
			g.Expect(err).NotTo(HaveOccurred())
			compiled, err := health.Compile(c.rule)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(compiled.Judge(documents[0].Fields)).To(And(
				HaveField("State", c.state),
				HaveField("Detail", And(ContainSubstring(c.detail), Not(ContainSubstring(secret))))))
		})
	}
}

func TestCompileRefuses(t *testing.T) {
	g := NewWithT(t)
	for bad, want := range map[rule]string{
		{Ready: "self.status."}:           "ready expression `self.status.` does not compile: line 1, column 13",
		{Ready: "true", Failed: "status"}: "failed expression `status` does not compile",
		{Ready: "size(self)"}:             "yields int, not a bool",
		{Ready: "self.?status"}:           "not a bool",
		{Ready: "self.kind.matches('(')"}: "does not compile",
	} {
		_, err := health.Compile(bad)
		g.Expect(err).To(MatchError(ContainSubstring(want)))
		g.Expect(fault.From(err)).
			To(And(HaveField("Class", fault.Invalid), HaveField("Reason", v1alpha1.ReasonRuleInvalid)))
	}
}
