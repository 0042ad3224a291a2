package hooks_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/kube/hooks"
)

func TestAnEarlyHookRunsAgainOnlyAfterProgress(t *testing.T) {
	failed := hooks.Run{Started: "uid", Failure: "failed", Unready: 2}
	running := hooks.Run{Started: "uid", Unready: 2}
	onTime := hooks.Run{Started: "uid", Failure: "failed"}
	for name, c := range map[string]struct {
		run     hooks.Run
		unready int
		want    hooks.Run
	}{
		"no progress":           {failed, 2, failed},
		"a setback":             {failed, 3, failed},
		"some progress":         {failed, 1, hooks.Run{Attempt: 1, Unready: 1}},
		"all are ready":         {failed, 0, hooks.Run{Attempt: 1}},
		"progress as it runs":   {running, 0, running},
		"before it has started": {hooks.Run{Unready: 2}, 0, hooks.Run{}},
		"a start on time":       {onTime, 0, onTime},
	} {
		changed := c.run != c.want
		NewWithT(t).Expect(c.run.NoteProgress(c.unready)).To(Equal(changed), name)
		NewWithT(t).Expect(c.run).To(Equal(c.want), name)
	}
}
