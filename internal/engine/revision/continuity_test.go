package revision_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// chart renders a chart with a hook, whose object is in the cluster.
func (s *story) chart(input string, provisional bool) revision.Output {
	out := s.output(input, "a", "hook")
	c := out.Release.ByName()["app"]
	c.Objects, c.Hooks = c.Objects[:1], []release.Hook{{Object: c.Objects[1]}}
	c.Install, c.Provisional = release.Install{Input: input, Revision: 1}, provisional
	out.Plan, _ = order.Build(out.Release, order.Surroundings{})
	out.Existing = map[manifest.ID]bool{c.Objects[0].ID: true}
	return out
}

func TestARestoredBundleRunsTheHooksThatAreDue(t *testing.T) {
	for name, c := range map[string]struct {
		backedUpAt  hooks.Stage
		input       string
		provisional bool
		pending     bool
	}{
		"the same chart":                {hooks.Done, "one", false, false},
		"the same chart, rendered late": {hooks.Done, "one", true, false},
		"another chart":                 {hooks.Done, "two", false, true},
		"another chart, rendered late":  {hooks.Done, "two", true, true},
		"a backup between the hooks":    {hooks.Objects, "one", false, true},
	} {
		s := newStory(t)
		s.Accept(s.goal, s.chart("one", false), now)
		s.SetRun("app", &hooks.Run{Event: hooks.Install, Output: s.Plan.Outputs["app"], Stage: c.backedUpAt})

		s.Found, s.goal.UID = true, "restored"
		s.Revisions = revision.Open(s.Record, s.goal.PlatformBundle, order.Surroundings{})
		if c.provisional {
			s.Accept(s.goal, s.chart(c.input, true), now)
		}
		s.Accept(s.goal, s.chart(c.input, false), now)
		NewWithT(t).Expect(s.HooksPending(s.Current.ByName()["app"])).To(Equal(c.pending), name)
	}
}
