package ui_test

import (
	"fmt"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/ui"
)

// crowd has n bundles of three phases, and a fleet of n members. A tenth of each have failed.
func crowd(n int) *ui.Cluster {
	const cause = `Deployment db/db is not ready: container db cannot pull image "registry.example.com/db:2"`
	bundles, members := map[string]*v1alpha1.PlatformBundle{}, map[string]*v1alpha1.PlatformFleetMember{}
	for i := range n {
		name := fmt.Sprint("store-", i)
		b := &v1alpha1.PlatformBundle{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: v1alpha1.PlatformBundleStatus{
			Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: "True", Message: "revision 1 is ready"}},
			History:    []v1alpha1.Revision{{Revision: 1, StartedAt: metav1.Now()}},
			Phases:     []v1alpha1.PhaseStatus{{Name: "crds"}, {Name: "controllers"}, {Name: "routes"}},
		}}
		m := &v1alpha1.PlatformFleetMember{
			Spec:   v1alpha1.PlatformFleetMemberSpec{Fleet: "stores", Cluster: name},
			Status: v1alpha1.PlatformFleetMemberStatus{Stage: "all", State: v1alpha1.MemberReady, Revision: 1},
		}
		if i%10 == 0 {
			m.Status.State, m.Status.Message = v1alpha1.MemberFailed, cause
			b.Status.Conditions = []metav1.Condition{
				{Type: v1alpha1.ConditionReady, Message: cause}, {Type: v1alpha1.ConditionStalled, Status: "True"},
			}
		}
		bundles[name], members[name] = b, m
	}
	fleet := &v1alpha1.PlatformFleet{ObjectMeta: metav1.ObjectMeta{Name: "stores"}}
	fleet.Status.Stages = []v1alpha1.StageStatus{{Name: "all", Total: int32(n)}}
	c := ui.NewCluster()
	c.SetBundles(bundles, nil)
	c.SetFleets(map[string]*v1alpha1.PlatformFleet{fleet.Name: fleet}, nil)
	c.SetMembers(members, nil)
	return c
}

// BenchmarkAThousand times a page from the request until Chromium has laid it out. It fails above a second.
func BenchmarkAThousand(b *testing.B) {
	needChromium(b)
	server := httptest.NewServer(ui.NewHandler(b.Context(), ui.Options{Cluster: crowd(1000)}))
	b.Cleanup(server.Close)
	window := startBrowser(b)
	for name, path := range map[string]string{"bundles": "/", "members": "/fleets/stores"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := chromedp.Do(window, chromedp.Navigate(server.URL+path)); err != nil {
					b.Fatal(err)
				}
				shown, err := chromedp.Run(window, chromedp.Evaluate[int](
					`document.body.offsetHeight && document.querySelectorAll('li[data-state]').length`))
				if err != nil || shown < 1000 {
					b.Fatal(shown, err)
				}
			}
			if took := b.Elapsed() / time.Duration(b.N); took > time.Second {
				b.Errorf("a page takes %s", took)
			}
		})
	}
}
