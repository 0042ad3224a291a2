package view

import (
	"regexp"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/report"
	"github.com/platformbundle/operator/internal/report/terminal"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

const istiodWaits = "component istiod: Deployment istio-system/istiod has 0 of 2 replicas; it may be slow; and 2 more"

func rollingOut() *v1alpha1.PlatformBundle {
	return &v1alpha1.PlatformBundle{
		ObjectMeta: metav1.ObjectMeta{Name: "mesh", Generation: 2},
		Status: v1alpha1.PlatformBundleStatus{
			Conditions: []metav1.Condition{{Type: "Ready", Status: "False", Reason: "Progressing", Message: "phase control, " + istiodWaits, ObservedGeneration: 2}},
			History:    []v1alpha1.Revision{{Revision: 3, Outcome: v1alpha1.OutcomeProgressing, StartedAt: metav1.NewTime(noon.Add(-9 * time.Second))}},
			Phases: []v1alpha1.PhaseStatus{
				{Name: "crds", State: v1alpha1.PhaseReady,
					Components: []v1alpha1.ComponentStatus{{Name: "base", Version: "1.30.3", Ready: 19, Total: 19}}},
				{Name: "control", State: v1alpha1.PhaseProgressing, WaitingFor: istiodWaits, Components: []v1alpha1.ComponentStatus{
					{Name: "istiod", Version: "1.30.3", Ready: 3, Total: 6}, {Name: "cni", Ready: 7, Total: 7},
				}},
				{Name: "gateways", State: v1alpha1.PhasePending,
					Components: []v1alpha1.ComponentStatus{{Name: "ingress", Total: 7}}},
			},
			Warnings: []string{"a warning"},
		},
	}
}

func sceneOf(bundle *v1alpha1.PlatformBundle) Scene {
	return Scene{Bundles: []Bundle{{PlatformBundle: bundle}}}
}

var escapes = regexp.MustCompile(`\r|\x1b[78]|\x1b\[\??\d*[a-zA-Z]`)

func frameOf(bundle *v1alpha1.PlatformBundle, width, height int) string {
	var out strings.Builder
	NewScreen(&out, func() (int, int) { return width, height }, true).Show(sceneOf(bundle), noon)
	return escapes.ReplaceAllString(out.String(), "")
}

func TestTreeShedsDetailToFitTheWindow(t *testing.T) {
	g := NewWithT(t)
	g.Expect(frameOf(rollingOut(), 80, 24)).To(Equal(`mesh  Progressing  revision 3, running for 9s
├─ ✓ crds
│  └─ ✓ base      1.30.3  ━━━━━━━━━━━━━━━━  19/19
├─ ◐ control
│  ├─ ◐ istiod    1.30.3  ━━━━━━━━╌╌╌╌╌╌╌╌    3/6
│  │    Deployment istio-system/istiod has 0 of 2 replicas; it may be slow
│  └─ ✓ cni               ━━━━━━━━━━━━━━━━    7/7
│       and 2 more
└─ ○ gateways
   └─ ○ ingress           ╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌    0/7

Warnings
  a warning
`))
	g.Expect(frameOf(rollingOut(), 50, 8)).To(Equal(`mesh  Progressing  revision 3, running for 9s
├─ ◐ control  2 of 3
│  └─ ◐ istiod    1.30.3    3/6
│       Deployment istio-system/istiod has 0 of 2
│       replicas; it may be slow
│       and 2 more
Warnings: 1
`))
}

func TestAFrameFitsAnyWindowAndPassesOnNoControlCharacter(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("ab ;:\n\t\a\x1b\u009b界")), 0, 300, -1)
	for seed := range 300 {
		bundle := rollingOut()
		bundle.Status.Warnings = rapid.SliceOfN(text, 0, 5).Example(seed)
		bundle.Status.Phases[1].WaitingFor = "component istiod: " + text.Example(seed)
		bundle.Status.Phases[1].Components[0].Version = text.Example(seed + 1)
		width, height := 1+seed%100, 2+seed%31
		rows := strings.Split(strings.TrimSuffix(frameOf(bundle, width, height), "\n"), "\n")
		if len(rows) >= height {
			t.Fatalf("seed %d: %d rows in a window of %d", seed, len(rows), height)
		}
		for _, row := range rows {
			if terminal.Columns(row) > width || printable(row) != row {
				t.Fatalf("seed %d: %q in a window of %d columns", seed, row, width)
			}
		}
	}
}

