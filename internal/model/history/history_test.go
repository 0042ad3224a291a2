package history_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/history"
	"github.com/platformbundle/operator/internal/model/release"
)

var start = time.Date(2030, 1, 2, 3, 4, 5, 600, time.UTC)

// ringOf plays rollouts, oldest first: S succeeds, F fails, and P stays in progress.
func ringOf(outcomes string, revision v1alpha1.Revision) history.Ring {
	var ring history.Ring
	for _, outcome := range outcomes {
		ring.Begin(revision, start)
		switch outcome {
		case 'S':
			ring.Conclude(v1alpha1.OutcomeSucceeded, "", start)
		case 'F':
			ring.Conclude(v1alpha1.OutcomeFailed, v1alpha1.ReasonPhaseTimedOut, start)
		}
	}
	return ring
}

func describe(ring history.Ring) string {
	var entries []string
	for _, revision := range ring {
		entries = append(entries, fmt.Sprint(revision.Revision, " ", revision.Outcome))
	}
	return strings.Join(entries, ", ")
}

func TestTrimByCount(t *testing.T) {
	for _, c := range []struct {
		outcomes string
		limit    int
		want     string
		dropped  bool
	}{
		{"", 1, "", false},
		{"FPP", 3, "3 Progressing, 2 Superseded, 1 Failed", false},
		{"SSSS", 2, "4 Succeeded, 3 Succeeded", true},
		{"SSFFF", 3, "5 Failed, 4 Failed, 2 Succeeded", true},
		{"SFP", 1, "3 Progressing, 1 Succeeded", true},
		{"SF", 1, "2 Failed, 1 Succeeded", false},
		{"SFS", 1, "3 Succeeded", true},
		{"FFF", 1, "3 Failed", true},
	} {
		ring := ringOf(c.outcomes, v1alpha1.Revision{})
		if dropped := ring.Trim(c.limit); describe(ring) != c.want || dropped != c.dropped {
			t.Errorf("%s to %d: got %q, %t; want %q, %t", c.outcomes, c.limit, describe(ring), dropped, c.want,
				c.dropped)
		}
	}
}

func TestTrimByBytes(t *testing.T) {
	g := NewWithT(t)
	ring := ringOf("SFFFFFF", v1alpha1.Revision{Digest: strings.Repeat("x", 10<<10)})
	g.Expect(ring.Trim(50)).To(BeTrue())
	g.Expect(describe(ring)).To(Equal("7 Failed, 6 Failed, 1 Succeeded"))
}

func TestARetryUpdatesItsEntryUntilItSucceeds(t *testing.T) {
	g := NewWithT(t)
	ring, later := ringOf("F", v1alpha1.Revision{}), start.Add(time.Hour)
	g.Expect(ring.Conclude(v1alpha1.OutcomeFailed, v1alpha1.ReasonPhaseTimedOut, later)).To(BeFalse())
	g.Expect(ring.Conclude(v1alpha1.OutcomeFailed, v1alpha1.ReasonObjectFailed, later)).To(BeTrue())
	g.Expect(ring.Conclude(v1alpha1.OutcomeProgressing, "", later)).To(BeTrue())
	g.Expect(ring[0].FinishedAt).To(BeNil())
	g.Expect(ring.Conclude(v1alpha1.OutcomeSucceeded, "", later)).To(BeTrue())
	g.Expect(ring.Conclude(v1alpha1.OutcomeFailed, v1alpha1.ReasonObjectFailed, later)).To(BeFalse())
	g.Expect(describe(ring)).To(Equal("1 Succeeded"))
	g.Expect(ring[0].FinishedAt.Time).To(Equal(time.Date(2030, 1, 2, 4, 4, 5, 0, time.UTC)))
}

// A time that changed on its way through the API would cost a status write on every pass.
func TestTimesSurviveTheAPI(t *testing.T) {
	g := NewWithT(t)
	ring := ringOf("S", v1alpha1.Revision{})
	data, err := json.Marshal(ring)
	g.Expect(err).NotTo(HaveOccurred())
	var read history.Ring
	g.Expect(json.Unmarshal(data, &read)).To(Succeed())
	g.Expect(read[0].StartedAt.Time).To(BeTemporally("==", ring[0].StartedAt.Time))
}

func charts(versions map[string]string) *release.Release {
	var phase release.Phase
	for name, version := range versions {
		phase.Components = append(phase.Components,
			&release.Component{Provenance: release.Provenance{Name: name, Version: version}})
	}
	return &release.Release{Phases: []release.Phase{phase}}
}

func TestVersions(t *testing.T) {
	g := NewWithT(t)
	g.Expect(history.Versions(
		charts(map[string]string{"same": "1", "upgraded": "1", "removed": "1"}),
		charts(map[string]string{"same": "1", "upgraded": "2", "added": "1", "manifests": ""}),
	)).To(Equal([]v1alpha1.VersionChange{
		{Component: "added", To: "1"}, {Component: "removed", From: "1"}, {Component: "upgraded", From: "1", To: "2"},
	}))

	many := map[string]string{}
	for i := range 20 {
		many[fmt.Sprint(i)] = "1"
	}
	g.Expect(history.Versions(nil, charts(many))).To(HaveLen(16))
}

func TestBehind(t *testing.T) {
	at := func(revision int64, outcome v1alpha1.Outcome) history.Ring {
		return history.Ring{{Revision: revision, Outcome: outcome}}
	}
	const open, done = v1alpha1.OutcomeProgressing, v1alpha1.OutcomeSucceeded
	for name, c := range map[string]struct {
		stored, shown history.Ring
		want          bool
	}{
		"the same":                  {at(2, done), at(2, done), false},
		"a lost status":             {at(2, done), nil, false},
		"a status that lags":        {at(3, open), at(2, done), false},
		"an end not yet shown":      {at(2, done), at(2, open), false},
		"an earlier revision":       {at(1, done), at(3, open), true},
		"the middle of the rollout": {at(2, open), at(2, done), true},
		"before the first revision": {nil, at(1, open), true},
	} {
		NewWithT(t).Expect(c.stored.Behind(c.shown)).To(Equal(c.want), name)
	}
}
