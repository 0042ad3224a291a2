// Package pods finds a workload's own current Pods and their Events, and asks cause what they say. It watches nothing.
package pods

import (
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/cause"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	// maxListed bounds each list.
	maxListed = 1000
	// maxWithEvents is of how many Pods the Events are read.
	maxWithEvents = 3
)

// search is one look at one workload.
type search struct {
	client *kube.Client
	id     manifest.ID
	redact func(string) string
}

// findings is what a workload's kind makes of it.
type findings struct {
	pods     []corev1.Pod
	refusals []cause.Cause
}

var kinds = map[schema.GroupKind]func(search, context.Context) (findings, error){
	{Group: "apps", Kind: "Deployment"}:  search.deployment,
	{Group: "apps", Kind: "ReplicaSet"}:  search.replicaSet,
	{Group: "apps", Kind: "StatefulSet"}: search.statefulSet,
	{Group: "apps", Kind: "DaemonSet"}:   search.daemonSet,
	manifest.Job:                         search.job,
	manifest.BarePod:                     search.pod,
}

// Has reports whether an object is of a kind that has Pods.
func Has(id manifest.ID) bool { return kinds[id.GroupKind()] != nil }

// Causes returns what keeps a workload's Pods from working. It does without what the client may not read.
func Causes(
	ctx context.Context, client *kube.Client, id manifest.ID, redact func(string) string,
) ([]cause.Cause, error) {
	s := search{client, id, redact}
	found, err := kinds[id.GroupKind()](s, ctx)
	if err != nil {
		return nil, err
	}
	causes, workload := found.refusals, strings.ToLower(id.Kind)+"/"+id.Name
	evidence := make([]cause.Evidence, 0, len(found.pods))
	for i := range found.pods {
		if pod := &found.pods[i]; s.matters(pod) {
			evidence = append(evidence, cause.Evidence{Pod: pod, Workload: workload, Now: time.Now(), Redact: redact})
		}
	}
	// The oldest have had the most time to fail.
	slices.SortStableFunc(evidence, func(a, b cause.Evidence) int {
		return a.Pod.CreationTimestamp.Compare(b.Pod.CreationTimestamp.Time)
	})
	for i, e := range evidence {
		if i < maxWithEvents {
			if e.Events, err = s.events(ctx, "Pod", e.Pod); err != nil {
				return nil, err
			}
		} else if len(causes) > 0 {
			break
		}
		causes = append(causes, e.Causes()...)
	}
	return causes, nil
}

// matters leaves out the Pods that work, that are going, or that have been evicted and replaced.
func (s search) matters(pod *corev1.Pod) bool {
	if s.id.Is(manifest.Job) || s.id.Is(manifest.BarePod) {
		return pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodSucceeded
	}
	ready := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
	ended := pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
	return !ready && !ended && pod.DeletionTimestamp == nil
}

func get[T any](ctx context.Context, s search) (*T, error) {
	resource := schema.GroupVersion{Group: s.id.Group, Version: "v1"}.WithResource(strings.ToLower(s.id.Kind) + "s")
	return kube.GetInto[T](ctx, s.client, kube.Ref{Resource: resource, Namespace: s.id.Namespace, Name: s.id.Name})
}

// list returns nothing where the client may not list.
func list[T any](
	ctx context.Context, s search, resource schema.GroupVersionResource, labels *metav1.LabelSelector, match fields.Set,
) ([]T, error) {
	selector, err := metav1.LabelSelectorAsSelector(labels)
	if err != nil {
		return nil, err
	}
	ref := kube.Ref{Resource: resource, Namespace: s.id.Namespace, Selector: selector.String()}
	items, err := kube.FirstOf[T](ctx, s.client, ref, match.String(), maxListed)
	if apierrors.IsForbidden(err) {
		return nil, nil
	}
	return items, err
}

func (s search) selected(ctx context.Context, selector *metav1.LabelSelector) ([]corev1.Pod, error) {
	return list[corev1.Pod](ctx, s, corev1.SchemeGroupVersion.WithResource("pods"), selector, nil)
}

// owned leaves out others' Pods that have the same labels.
func (s search) owned(ctx context.Context, owner metav1.Object, selector *metav1.LabelSelector) ([]corev1.Pod, error) {
	pods, err := s.selected(ctx, selector)
	return slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return !metav1.IsControlledBy(&pod, owner) }), err
}

// events leaves out those of an earlier object of the same name.
func (s search) events(ctx context.Context, kind string, object metav1.Object) ([]corev1.Event, error) {
	events, err := list[corev1.Event](ctx, s, corev1.SchemeGroupVersion.WithResource("events"), &metav1.LabelSelector{},
		fields.Set{"involvedObject.kind": kind, "involvedObject.name": object.GetName()})
	return slices.DeleteFunc(events, func(event corev1.Event) bool {
		return event.InvolvedObject.UID != "" && event.InvolvedObject.UID != object.GetUID()
	}), err
}

func (s search) refusal(message string) cause.Cause {
	return cause.OfRefusal(s.redact(message), s.id.Name)
}

// refusals reads the Events of a controller that lacks Pods, unless it has created one since.
func (s search) refusals(ctx context.Context, kind string, owner metav1.Object, found *findings) error {
	events, err := s.events(ctx, kind, owner)
	events = slices.DeleteFunc(events, func(event corev1.Event) bool { return event.Reason != "FailedCreate" })
	if len(events) == 0 {
		return err
	}
	latest := slices.MaxFunc(events, func(a, b corev1.Event) int {
		return cause.LastSeen(a).Compare(cause.LastSeen(b))
	})
	overcome := slices.ContainsFunc(found.pods, func(pod corev1.Pod) bool {
		return pod.CreationTimestamp.After(cause.LastSeen(latest))
	})
	if !overcome {
		found.refusals = append(found.refusals, s.refusal(latest.Message))
	}
	return nil
}