func TestAPhaseIsTimedOnlyIfItWasSeenToBegin(t *testing.T) {
	g := NewWithT(t)
	var out strings.Builder
	screen, bundle := NewScreen(&out, func() (int, int) { return 80, 24 }, false), rollingOut()
	screen.Show(sceneOf(bundle), noon)
	bundle.Status.Phases[1].State, bundle.Status.Phases[2].State = v1alpha1.PhaseReady, v1alpha1.PhaseProgressing
	screen.Show(sceneOf(bundle), noon.Add(5*time.Second))
	bundle.Status.Phases[2].State = v1alpha1.PhaseReady
	screen.Show(sceneOf(bundle), noon.Add(12*time.Second))
	out.Reset()
	screen.Finish(sceneOf(bundle), noon.Add(time.Hour))
	g.Expect(out.String()).To(And(ContainSubstring("✓ control\n"), ContainSubstring("✓ gateways  7s\n")))
}

func TestLogPrintsWhatIsNew(t *testing.T) {
	var out strings.Builder
	log, bundle := NewLog(&out), rollingOut()
	log.Show(sceneOf(bundle), noon)
	out.Reset()
	log.Show(sceneOf(bundle), noon.Add(time.Second))
	bundle.Status.Phases[2].Components[0].Ready = 2
	bundle.Status.Migrations = []v1alpha1.MigrationStatus{{CRD: "a.example.com", Stage: "Rewriting", Done: 5, Total: 9}}
	bundle.Status.Conditions = append(bundle.Status.Conditions, metav1.Condition{Type: "Drifted", Status: "True", Reason: "Paused", Message: "x is paused"})
	log.Finish(sceneOf(bundle), noon.Add(2*time.Second))
	NewWithT(t).Expect(out.String()).To(Equal(`   2.0s  mesh: phase gateways, component ingress: 2/7 ready
   2.0s  mesh: Migrations: a.example.com: Rewriting, 5 of about 9 objects
   2.0s  mesh: Drift: Paused: x is paused
`))
}

func TestAStatusThatIsOvertakenIsPending(t *testing.T) {
	g := NewWithT(t)
	bundle := rollingOut()
	bundle.Status.Conditions[0].Reason, bundle.Status.Plan = "AwaitingApproval", &v1alpha1.PlanStatus{Digest: "sha256:abc"}
	g.Expect(VerdictOf(bundle).State).To(Equal(report.AwaitingApproval))
	bundle.Annotations = map[string]string{v1alpha1.ApproveAnnotation: "sha256:abc"}
	g.Expect(VerdictOf(bundle).State).To(Equal(report.Pending))

	bundle = rollingOut()
	bundle.Status.Conditions[0].Status = metav1.ConditionTrue
	g.Expect(VerdictOf(bundle).State).To(Equal(report.Ready))
	bundle.Generation++
	g.Expect(frameOf(bundle, 80, 24)).To(Equal("mesh  Pending  waiting for the operator\n"))
}

func TestOnlyTheComponentAtFaultIsMarkedFailed(t *testing.T) {
	for _, place := range []string{"component istiod", "component istiod, templates/service.yaml line 5"} {
		bundle := rollingOut()
		bundle.Status.Phases[1].State, bundle.Status.Phases[1].Components[1].Ready = v1alpha1.PhaseFailed, 1
		bundle.Status.Conditions[0].Message = "phase control, " + place + ": Service istiod is invalid"
		NewWithT(t).Expect(frameOf(bundle, 80, 24)).To(And(ContainSubstring("✗ istiod"), ContainSubstring("○ cni")))
	}
}
