package notify

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// The bounds of status.warnings in the CRD, and how ours begin.
const (
	maxWarnings      = 32
	maxWarningLength = 512
	warningPrefix    = "spec.notify: "
)

// Subject is a bundle or a fleet.
type Subject struct {
	Cluster, Kind, Name string
	UID                 types.UID
	// Account is the user name as which its Secrets are read, and empty for the operator's own.
	Account   string
	Receivers []v1alpha1.Receiver
}

// Options is what a Notifier works with.
type Options struct {
	// ReadSecret returns a Secret's data as an account sees it. Its error is fit for the status.
	ReadSecret func(ctx context.Context, account string, ref v1alpha1.ObjectReference) (map[string][]byte, error)
	// ClusterID names the cluster of a subject that does not.
	ClusterID func(context.Context) string
	// Wake asks for a subject's status to be written, and must not block.
	Wake          func(name string)
	AllowLoopback bool
	UserAgent     string
}

// Notifier delivers the messages of all subjects of one kind. None of its methods waits for a receiver.
type Notifier struct {
	Options
	ctx context.Context

	mu sync.Mutex
	// queues holds, by a subject's name, the queue of each of its receivers.
	queues map[string]map[string]*queue
	// pauses holds, by the digest of a URL, until when it has asked to be left alone.
	pauses map[string]time.Time
}

// New makes no request. Deliveries end with ctx.
func New(ctx context.Context, options Options) *Notifier {
	return &Notifier{
		Options: options, ctx: ctx, queues: map[string]map[string]*queue{}, pauses: map[string]time.Time{},
	}
}

// Settle returns status.notifications with what has come of the deliveries so far.
func (n *Notifier) Settle(subject Subject, last *v1alpha1.NotificationStatus) *v1alpha1.NotificationStatus {
	if last == nil {
		return nil
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	next, ids := last.DeepCopy(), idsOf(subject.Receivers)
	next.Failures = nil
	for _, id := range ids {
		failure := failureOf(last, id)
		if q := n.queueOf(subject, id); q != nil {
			failure = q.failure.DeepCopy()
		}
		if failure != nil {
			next.Failures = append(next.Failures, *failure)
		}
	}
	for i := range next.Pending {
		message := &next.Pending[i]
		message.Receivers = slices.DeleteFunc(message.Receivers, func(id string) bool {
			q := n.queueOf(subject, id)
			return !slices.Contains(ids, id) || q != nil && message.Number <= q.delivered
		})
	}
	next.Pending = slices.DeleteFunc(next.Pending, func(m v1alpha1.Notification) bool { return len(m.Receivers) == 0 })
	return next
}

// Deliver starts on what a stored status has pending. It also checks the Secret of a receiver that is new to it, so
// that a mistake shows before a message is due.
func (n *Notifier) Deliver(subject Subject, stored *v1alpha1.NotificationStatus) {
	if stored == nil {
		n.Forget(subject.Name)
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	queues := map[string]*queue{}
	for _, receiver := range subject.Receivers {
		id := idOf(receiver)
		if queues[id] != nil {
			continue
		}
		q := n.queueOf(subject, id)
		if q == nil {
			q = n.newQueue(receiver, failureOf(stored, id))
		}
		q.update(subject, stored)
		queues[id] = q
	}
	for id, q := range n.queues[subject.Name] {
		if queues[id] != q {
			q.stop()
		}
	}
	n.queues[subject.Name] = queues
}

// Forget ends the deliveries of a subject that no longer exists.
func (n *Notifier) Forget(name string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, q := range n.queues[name] {
		q.stop()
	}
	delete(n.queues, name)
}

func (n *Notifier) queueOf(subject Subject, id string) *queue {
	if q := n.queues[subject.Name][id]; q != nil && q.subject.UID == subject.UID {
		return q
	}
	return nil
}

func idsOf(receivers []v1alpha1.Receiver) (ids []string) {
	for _, r := range receivers {
		if !slices.Contains(ids, idOf(r)) {
			ids = append(ids, idOf(r))
		}
	}
	return ids
}

func failureOf(status *v1alpha1.NotificationStatus, id string) *v1alpha1.ReceiverFailure {
	for _, failure := range status.Failures {
		if failure.Receiver == id {
			return failure.DeepCopy()
		}
	}
	return nil
}

// Warn returns status.warnings with the receivers' failures first, in place of earlier ones.
func Warn(warnings []string, status *v1alpha1.NotificationStatus) (all []string) {
	if status != nil {
		for _, failure := range status.Failures {
			form, secret, _ := strings.Cut(failure.Receiver, "/")
			all = append(all, fault.Clip(fmt.Sprintf("%snotifications do not reach the %s receiver of Secret %s: %s",
				warningPrefix, form, secret, failure.Message), maxWarningLength))
		}
	}
	for _, warning := range warnings {
		if !strings.HasPrefix(warning, warningPrefix) && len(all) < maxWarnings {
			all = append(all, warning)
		}
	}
	return all
}
