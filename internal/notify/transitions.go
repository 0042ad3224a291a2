// Package notify tells Slack, Teams and webhooks of the transitions of bundles and fleets.
//
// A transition enters status.notifications in the same write as the status that shows it, and leaves once each receiver
// has taken it. So a restart loses none, and repeats one only if it falls between the answer and the next write.
package notify

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// The bounds of status.notifications.
const (
	maxAnnounced = 96
	maxPending   = 16
	maxMessage   = 1500
	maxVersions  = 400
)

// Standing is what a status says, as far as messages go.
type Standing struct {
	Facts []Fact
	// Recovery is set while all is well. It is sent if that ends some trouble.
	Recovery *v1alpha1.Notification
}

// Fact is something that is so of a bundle or fleet. It is announced when it begins, and not again until all has been
// well in between. A stall also ends with a new request for approval.
type Fact struct {
	// Key tells it from others of its event. It is empty for what has just happened, and does not last.
	Key string
	v1alpha1.Notification
}

func (f Fact) id() string { return string(f.Event) + "/" + f.Key }

// coveredBy reports whether an announced fact is this one, or says the same of one stage.
func (f Fact) coveredBy(id string) bool { return strings.HasPrefix(id+"/", f.id()+"/") }

func eventOf(id string) v1alpha1.NotificationEvent {
	event, _, _ := strings.Cut(id, "/")
	return v1alpha1.NotificationEvent(event)
}

func idOf(receiver v1alpha1.Receiver) string {
	return string(receiver.Type) + "/" + receiver.SecretRef.Namespace + "/" + receiver.SecretRef.Name
}

// Advance returns status.notifications for a change of status. What was so before there was a receiver is not sent.
func Advance(
	last *v1alpha1.NotificationStatus, receivers []v1alpha1.Receiver, before, after Standing, now time.Time,
) *v1alpha1.NotificationStatus {
	if len(receivers) == 0 {
		if last == nil || last.Count == 0 {
			return nil
		}
		return &v1alpha1.NotificationStatus{Count: last.Count} // A later message must not get an earlier one's ID.
	}
	next := last.DeepCopy()
	if next == nil {
		next = &v1alpha1.NotificationStatus{}
	}
	announced := union(next.Announced, before.Facts)

	var toldOfRecovery []string
	if after.Recovery != nil {
		toldOfRecovery = wanting(receivers, v1alpha1.EventRecovered, func(r v1alpha1.Receiver) bool {
			return slices.ContainsFunc(announced, func(id string) bool { return troubles(r, eventOf(id)) })
		})
		enqueue(next, *after.Recovery, toldOfRecovery, now)
	}
	for _, fact := range after.Facts {
		if fact.Key == "" || !slices.ContainsFunc(announced, fact.coveredBy) {
			enqueue(next, fact.Notification, wanting(receivers, fact.Event, func(r v1alpha1.Receiver) bool {
				return fact.Event != v1alpha1.EventSucceeded || !slices.Contains(toldOfRecovery, idOf(r))
			}), now)
			if fact.Event == v1alpha1.EventAwaitingApproval {
				endStalls(announced)
			}
		}
	}
	if after.Recovery != nil {
		announced = nil
	}
	announced = union(announced, after.Facts)
	next.Announced = announced[max(0, len(announced)-maxAnnounced):]
	return next
}

// endStalls lets the same stall be announced again. What is left of it still makes for a recovery.
func endStalls(ids []string) {
	for i, id := range ids {
		if eventOf(id) == v1alpha1.EventStalled {
			ids[i] = string(v1alpha1.EventStalled)
		}
	}
}

func union(ids []string, facts []Fact) []string {
	for _, fact := range facts {
		if fact.Key != "" && !slices.Contains(ids, fact.id()) {
			ids = append(ids, fact.id())
		}
	}
	return ids
}

// troubles reports whether the end of an event is a recovery to a receiver. Every Pod that is replaced makes a bundle
// Degraded for a moment, which only those hear of who have asked.
func troubles(r v1alpha1.Receiver, event v1alpha1.NotificationEvent) bool {
	switch event {
	case v1alpha1.EventFailed, v1alpha1.EventStalled, v1alpha1.EventRolledBack:
		return true
	case v1alpha1.EventDegraded:
		return slices.Contains(r.GetOn(), event)
	}
	return false
}

func wanting(
	receivers []v1alpha1.Receiver, event v1alpha1.NotificationEvent, applies func(v1alpha1.Receiver) bool,
) (ids []string) {
	for _, r := range receivers {
		if slices.Contains(r.GetOn(), event) && applies(r) && !slices.Contains(ids, idOf(r)) {
			ids = append(ids, idOf(r))
		}
	}
	return ids
}

func enqueue(status *v1alpha1.NotificationStatus, message v1alpha1.Notification, to []string, now time.Time) {
	if len(to) == 0 {
		return
	}
	status.Count++
	message.Number, message.Receivers, message.Time = status.Count, to, metav1.NewTime(now.Truncate(time.Second))
	message.Message = fault.Clip(message.Message, maxMessage)
	message.Versions = fault.Clip(message.Versions, maxVersions)
	status.Pending = append(status.Pending, message)
	status.Pending = status.Pending[max(0, len(status.Pending)-maxPending):]
}
