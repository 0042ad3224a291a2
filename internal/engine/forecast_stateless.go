package engine

import (
	"context"
	"reflect"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/store"
)

// surmise makes up a record from the live bundle and the objects that carry its label.
func (s *seer) surmise(ctx context.Context) {
	if s.query.Live == nil {
		return
	}
	before := componentsOf(s.query.Live)
	for name, component := range componentsOf(s.bundle) {
		if installed, found := s.record.Installed[name]; found && !reflect.DeepEqual(component, before[name]) {
			installed.Revision++
			s.record.Installed[name] = installed
		}
	}
	var mu sync.Mutex
	var jobs []func()
	asked := map[schema.GroupKind]bool{}
	for _, api := range s.cluster.APIVersions() {
		cut := strings.LastIndex(api, "/")
		gvk := schema.FromAPIVersionAndKind(api[:max(cut, 0)], api[cut+1:])
		kind := s.cluster.Kind(gvk.GroupKind())
		if !kind.Serves(gvk.Version) || asked[gvk.GroupKind()] {
			continue
		}
		asked[gvk.GroupKind()] = true
		ref := kind.Ref(gvk.Version, manifest.ID{})
		ref.Selector = v1alpha1.BundleLabel + "=" + s.bundle.Name
		jobs = append(jobs, func() {
			items, _ := s.cluster.List(ctx, ref) // What may not be listed is not known to be pruned.
			mu.Lock()
			defer mu.Unlock()
			for _, item := range items {
				if id, object := manifest.IDOf(item), live.Summarize(item); object.Ours() && !object.Hook {
					s.record.Inventory[id] = &store.Entry{ID: id, Version: gvk.Version, Receipt: apply.Receipt{UID: object.UID}}
				}
			}
		})
	}
	sideBySide(jobs)
}

func componentsOf(bundle *v1alpha1.PlatformBundle) map[string]v1alpha1.Component {
	components := map[string]v1alpha1.Component{}
	for _, phase := range bundle.Spec.Phases {
		for _, component := range phase.Components {
			components[component.Name] = component
		}
	}
	return components
}

// withoutCertificates takes out of a comparison what the operator may have laid over the object.
func withoutCertificates(p *prospect) {
	if p.step.Certificate != nil {
		delete(p.Before, "data")
	}
	for _, side := range []manifest.Fields{p.Before, p.After} {
		for _, field := range manifest.TrustFields(side) {
			if strings.HasSuffix(field.Key, manifest.CABundle) {
				field.Remove()
			}
		}
		if p.ID.Is(manifest.APIService) {
			delete(manifest.Map(side, "spec"), "insecureSkipTLSVerify")
		}
	}
}
