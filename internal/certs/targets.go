package certs

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// Targets lists the watches that a round needs besides those of the bundle's own objects. The plan may be nil.
func Targets(bundle *v1alpha1.PlatformBundle, p *order.Plan) []watch.Target {
	if p == nil {
		return nil
	}
	var targets []watch.Target
	for _, i := range issuersOf(bundle, p.Certificates) {
		for _, source := range i.sources() {
			targets = append(targets, kube.DataRef(source).Alone())
		}
		for _, certificate := range i.certificates {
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

// outsideCallers returns the targets that are not the bundle's own, and whether that list is certain to be whole.
func (r *Round) outsideCallers() (callers []caller, whole bool) {
	found, whole := map[manifest.ID]caller{}, true
	for _, i := range r.issuers {
		for _, certificate := range i.certificates {
			for n, target := range certificate.InjectInto {
				matched := r.matchesOwn(target)
				if !declared(r.plan, target) {
					objects, seen := r.cluster.Watches.List(watchOf(target))
					if seen != watch.Current {
						whole, r.Unsynced = false, r.Unsynced || seen == watch.Starting
						r.Waiting = append(r.Waiting,
							fmt.Sprintf("certificate %s: injectInto[%d] cannot be watched", certificate.Name, n))
						continue
					}
					for _, object := range objects {
						id := idOf(target.Kind, object.Key.Name)
						if r.record.Inventory[id] == nil && len(object.Sites) > 0 {
							found[id], matched = liveCaller(id, object, false), true
						}
					}
				}
				if !matched {
					wanted := strings.Fields(target.Kind + " " + target.Name + " " + target.LabelSelector)
					r.warn(fmt.Sprintf("certificate %s: injectInto[%d] matches no %s that calls a server",
						certificate.Name, n, strings.Join(wanted, " ")))
				}
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b caller) int { return a.id.Compare(b.id) }), whole
}

func (r *Round) matchesOwn(target v1alpha1.InjectionTarget) bool {
	for id, step := range r.plan.Steps {
		if len(step.Sites) > 0 && selects(target, caller{id: id, labels: step.Labels}) {
			return true
		}
	}
	return false
}

// ownCallers returns the live state of the bundle's objects that call a server, whether they are still in the plan or
// not, and whether their turn has come or not.
func (r *Round) ownCallers() []caller {
	var callers []caller
	for id := range r.record.Inventory {
		resource, injectable := manifest.Injectable[id.Kind]
		if !injectable {
			continue
		}
		ref := kube.Ref{Resource: resource, Name: id.Name}
		object, seen := r.cluster.Watches.Get(ref.Target(), ref.Key())
		r.unsure = r.unsure || seen != watch.Current
		if object != nil && len(object.Sites) > 0 {
			callers = append(callers, liveCaller(id, object, true))
		}
	}
	slices.SortFunc(callers, func(a, b caller) int { return a.id.Compare(b.id) })
	return callers
}
