package ui

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/report"
)

var ready = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Message: "all is ready"}}

// clusterOf has n bundles, b0 and so on, and a fleet f of n members, of which every tenth has failed.
func clusterOf(n int) *Cluster {
	history := []v1alpha1.Revision{{Revision: 1, Outcome: v1alpha1.OutcomeSucceeded, StartedAt: metav1.Now()}}
	bundles, members := map[string]*v1alpha1.PlatformBundle{}, map[string]*v1alpha1.PlatformFleetMember{}
	for i := range n {
		b := &v1alpha1.PlatformBundle{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("b", i)}}
		b.Status.Conditions, b.Status.History = ready, history
		b.Status.Phases = []v1alpha1.PhaseStatus{{Name: "crds"}, {Name: "controllers"}, {Name: "routes"}}
		m := &v1alpha1.PlatformFleetMember{Spec: v1alpha1.PlatformFleetMemberSpec{Fleet: "f", Cluster: fmt.Sprint("c", i)}}
		m.Status = v1alpha1.PlatformFleetMemberStatus{Stage: "all", State: v1alpha1.MemberReady, Revision: 1}
		if i%10 == 9 {
			m.Status.State, m.Status.Message = v1alpha1.MemberFailed, "Deployment db/db is not ready"
		}
		bundles[b.Name], members["f."+m.Spec.Cluster] = b, m
	}
	f := &v1alpha1.PlatformFleet{ObjectMeta: metav1.ObjectMeta{Name: "f"}}
	f.Status.Conditions, f.Status.Stages = ready, []v1alpha1.StageStatus{{Name: "all", Total: int32(n)}}
	c := NewCluster()
	c.SetBundles(bundles, nil)
	c.SetFleets(map[string]*v1alpha1.PlatformFleet{"f": f}, nil)
	c.SetMembers(members, nil)
	return c
}

func get(handler http.Handler, path string) string {
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
	return fmt.Sprint(w.Code, " ", w.Body)
}

func TestPages(t *testing.T) {
	handler := NewHandler(t.Context(), Options{Cluster: clusterOf(30)})
	for path, want := range map[string]string{
		"/":                       `^200 .*Everything is ready.*1 fleet and 30 bundles.*id="fleet-f".*id="bundle-b0"`,
		"/?q=B29":                 `id="rows"[^>]*>\s*<li[^>]*id="bundle-b29"`,
		"/?state=Stalled":         `Nothing matches`,
		"/fleets/f":               `class="cells".*id="member-c19".*id="member-c9".*class="chips".*id="member-c0"`,
		"/bundles/b1?from=x&to=1": `^200 .*Only the newest revision`,
		"/bundles/gone":           `^404 .*The cluster has no bundle gone`,
		"/api/v1/secrets":         `^404 .*no such page`,
	} {
		NewWithT(t).Expect(get(handler, path)).To(MatchRegexp("(?s)"+want), path)
	}
}

func TestOnlyALostConnectionKeepsWhatWasRead(t *testing.T) {
	g, cluster := NewWithT(t), clusterOf(1)
	handler := NewHandler(t.Context(), Options{Cluster: cluster})
	cluster.SetBundles(nil, errors.New("no answer"))
	g.Expect(get(handler, "/")).To(MatchRegexp(`(?s)data-state="Disconnected".*no answer.*id="bundle-b0"`))
	cluster.SetBundles(nil, Forbidden("You may not."))
	g.Expect(get(handler, "/")).To(And(ContainSubstring("You may not."), Not(MatchRegexp("bundle-b0|Everything"))))
	g.Expect(get(handler, "/bundles/b0")).To(HavePrefix("403 "))
}

