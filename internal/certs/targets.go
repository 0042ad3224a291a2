package certs

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs/issuer"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// Targets lists the watches that a round needs besides those of the bundle's own objects. The plan may be nil.
func Targets(bundle *v1alpha1.PlatformBundle, p *order.Plan) []watch.Target {
	if p == nil {
		return nil
	}
	var targets []watch.Target
	for _, i := range issuer.All(issuer.Inputs{Bundle: bundle, Plan: p}, nil) {
		for _, source := range i.Sources() {
			targets = append(targets, kube.DataRef(source).Alone())
		}
		for _, certificate := range i.Certificates {
			if certificate.Mesh {
				targets = append(targets, kube.DataRef(p.RootConfigMap(certificate.Secret)).Alone())
			}
			for _, target := range certificate.InjectInto {
				if !declared(p, target) {
					targets = append(targets, watchOf(target))
				}
			}
		}
	}
	return targets
}

func watchOf(target v1alpha1.InjectionTarget) watch.Target {
	return watch.Target{Resource: manifest.Injectable[target.Kind], Name: target.Name, Selector: target.LabelSelector}
}

func idOf(kind, name string) manifest.ID {
	return manifest.ID{Group: manifest.Injectable[kind].Group, Kind: kind, Name: name}
}

// declared reports whether a target names one of the bundle's own objects.
func declared(p *order.Plan, target v1alpha1.InjectionTarget) bool {
	return p.Steps[idOf(target.Kind, target.Name)] != nil
}

// callers is a list of objects that call a server, by ID.
type callers struct {
	list []caller
	// unsure means that some may be missing, as a watch does not show them.
	unsure bool
}

func byID(a, b caller) int { return a.id.Compare(b.id) }

// outsideCallers returns the targets that are not the bundle's own, and reports those that match nothing.
func outsideCallers(watches *watch.Hub, record *store.Record, p *order.Plan, report *Report) (outside callers) {
	if p == nil {
		return outside
	}
	found := map[manifest.ID]caller{}
	for _, certificate := range p.Certificates {
		for n, target := range certificate.InjectInto {
			matched := matchesOwn(p, target)
			if !declared(p, target) {
				objects, seen := watches.List(watchOf(target))
				if seen != watch.Current {
					outside.unsure, report.Unsynced = true, report.Unsynced || seen == watch.Starting
					report.Waiting = append(report.Waiting,
						fmt.Sprintf("certificate %s: injectInto[%d] cannot be watched", certificate.Name, n))
					continue
				}
				for _, object := range objects {
					id := idOf(target.Kind, object.Key.Name)
					if !record.Holds(id) && len(object.Sites) > 0 {
						found[id], matched = liveCaller(id, object, false), true
					}
				}
			}
			if !matched {
				wanted := strings.Fields(target.Kind + " " + target.Name + " " + target.LabelSelector)
				report.Warnf("certificate %s: injectInto[%d] matches no %s that calls a server",
					certificate.Name, n, strings.Join(wanted, " "))
			}
		}
	}
	outside.list = slices.SortedFunc(maps.Values(found), byID)
	return outside
}

func matchesOwn(p *order.Plan, target v1alpha1.InjectionTarget) bool {
	for id, step := range p.Steps {
		if len(step.Sites) > 0 && selects(target, caller{id: id, labels: step.Labels}) {
			return true
		}
	}
	return false
}

// ownCallers returns the live state of the bundle's objects that call a server, whether they are still in the plan or
// not, and whether their turn has come or not.
func ownCallers(watches *watch.Hub, record *store.Record) (own callers) {
	for id := range record.Inventory {
		resource, injectable := manifest.Injectable[id.Kind]
		if !injectable {
			continue
		}
		ref := kube.Ref{Resource: resource, Name: id.Name}
		object, seen := watches.Get(ref.Target(), ref.Key())
		own.unsure = own.unsure || seen != watch.Current
		if object != nil && len(object.Sites) > 0 {
			own.list = append(own.list, liveCaller(id, object, true))
		}
	}
	slices.SortFunc(own.list, byID)
	return own
}
