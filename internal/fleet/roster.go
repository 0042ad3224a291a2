package fleet

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fleet/content"
	"github.com/platformbundle/operator/internal/fleet/inventory"
	"github.com/platformbundle/operator/internal/fleet/rollout"
)

// roster holds the clusters that a fleet selects, and those that it has a record of, each with its connection.
type roster struct {
	lifetime context.Context
	hub      *Hub
	fleet    string
	wake     func()

	// watcher and reader act as account, in namespace.
	account, namespace string
	watcher            *inventory.Watcher
	reader             client.Reader
	stopWatcher        context.CancelFunc

	byName map[string]*cluster
	sorted []*cluster
	// listed and generation are what the clusters were last matched with.
	listed     []inventory.Cluster
	generation int64
}

func newRoster(lifetime context.Context, hub *Hub, fleet string, records map[string]record, wake func()) *roster {
	r := &roster{lifetime: lifetime, hub: hub, fleet: fleet, wake: wake, byName: map[string]*cluster{}}
	for name, record := range records {
		r.byName[name] = newCluster(name)
		r.byName[name].Record = record
	}
	return r
}

// update matches the inventory with the fleet's selectors, if either has changed.
func (r *roster) update(fleet *v1alpha1.PlatformFleet) error {
	if err := r.watch(accountOf(fleet), fleet.Spec.Clusters.Namespace); err != nil {
		return err
	}
	listed, err := r.watcher.Clusters()
	if err != nil {
		return err
	}
	same := len(listed) == len(r.listed) && (len(listed) == 0 || &listed[0] == &r.listed[0])
	if same && r.generation == fleet.Generation {
		return nil
	}
	standings, selected := make([]rollout.Standing, len(listed)), 0
	for i, found := range listed {
		standings[i] = rollout.Deselected
		if fleet.DeletionTimestamp.IsZero() && content.Matches(fleet.Spec.Clusters.Selector, found.Labels) {
			standings[i], selected = rollout.Selected, selected+1
		}
	}
	if selected > v1alpha1.MaxFleetMembers {
		return fault.Blockedf(v1alpha1.ReasonTooManyMembers,
			"the fleet selects %d clusters, and the limit is %d, so nothing is written: divide them between hubs with "+
				"spec.clusters.selector", selected, v1alpha1.MaxFleetMembers)
	}
	r.match(fleet, listed, standings)
	r.listed, r.generation = listed, fleet.Generation
	return nil
}

func (r *roster) match(fleet *v1alpha1.PlatformFleet, listed []inventory.Cluster, standings []rollout.Standing) {
	for _, c := range r.byName {
		c.Standing = rollout.Unlisted
	}
	for i, found := range listed {
		c := r.byName[found.Name]
		if c == nil && standings[i] != rollout.Selected {
			continue
		} else if c == nil {
			c = newCluster(found.Name)
			r.byName[found.Name] = c
		}
		c.Labels, c.Standing = found.Labels, standings[i]
		c.Stage = content.StageOf(fleet.Spec.GetStages(), found.Labels)
		r.connect(c, found)
	}
	r.sorted = slices.SortedFunc(maps.Values(r.byName), func(a, b *cluster) int {
		return strings.Compare(a.Name, b.Name)
	})
}

func (r *roster) connect(c *cluster, found inventory.Cluster) {
	switch {
	case found.Err != nil:
		r.disconnect(c)
		c.unusable = fault.From(found.Err)
	case found.Access != c.access:
		c.access, c.unusable = found.Access, nil
		c.connection = r.hub.connections.acquire(poolKey{r.namespace, c.Name}, found.Access, r.fleet, r.wake)
	}
}

func (r *roster) disconnect(c *cluster) {
	r.hub.connections.release(poolKey{r.namespace, c.Name}, r.fleet)
	c.access, c.connection = nil, nil
}

// watch follows a namespace as an identity, in place of any other.
func (r *roster) watch(account, namespace string) error {
	if r.watcher != nil && r.account == account && r.namespace == namespace {
		return nil
	}
	r.close()
	config := rest.CopyConfig(r.hub.Config)
	config.Impersonate.UserName = account
	reader, err := client.New(config, client.Options{Scheme: r.hub.Client.Scheme(), Mapper: r.hub.Client.RESTMapper()})
	if err != nil {
		return fmt.Errorf("configuring the fleet's client: %w", err)
	}
	var ctx context.Context
	ctx, r.stopWatcher = context.WithCancel(r.lifetime)
	r.account, r.namespace, r.reader = account, namespace, reader
	r.watcher, err = inventory.Watch(ctx, config, namespace, r.hub.Inventory, r.wake)
	return err
}

func (r *roster) close() {
	if r.stopWatcher != nil {
		r.stopWatcher()
	}
	for _, c := range r.byName {
		r.disconnect(c)
	}
	r.watcher, r.listed, r.generation = nil, nil, 0
}

// observe returns the clusters as their connections now see them.
func (r *roster) observe(bundle string, now time.Time) []*rollout.Member {
	members := make([]*rollout.Member, len(r.sorted))
	for i, c := range r.sorted {
		c.observe(bundle, now)
		members[i] = &c.Member
	}
	return members
}

func (r *roster) forget(c *cluster) {
	r.disconnect(c)
	delete(r.byName, c.Name)
	r.sorted = slices.DeleteFunc(r.sorted, func(other *cluster) bool { return other == c })
}

func (r *roster) records() map[string]*record {
	records := make(map[string]*record, len(r.sorted))
	for _, c := range r.sorted {
		records[c.Name] = &c.Record
	}
	return records
}
