package metrics

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/corpus"
)

// fleetSeries returns the series of one large fleet, by their name and label values.
func fleetSeries(g Gomega) map[string]float64 {
	fleet := v1alpha1.PlatformFleet{ObjectMeta: metav1.ObjectMeta{Name: "mesh"}, Status: v1alpha1.PlatformFleetStatus{
		Conditions: []metav1.Condition{
			{Type: "Ready", Status: "False", Reason: "StageFailed"}, {Type: "Stalled", Status: "True"},
		},
		History:   []v1alpha1.Revision{{Revision: 7}},
		Authority: &v1alpha1.AuthorityStatus{ExpiresAt: metav1.Unix(2e9, 0)},
		Stages: []v1alpha1.StageStatus{
			{Name: "rest", State: v1alpha1.StageFailed, Revision: 6,
				Total: 1000, Ready: 900, Failed: 30, Unreachable: 4, Suspended: 1},
		},
		Problems: []v1alpha1.FleetProblem{
			{Reason: v1alpha1.ReasonObjectFailed, Count: 20, Members: []string{"a"}},
			{Reason: v1alpha1.ReasonObjectFailed, Count: 10},
		},
	}}
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(Fleets(func() []v1alpha1.PlatformFleet { return []v1alpha1.PlatformFleet{fleet} }))
	families, err := registry.Gather()
	g.Expect(err).NotTo(HaveOccurred())
	found := map[string]float64{}
	for _, family := range families {
		for _, series := range family.GetMetric() {
			key := strings.TrimPrefix(family.GetName(), "platformbundle_fleet_")
			for _, label := range series.GetLabel() {
				key += " " + label.GetValue()
			}
			found[key] = series.GetGauge().GetValue()
		}
	}
	return found
}

func TestFleetSeriesDoNotGrowWithMembers(t *testing.T) {
	g := NewWithT(t)
	g.Expect(fleetSeries(g)).To(Equal(map[string]float64{
		"condition Ready mesh": 0, "condition Reconciling mesh": 0, "condition Stalled mesh": 1,
		"reason mesh StageFailed": 1, "revision mesh": 7, "problem_members mesh ObjectFailed": 30,
		"stage_state mesh rest Failed": 1, "stage_revision mesh rest": 6,
		"members mesh rest Ready": 900, "members mesh rest Failed": 30, "members mesh rest Unreachable": 4,
		"members mesh rest Suspended": 1, "members mesh rest Progressing": 65,
		"authority_expiry_timestamp_seconds mesh": 2e9,
	}))
}

func TestFleetSeriesAreThoseThatAlertsDashboardAndManualName(t *testing.T) {
	g := NewWithT(t)
	exported := map[string]bool{}
	for key := range fleetSeries(g) {
		exported[strings.Fields(key)[0]] = true
	}
	namedIn := func(file string) map[string]bool {
		text, err := os.ReadFile(filepath.Join(corpus.RepoRoot(), file))
		g.Expect(err).NotTo(HaveOccurred())
		named := map[string]bool{}
		for _, match := range regexp.MustCompile(`platformbundle_fleet_(\w+)`).FindAllSubmatch(text, -1) {
			named[string(match[1])] = true
		}
		return named
	}
	g.Expect(namedIn("docs/operations.md")).To(Equal(exported))
	for _, file := range []string{"alerts.yaml", "dashboard.json"} {
		for name := range namedIn("charts/platformbundle-operator/files/" + file) {
			g.Expect(exported).To(HaveKey(name), file)
		}
	}
}
