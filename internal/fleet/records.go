package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/digest"
)

const (
	// passingFor is how long the record of a member that is on its way is held back. Most are ready sooner, and then
	// cost one write for a revision.
	passingFor = 2 * time.Second
	// readyPerMember holds back the record of a member that is ready, for each member of the fleet. A write to the
	// hub costs more than one to a member, and would slow down the rest of the rollout.
	readyPerMember = 2 * time.Millisecond
	// maxAwaited is how many records the fleet's status waits for. More than that follow it within seconds.
	maxAwaited = 100
	// recordsRetry is the pause after a write that failed.
	recordsRetry = 5 * time.Second
	// recordWriters leaves the API server room for the rest of its work.
	recordWriters = 4
	recordTimeout = 30 * time.Second
)

type record = v1alpha1.PlatformFleetMemberStatus

// records writes a fleet's PlatformFleetMembers behind the passes. A rollout never waits for them: what is lost with
// the process is read from the stamps in the members.
type records struct {
	client client.Client
	fleet  string
	wake   func()
	// changed has room for one signal. stopped is closed when run has returned.
	changed, stopped chan struct{}
	// writing is held from the choice of a batch until its end, and during a load.
	writing sync.Mutex

	mu sync.Mutex
	// stored and wanted are by cluster. Their values are never changed in place.
	stored, wanted map[string]*record
	// due holds when each cluster whose record differs is to be written.
	due map[string]time.Time
	err error
}

func newRecords(c client.Client, fleet string, wake func()) *records {
	return &records{
		client: c, fleet: fleet, wake: wake, changed: make(chan struct{}, 1), stopped: make(chan struct{}),
		due: map[string]time.Time{},
	}
}

// load reads the records, so that the next want makes up for any that were edited or deleted.
func (r *records) load(ctx context.Context) (map[string]record, error) {
	r.writing.Lock()
	defer r.writing.Unlock()
	var list v1alpha1.PlatformFleetMemberList
	if err := r.client.List(ctx, &list, client.MatchingLabels{v1alpha1.FleetLabel: r.fleet}); err != nil {
		return nil, fmt.Errorf("listing the fleet's members: %w", err)
	}
	found, stored := map[string]record{}, map[string]*record{}
	for _, item := range list.Items {
		found[item.Spec.Cluster], stored[item.Spec.Cluster] = item.Status, item.Status.DeepCopy()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stored, r.wanted = stored, maps.Clone(stored)
	clear(r.due)
	return found, nil
}

// want says what all the records should be.
func (r *records) want(all map[string]*record, now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name := range r.wanted {
		if all[name] == nil {
			delete(r.wanted, name)
			r.due[name] = now
		}
	}
	for name, wanted := range all {
		if sameRecord(r.wanted[name], wanted) {
			continue
		}
		r.wanted[name] = wanted.DeepCopy()
		due := now
		switch wanted.State {
		case v1alpha1.MemberProgressing, v1alpha1.MemberPending:
			due = now.Add(passingFor)
		case v1alpha1.MemberReady:
			due = now.Add(readyPerMember * time.Duration(len(all)))
		}
		r.due[name] = earliest(r.due[name], due)
	}
	if len(r.due) > 0 {
		r.signal()
	}
}

// sameRecord is asked of every member in every pass, so it tries first what is quick.
func sameRecord(a, b *record) bool {
	if a == nil || b == nil {
		return a == b
	}
	x, y := a.Applied, b.Applied
	return a.State == b.State && a.Stage == b.Stage && a.Reason == b.Reason && a.Message == b.Message &&
		a.Failing == b.Failing && a.Revision == b.Revision && a.PendingRevision == b.PendingRevision &&
		a.ClusterID == b.ClusterID && a.OperatorVersion == b.OperatorVersion &&
		a.Since.Equal(b.Since) && a.BundleReadyAt.Equal(b.BundleReadyAt) &&
		x.Digest == y.Digest && x.Content == y.Content && x.BundleUID == y.BundleUID && x.SpecDigest == y.SpecDigest &&
		maps.Equal(x.Labels, y.Labels) && slices.Equal(x.Copies, y.Copies)
}

func (r *records) signal() {
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

// behind holds back no write any longer, and reports whether some are outstanding that can be expected to end soon.
func (r *records) behind() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err != nil || len(r.due) == 0 {
		return false
	}
	now := time.Now()
	for name := range r.due {
		r.due[name] = now
	}
	r.signal()
	return len(r.due) <= maxAwaited
}

func (r *records) failure() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil {
		return ""
	}
	return "PlatformFleetMembers are out of date: " + fault.From(r.err).Message
}