func TestAPageDoesNotWaitForItsPlan(t *testing.T) {
	g, cluster, release := NewWithT(t), clusterOf(0), make(chan struct{})
	b := &v1alpha1.PlatformBundle{ObjectMeta: metav1.ObjectMeta{Name: "b"}}
	b.Status.Plan = &v1alpha1.PlanStatus{Digest: "sha256:1", Changes: []string{"update ConfigMap a/b"}}
	cluster.SetBundles(map[string]*v1alpha1.PlatformBundle{"b": b}, nil)
	plan := func(context.Context, *v1alpha1.PlatformBundle) (*report.Report, error) {
		<-release
		long := report.Change{Diff: strings.Repeat("+line\n", mostObjectLines+7)}
		return &report.Report{Digest: "sha256:1", Changes: []report.Change{long}}, nil
	}
	handler := NewHandler(t.Context(), Options{Cluster: cluster, Plan: plan})
	g.Expect(get(handler, "/bundles/b")).To(MatchRegexp(`(?s)Working out the diff.*ConfigMap a/b`))
	close(release)
	g.Eventually(get, time.Minute).WithArguments(handler, "/bundles/b").
		Should(MatchRegexp(`(?s)\b7 more lines.*kubectl bundle plan b --full`))
}

func TestCommands(t *testing.T) {
	c := Connection{{"context", "it's $HOME"}, {"kubeconfig", "/my files/config"}}
	for command, want := range map[string]string{
		"":                                   "",
		"kubectl bundle plan a":              `kubectl bundle plan a --context 'it'\''s $HOME' --kubeconfig '/my files/config'`,
		"kubectl bundle status --context ME": `kubectl bundle status --context ME --kubeconfig '/my files/config'`,
	} {
		NewWithT(t).Expect(c.command(command)).To(Equal(want))
	}
}

func TestOnlyAPlainLogsCommandIsOffered(t *testing.T) {
	const logs = "kubectl logs -n db deployment/db -c main"
	for command, offered := range map[string]bool{
		logs: true, logs + " --previous --all-pods --ignore-errors": true,
		logs + "; id": false, logs + " --server=https://elsewhere.example": false, "kubectl delete ns db": false,
	} {
		if steps := logSteps("it crashes; see `" + command + "`"); (len(steps) == 1) != offered {
			t.Errorf("%s: offered %v", command, steps)
		}
	}
}

func TestABlockedBundleNamesItsObjectAndWhatToDo(t *testing.T) {
	const wait = "component db: Deployment db/db is not ready: <b>OOMKilled; see `kubectl logs -n db deployment/db -c db`"
	b := &v1alpha1.PlatformBundle{ObjectMeta: metav1.ObjectMeta{Name: "b"}, Status: v1alpha1.PlatformBundleStatus{
		Conditions: []metav1.Condition{
			{Type: v1alpha1.ConditionReady, Reason: string(v1alpha1.ReasonPhaseTimedOut), Message: wait},
			{Type: v1alpha1.ConditionStalled, Status: metav1.ConditionTrue},
		},
		Phases: []v1alpha1.PhaseStatus{{
			Name: "p", State: v1alpha1.PhaseFailed, WaitingFor: wait, Components: []v1alpha1.ComponentStatus{{Name: "db"}},
		}},
		Certificates: []v1alpha1.CertificateStatus{{Name: "hook", ExpiresAt: &metav1.Time{Time: time.Now().Add(-time.Hour)}}},
	}}
	cluster := clusterOf(0)
	cluster.SetBundles(map[string]*v1alpha1.PlatformBundle{"b": b}, nil)
	page := get(NewHandler(t.Context(), Options{Cluster: cluster, Connection: Connection{{"context", "c"}}}), "/bundles/b")
	g := NewWithT(t)
	g.Expect(page).To(MatchRegexp(`(?s)<code>kubectl describe deployment/db -n db --context c<` +
		`.*<code>kubectl logs -n db deployment/db -c db --context c<` +
		`.*id="component-db".*Deployment db/db</strong> is not ready: &lt;b&gt;OOMKilled<.*hook.*Expired.*60m ago`))
	g.Expect(strings.Count(page, "<code>kubectl describe")).To(Equal(1))
}

func TestTextCannotStartAFieldOfAnEvent(t *testing.T) {
	NewWithT(t).Expect(string(event("1", []byte("a\revent: x\r\n\nb")))).
		To(HaveSuffix("\ndata: a\ndata: event: x\ndata: \ndata: b\n\n"))
}
