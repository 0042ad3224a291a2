package helmimport

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// need is a reason for one release to follow another.
type need struct {
	user, provider *release
	// what completes "for its".
	what string
	// certain means that the user's objects cannot be created without the provider. Other needs yield to a cycle.
	certain bool
}

// providers knows which release brings what.
type providers struct {
	releases []*release
	objects  map[manifest.ID]*release
	kinds    map[schema.GroupKind]*release
	groups   map[string]*release
	// controllers holds the release whose ClusterRole names the status of a resource.
	controllers map[schema.GroupResource]*release
	labels      map[string]map[string]string
}

// findNeeds returns the needs, the most reliable first.
func findNeeds(releases []*release, namespaceLabels map[string]map[string]string, result *Result) []need {
	p := indexProviders(releases, namespaceLabels)
	var needs []need
	for _, find := range []func(*release) []need{
		func(r *release) []need { return p.definitionsUsed(r, result) }, p.objectsUsed, p.groupsWatched,
		p.servicesCalled, p.webhooksMet,
	} {
		for _, r := range releases {
			needs = append(needs, find(r)...)
		}
	}
	return slices.DeleteFunc(needs, func(n need) bool { return n.provider == nil || n.provider == n.user })
}

func indexProviders(releases []*release, namespaceLabels map[string]map[string]string) *providers {
	p := &providers{
		releases: releases, labels: namespaceLabels, objects: map[manifest.ID]*release{},
		kinds:  map[schema.GroupKind]*release{},
		groups: map[string]*release{}, controllers: map[schema.GroupResource]*release{},
	}
	for _, r := range releases {
		for _, object := range r.objects {
			id := object.ID
			if id.Is(manifest.Namespace) {
				id.Namespace = ""
			}
			p.objects[id] = r
			if definition := object.Definition; definition != nil {
				p.kinds[definition.Kind], p.groups[definition.Kind.Group] = r, r
			}
		}
		for _, granted := range r.grants() {
			if resource, isStatus := strings.CutSuffix(granted.Resource, "/status"); isStatus {
				p.controllers[schema.GroupResource{Group: granted.Group, Resource: resource}] = r
			}
		}
	}
	return p
}

// grants lists the resources that a release's ClusterRoles name.
func (r *release) grants() (grants []schema.GroupResource) {
	for _, object := range r.objects {
		if !object.ID.Is(manifest.ClusterRole) {
			continue
		}
		for _, rule := range manifest.Maps(object.Fields(), "rules") {
			for _, group := range manifest.Get[[]any](rule, "apiGroups") {
				for _, resource := range manifest.Get[[]any](rule, "resources") {
					grants = append(grants,
						schema.GroupResource{Group: fmt.Sprint(group), Resource: fmt.Sprint(resource)})
				}
			}
		}
	}
	return grants
}

func resourceOf(object *manifest.Object) schema.GroupResource {
	plural, _ := meta.UnsafeGuessKindToResource(object.Kind())
	return plural.GroupResource()
}

// definitionsUsed takes a kind's controller for its provider where no record has the CRD, as with a subchart's crds/.
func (p *providers) definitionsUsed(r *release, result *Result) (needs []need) {
	unknown := map[string]bool{}
	for _, object := range r.objects {
		if manifest.BuiltIn(object.ID.Group) {
			continue
		}
		provider := cmp.Or(p.kinds[object.ID.GroupKind()], p.controllers[resourceOf(object)])
		needs = append(needs, need{r, provider, object.ID.Kind + " CRD", true})
		if provider == nil {
			unknown[object.ID.GroupKind().String()] = true
		}
	}
	if len(unknown) > 0 {
		result.warn("%s uses %s, which no imported release is seen to define. If another does, "+
			"move it to an earlier phase",
			r, fault.Few(slices.Sorted(maps.Keys(unknown)), 3, ", "))
	}
	return needs
}

func (p *providers) objectsUsed(r *release) (needs []need) {
	for _, object := range r.objects {
		namespace := manifest.NewID(manifest.Namespace, "", object.ID.Namespace)
		needs = append(needs, need{r, p.objects[namespace], namespace.String(), true})
		for _, used := range object.Uses {
			needs = append(needs, need{r, p.objects[used], used.String(), false})
		}
	}
	return needs
}

// groupsWatched finds the controllers whose CRDs are in a chart of their own.
func (p *providers) groupsWatched(r *release) (needs []need) {
	for _, granted := range r.grants() {
		needs = append(needs, need{r, p.groups[granted.Group], granted.Group + " CRDs", false})
	}
	return needs
}

var serviceHost = regexp.MustCompile(`([a-z0-9][-a-z0-9]*)\.([a-z0-9][-a-z0-9]*)\.svc\b`)

// servicesCalled finds the workloads that are given the address of another release's Service.
func (p *providers) servicesCalled(r *release) (needs []need) {
	for _, object := range r.objects {
		if object.Pod == nil {
			continue
		}
		for _, match := range serviceHost.FindAllStringSubmatch(string(object.JSON), -1) {
			service := manifest.NewID(manifest.Service, match[2], match[1])
			needs = append(needs, need{r, p.objects[service], service.String(), false})
		}
	}
	return needs
}

// webhooksMet finds the webhooks that see a release's pods or custom resources. Their provider is the release that has
// the backend, which need not be the one that has the configuration.
func (p *providers) webhooksMet(r *release) (needs []need) {
	var creations []manifest.Creation
	for _, object := range r.objects {
		labels := p.labels[object.ID.Namespace]
		if labels == nil {
			labels = map[string]string{corev1.LabelMetadataName: object.ID.Namespace}
		}
		if object.Pod != nil {
			creations = append(creations, manifest.Creation{
				Resource: corev1.Resource("pods"), Labels: object.Pod.Labels, NamespaceLabels: labels,
			})
		} else if !manifest.BuiltIn(object.ID.Group) {
			creations = append(creations,
				manifest.Creation{Resource: resourceOf(object), Labels: object.Labels, NamespaceLabels: labels})
		}
	}
	for _, other := range p.releases {
		for _, object := range other.objects {
			for _, webhook := range object.Webhooks {
				if slices.ContainsFunc(creations, webhook.Selects) {
					needs = append(needs, need{r, p.objects[webhook.Service], "webhook " + webhook.Name, false})
				}
			}
		}
	}
	return needs
}