func (r *records) run(ctx context.Context) {
	defer close(r.stopped)
	for ctx.Err() == nil {
		next, err := r.flush(ctx)
		changed, timer := r.changed, (<-chan time.Time)(nil)
		if err != nil {
			changed, next = nil, time.Now().Add(recordsRetry)
		}
		if !next.IsZero() {
			timer = time.After(time.Until(next))
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-timer:
		}
	}
}

// flush writes the records that are due, and returns when the next one is.
func (r *records) flush(ctx context.Context) (next time.Time, err error) {
	r.writing.Lock()
	defer r.writing.Unlock()
	var batch []string
	r.mu.Lock()
	for name, due := range r.due {
		if time.Now().Before(due) {
			next = earliest(next, due)
		} else {
			batch = append(batch, name)
		}
	}
	r.mu.Unlock()
	if len(batch) == 0 {
		return next, nil
	}
	var group errgroup.Group
	group.SetLimit(recordWriters)
	for _, name := range batch {
		group.Go(func() error { return r.sync(ctx, name) })
	}
	err = group.Wait()
	r.mu.Lock()
	r.err = err
	r.mu.Unlock()
	r.wake()
	return time.Now(), err
}

func (r *records) sync(ctx context.Context, name string) error {
	r.mu.Lock()
	stored, wanted := r.stored[name], r.wanted[name]
	r.mu.Unlock()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if !sameRecord(stored, wanted) {
		// A write that is cut off might still arrive, after the fleet's records are deleted.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
		defer cancel()
		if err := r.write(ctx, name, stored != nil, wanted); err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stored[name] = wanted; wanted == nil {
		delete(r.stored, name)
	}
	if r.wanted[name] == wanted {
		delete(r.due, name)
	}
	return nil
}

func (r *records) write(ctx context.Context, cluster string, exists bool, wanted *record) error {
	object := &v1alpha1.PlatformFleetMember{
		ObjectMeta: metav1.ObjectMeta{
			Name: recordName(r.fleet, cluster), Labels: map[string]string{v1alpha1.FleetLabel: r.fleet},
		},
		Spec: v1alpha1.PlatformFleetMemberSpec{Fleet: r.fleet, Cluster: cluster},
	}
	if wanted == nil {
		return client.IgnoreNotFound(r.client.Delete(ctx, object))
	}
	object.Status = *wanted.DeepCopy()
	if !exists {
		if err := r.client.Create(ctx, object); !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
	patch, _ := json.Marshal([]kube.PatchOperation{{Op: "add", Path: "/status", Value: wanted}}) // API types encode.
	if err := r.client.Patch(ctx, object, client.RawPatch(types.JSONPatchType, patch)); !apierrors.IsNotFound(err) {
		return err
	}
	return r.client.Create(ctx, object)
}

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// recordName is FLEET.CLUSTER where the cluster's name allows. No two pairs of names share one.
func recordName(fleet, cluster string) string {
	if len(validation.IsDNS1123Label(cluster)) == 0 {
		return fleet + "." + cluster
	}
	plain := notInLabel.ReplaceAllString(strings.ToLower(cluster), "-")
	return fleet + "." + strings.TrimLeft(plain[:min(len(plain), 50)]+"-"+digest.Short([]byte(cluster))[:10], "-")
}

func deleteRecords(ctx context.Context, c client.Client, fleet string) error {
	err := c.DeleteAllOf(ctx, &v1alpha1.PlatformFleetMember{}, client.MatchingLabels{v1alpha1.FleetLabel: fleet})
	if err != nil {
		return fmt.Errorf("deleting the fleet's PlatformFleetMembers: %w", err)
	}
	return nil
}
