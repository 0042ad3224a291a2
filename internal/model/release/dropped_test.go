package release

import (
	"testing"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestWasDropped(t *testing.T) {
	id := func(kind, name string) manifest.ID { return manifest.ID{Kind: kind, Namespace: "shop", Name: name} }
	known := []DroppedField{{id("Service", "web"), "spec.colour"}, {id("Pod", "setup-1"), "spec.size"}}
	rendered := map[manifest.ID]bool{id("Service", "web"): true, id("Service", "api"): true, id("Pod", "setup-2"): true}
	for field, want := range map[DroppedField]bool{
		{id("Service", "web"), "spec.colour"}: true,
		{id("Service", "web"), "spec.color"}:  false,
		{id("Service", "api"), "spec.colour"}: false,
		{id("Pod", "setup-2"), "spec.size"}:   true,
		{id("Service", "web"), "spec.size"}:   false,
	} {
		if got := WasDropped(known, field, rendered); got != want {
			t.Errorf("%v: got %t", field, got)
		}
	}
}
