package build

import (
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/store"
)

func TestWhenACRDIsShared(t *testing.T) {
	older := &manifest.Definition{Served: []string{"v1"}, Versions: []string{"v1"}}
	same := &manifest.Definition{Served: []string{"v2"}, Versions: []string{"v2"}}
	byHand := &live.Object{UID: "u", Definition: same}
	byHelm := &live.Object{UID: "u", Definition: same, HelmRelease: "ns/app"}
	applied := map[string]string{v1alpha1.FieldManager: "f"}
	left := &live.Object{UID: "u", Definition: same, Bundle: "b", Fingerprints: applied}
	held := store.Entry{LastApplied: apply.LastApplied{UID: "u"}}
	replaced := store.Entry{LastApplied: apply.LastApplied{UID: "earlier"}}
	for name, c := range map[string]struct {
		crdStanding
		want bool
	}{
		"absent":            {crdStanding{wanted: same}, false},
		"claimed":           {crdStanding{wanted: same, rival: true}, true},
		"another bundle's":  {crdStanding{wanted: same, actual: left, rival: true, adopt: true}, true},
		"made by hand":      {crdStanding{wanted: same, actual: byHand}, true},
		"adopted":           {crdStanding{wanted: same, actual: byHand, adopt: true}, false},
		"too new to adopt":  {crdStanding{wanted: older, actual: byHand, adopt: true}, true},
		"its release's":     {crdStanding{wanted: same, actual: byHelm, adopt: true, release: "ns/app"}, false},
		"another release's": {crdStanding{wanted: same, actual: byHelm, adopt: true, release: "ns/b"}, true},
		"left by a bundle":  {crdStanding{wanted: same, actual: left}, false},
		"left, and newer":   {crdStanding{wanted: older, actual: left}, true},
		"its chart changed": {crdStanding{wanted: older, actual: left, entry: held, continued: true}, false},
		"its chart left":    {crdStanding{wanted: older, actual: left, entry: held}, true},
		"replaced":          {crdStanding{wanted: same, actual: byHand, entry: replaced, continued: true}, true},
	} {
		if got := c.shared(); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
