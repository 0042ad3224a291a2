package kube

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// catalog is one answer of discovery.
type catalog struct {
	asked   time.Time
	version string
	// resources includes, for a group version that does not answer, what it served when it last did. A flapping
	// aggregated API must neither change a render nor make its objects look deleted.
	resources map[schema.GroupVersion][]metav1.APIResource
	// silent holds the groups with a version that did not answer.
	silent map[string]bool
	kinds  map[schema.GroupKind]*Kind
}

type discoverer struct {
	client *discovery.DiscoveryClient
	// asking lets callers that arrive together share one answer.
	asking sync.Mutex
	latest atomic.Pointer[catalog]
}

// Discover reads the cluster's APIs again, unless they were asked for after since.
func (c *Cluster) Discover(ctx context.Context, since time.Time) error {
	d := c.discovery
	d.asking.Lock()
	defer d.asking.Unlock()
	previous := d.latest.Load()
	if previous != nil && previous.asked.After(since) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	next, err := d.ask(ctx, previous)
	if err != nil {
		return fmt.Errorf("discovering the cluster's APIs: %w", err)
	}
	d.latest.Store(next)
	return nil
}

func (d *discoverer) ask(ctx context.Context, previous *catalog) (*catalog, error) {
	next := &catalog{
		asked: time.Now(), resources: map[schema.GroupVersion][]metav1.APIResource{}, silent: map[string]bool{},
	}
	version, err := d.client.ServerVersionWithContext(ctx)
	if err != nil {
		return nil, err
	}
	next.version = version.GitVersion
	_, lists, err := d.client.ServerGroupsAndResourcesWithContext(ctx)
	if partial, ok := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err); ok {
		for groupVersion := range partial.Groups {
			next.silent[groupVersion.Group] = true
			next.resources[groupVersion] = nil
			if previous != nil {
				next.resources[groupVersion] = previous.resources[groupVersion]
			}
		}
	} else if err != nil {
		return nil, err
	}
	for _, list := range lists {
		if groupVersion, err := schema.ParseGroupVersion(list.GroupVersion); err == nil && len(list.APIResources) > 0 {
			next.resources[groupVersion] = slices.DeleteFunc(list.APIResources, func(r metav1.APIResource) bool {
				return strings.Contains(r.Name, "/")
			})
		}
	}
	next.kinds = KindsOf(next.resources)
	return next, nil
}

// KindsOf indexes the resources of each group version by kind.
func KindsOf(resources map[schema.GroupVersion][]metav1.APIResource) map[schema.GroupKind]*Kind {
	kinds := map[schema.GroupKind]*Kind{}
	byVersion := func(a, b schema.GroupVersion) int { return strings.Compare(a.Version, b.Version) }
	for _, groupVersion := range slices.SortedFunc(maps.Keys(resources), byVersion) {
		for _, r := range resources[groupVersion] {
			kind := schema.GroupKind{Group: groupVersion.Group, Kind: r.Kind}
			if kinds[kind] == nil {
				definition := manifest.Definition{Kind: kind, Plural: r.Name, Namespaced: r.Namespaced}
				kinds[kind] = &Kind{Definition: definition}
			}
			kinds[kind].Served = append(kinds[kind].Served, groupVersion.Version)
		}
	}
	return kinds
}

// APIVersionsOf lists each group/version and group/version/Kind, in no order.
func APIVersionsOf(resources map[schema.GroupVersion][]metav1.APIResource) (versions []string) {
	for groupVersion, served := range resources {
		versions = append(versions, groupVersion.String())
		for _, resource := range served {
			versions = append(versions, groupVersion.String()+"/"+resource.Kind)
		}
	}
	return versions
}

// Version returns the cluster's Kubernetes version. It needs Sync.
func (c *Cluster) Version() string { return c.discovery.latest.Load().version }

// APIVersions lists each group/version and group/version/Kind, as charts expect them. It needs Sync.
func (c *Cluster) APIVersions() []string {
	versions := APIVersionsOf(c.discovery.latest.Load().resources)
	for _, crd := range c.CRDs() { // Discovery is read seldom, and lags behind a new CRD.
		if crd.Ready() {
			versions = append(versions, crd.Definition.APIs()...)
		}
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}

// Silent reports whether a group is registered but did not answer discovery. It needs Sync.
func (c *Cluster) Silent(group string) bool { return c.discovery.latest.Load().silent[group] }

// NamespacedResources lists, at one version each, the resources that a Namespace's deletion would empty.
// It needs Sync.
func (c *Cluster) NamespacedResources() []schema.GroupVersionResource {
	latest := c.discovery.latest.Load()
	found := map[schema.GroupResource]schema.GroupVersionResource{}
	for groupVersion, resources := range latest.resources {
		for _, r := range resources {
			if r.Namespaced && slices.Contains(r.Verbs, "list") && slices.Contains(r.Verbs, "delete") {
				resource := groupVersion.WithResource(r.Name)
				found[resource.GroupResource()] = resource
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b schema.GroupVersionResource) int {
		return strings.Compare(a.String(), b.String())
	})
}
