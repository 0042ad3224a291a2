package notify

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/digest"
)

const (
	firstRetry, longestRetry = time.Second, time.Minute
	// longPause is from when a pause is worth a status write, so that it outlasts a restart.
	longPause = 5 * time.Second
)

// queue sends one subject's messages to one receiver, in order. It has a goroutine only while there is work, and its
// fields are guarded by the Notifier's lock.
type queue struct {
	notifier *Notifier
	receiver v1alpha1.Receiver
	ctx      context.Context
	stop     context.CancelFunc

	subject Subject
	pending []v1alpha1.Notification
	// delivered is the number of the last message that the receiver has taken.
	delivered int64
	failure   *v1alpha1.ReceiverFailure
	// checked means that the Secret has been found in order.
	checked, running bool
}

func (n *Notifier) newQueue(receiver v1alpha1.Receiver, failure *v1alpha1.ReceiverFailure) *queue {
	ctx, stop := context.WithCancel(n.ctx)
	return &queue{notifier: n, receiver: receiver, ctx: ctx, stop: stop, failure: failure}
}

func (q *queue) update(subject Subject, stored *v1alpha1.NotificationStatus) {
	if stored.Count < q.delivered {
		q.delivered = 0 // The status was wiped, and counts from the start.
	}
	q.checked = q.checked && q.subject.Account == subject.Account
	q.subject, q.pending = subject, nil
	for _, message := range stored.Pending {
		if slices.Contains(message.Receivers, idOf(q.receiver)) && message.Number > q.delivered {
			q.pending = append(q.pending, *message.DeepCopy())
		}
	}
	if !q.running && q.hasWork() {
		q.running = true
		var notBefore time.Time
		if q.failure != nil && q.failure.RetryAfter != nil {
			notBefore = q.failure.RetryAfter.Time
		}
		go q.run(notBefore)
	}
}

func (q *queue) hasWork() bool { return len(q.pending) > 0 || !q.checked }

func (q *queue) run(notBefore time.Time) {
	var refused int64
	for retry := firstRetry; q.sleepUntil(notBefore); {
		subject, messages, more := q.take()
		if !more {
			return
		}
		message, pause, err := q.offer(subject, messages, refused)
		if q.ctx.Err() != nil {
			return
		}
		q.record(message, pause, err)
		if err == nil {
			retry = firstRetry
			continue
		}
		if _, is := errors.AsType[refusal](err); is {
			refused = message.Number
		}
		notBefore, retry = time.Now().Add(max(retry, pause)), min(2*retry, longestRetry)
	}
}

func (q *queue) sleepUntil(t time.Time) bool {
	select {
	case <-time.After(time.Until(t)):
	case <-q.ctx.Done():
	}
	return q.ctx.Err() == nil
}

// take returns no message if only the Secret is to be checked.
func (q *queue) take() (subject Subject, messages []v1alpha1.Notification, more bool) {
	q.notifier.mu.Lock()
	defer q.notifier.mu.Unlock()
	q.running = q.hasWork()
	return q.subject, slices.Clone(q.pending), q.running
}

// offer goes past the messages that the receiver refuses again, as it did up to the number refusedBefore. If it takes a
// later one the fault was in them, as when a firewall dislikes a quoted error. They are given up, not to hold up all.
func (q *queue) offer(
	subject Subject, messages []v1alpha1.Notification, refusedBefore int64,
) (message *v1alpha1.Notification, pause time.Duration, err error) {
	for i := 0; ; i++ {
		if i < len(messages) {
			message = &messages[i]
		}
		pause, err = q.attempt(subject, message)
		if err == nil && i > 0 {
			log.FromContext(q.ctx).Info("Gave up the messages that a receiver refuses",
				"name", subject.Name, "receiver", idOf(q.receiver), "count", i)
		}
		_, refused := errors.AsType[refusal](err)
		if !refused || i+1 >= len(messages) || message.Number > refusedBefore {
			return message, pause, err
		}
	}
}

// attempt reads the Secret each time, so that a corrected one needs no watch.
func (q *queue) attempt(subject Subject, message *v1alpha1.Notification) (time.Duration, error) {
	n := q.notifier
	secret, err := n.ReadSecret(q.ctx, subject.Account, q.receiver.SecretRef)
	if err != nil {
		return 0, err
	}
	to, err := readEndpoint(secret, n.AllowLoopback)
	if err != nil || message == nil {
		return 0, err
	}
	key := digest.Of(to.url.String())
	if !q.sleepUntil(n.pause(key, 0)) {
		return 0, q.ctx.Err()
	}
	if subject.Cluster == "" {
		subject.Cluster = n.ClusterID(q.ctx)
	}
	pause, err := to.send(q.ctx, q.receiver.Type, letter{*message, subject}, n.UserAgent)
	n.pause(key, pause)
	return pause, err
}

// pause extends the pause of a URL, which all subjects that use it heed, and returns its end.
func (n *Notifier) pause(key string, d time.Duration) time.Time {
	n.mu.Lock()
	defer n.mu.Unlock()
	now := time.Now()
	maps.DeleteFunc(n.pauses, func(_ string, until time.Time) bool { return until.Before(now) })
	if d > 0 && now.Add(d).After(n.pauses[key]) {
		n.pauses[key] = now.Add(d)
	}
	return n.pauses[key]
}

// record notes what came of an attempt, and asks for a status write if that is news.
func (q *queue) record(message *v1alpha1.Notification, pause time.Duration, err error) {
	var failure *v1alpha1.ReceiverFailure
	if err != nil {
		failure = &v1alpha1.ReceiverFailure{Receiver: idOf(q.receiver), Message: err.Error()}
		if pause >= longPause {
			failure.RetryAfter = new(metav1.NewTime(time.Now().Add(pause + time.Second).Truncate(time.Second)))
		}
	}
	delivered := err == nil && message != nil

	q.notifier.mu.Lock()
	changed, name := !equality.Semantic.DeepEqual(failure, q.failure), q.subject.Name
	q.failure, q.checked = failure, err == nil
	if delivered {
		q.delivered = message.Number
		q.pending = slices.DeleteFunc(q.pending, func(m v1alpha1.Notification) bool { return m.Number <= q.delivered })
	}
	q.notifier.mu.Unlock()

	if changed && err != nil {
		log.FromContext(q.ctx).Info("Could not notify",
			"name", name, "receiver", failure.Receiver, "error", failure.Message)
	}
	if changed || delivered {
		q.notifier.Wake(name)
	}
}
