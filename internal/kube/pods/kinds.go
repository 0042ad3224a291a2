package pods

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/platformbundle/operator/internal/model/cause"
)

// What the controllers mark their objects with.
const (
	revisionAnnotation = "deployment.kubernetes.io/revision"
	generationLabel    = "pod-template-generation"
)

func (s search) pod(ctx context.Context) (findings, error) {
	pod, err := get[corev1.Pod](ctx, s)
	if err != nil {
		return findings{}, err
	}
	return findings{pods: []corev1.Pod{*pod}}, nil
}

func (s search) deployment(ctx context.Context) (found findings, err error) {
	d, err := get[appsv1.Deployment](ctx, s)
	if err != nil || d.Status.ObservedGeneration < d.Generation {
		return found, err
	}
	for _, c := range d.Status.Conditions {
		if c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue && c.Reason == "FailedCreate" {
			return findings{refusals: []cause.Cause{s.refusal(c.Message)}}, nil
		}
	}
	sets, err := list[appsv1.ReplicaSet](ctx, s, appsv1.SchemeGroupVersion.WithResource("replicasets"),
		d.Spec.Selector, nil)
	if err != nil {
		return found, err
	}
	if len(sets) == 0 {
		found.pods, err = s.selected(ctx, d.Spec.Selector)
		found.pods = ofNewestSet(d, found.pods)
		return found, err
	}
	if current := currentSet(d, sets); current != nil {
		return s.ofReplicaSet(ctx, current)
	}
	return found, nil
}

// currentSet returns nil until the controller has made one for the Deployment's present form.
func currentSet(d *appsv1.Deployment, sets []appsv1.ReplicaSet) *appsv1.ReplicaSet {
	sets = slices.DeleteFunc(sets, func(set appsv1.ReplicaSet) bool {
		return !metav1.IsControlledBy(&set, d) ||
			!slices.EqualFunc(set.Spec.Template.Spec.Containers, d.Spec.Template.Spec.Containers,
				func(a, b corev1.Container) bool { return a.Image == b.Image })
	})
	if len(sets) == 0 {
		return nil
	}
	revision := func(set appsv1.ReplicaSet) int {
		n, _ := strconv.Atoi(set.Annotations[revisionAnnotation]) // One that has none is the oldest.
		return n
	}
	return new(slices.MaxFunc(sets, func(a, b appsv1.ReplicaSet) int {
		return cmp.Or(cmp.Compare(revision(a), revision(b)), a.CreationTimestamp.Compare(b.CreationTimestamp.Time))
	}))
}

// ofNewestSet serves an identity that may list Pods, and not ReplicaSets. Those are named after their Deployment.
func ofNewestSet(d *appsv1.Deployment, pods []corev1.Pod) []corev1.Pod {
	hash := func(pod corev1.Pod) string { return pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] }
	pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool {
		owner := metav1.GetControllerOf(&pod)
		return owner == nil || owner.Name != d.Name+"-"+hash(pod)
	})
	if len(pods) == 0 {
		return nil
	}
	newest := slices.MaxFunc(pods, func(a, b corev1.Pod) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})
	return slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return hash(pod) != hash(newest) })
}

func (s search) replicaSet(ctx context.Context) (findings, error) {
	set, err := get[appsv1.ReplicaSet](ctx, s)
	if err != nil {
		return findings{}, err
	}
	return s.ofReplicaSet(ctx, set)
}

func (s search) ofReplicaSet(ctx context.Context, set *appsv1.ReplicaSet) (found findings, err error) {
	for _, c := range set.Status.Conditions {
		if c.Type == appsv1.ReplicaSetReplicaFailure && c.Status == corev1.ConditionTrue && c.Reason == "FailedCreate" {
			return findings{refusals: []cause.Cause{s.refusal(c.Message)}}, nil
		}
	}
	found.pods, err = s.owned(ctx, set, set.Spec.Selector)
	if err == nil && len(found.pods) < int(ptr.Deref(set.Spec.Replicas, 1)) {
		err = s.refusals(ctx, "ReplicaSet", set, &found)
	}
	return found, err
}

func (s search) statefulSet(ctx context.Context) (found findings, err error) {
	set, err := get[appsv1.StatefulSet](ctx, s)
	if err != nil || set.Status.ObservedGeneration < set.Generation {
		return found, err
	}
	found.pods, err = s.owned(ctx, set, set.Spec.Selector)
	if err == nil && len(found.pods) < int(ptr.Deref(set.Spec.Replicas, 1)) {
		err = s.refusals(ctx, s.id.Kind, set, &found)
	}
	strategy := set.Spec.UpdateStrategy
	keepsOld := strategy.Type == appsv1.OnDeleteStatefulSetStrategyType ||
		strategy.RollingUpdate != nil && ptr.Deref(strategy.RollingUpdate.Partition, 0) > 0
	if !keepsOld {
		found.pods = slices.DeleteFunc(found.pods, func(pod corev1.Pod) bool {
			return differs(pod, appsv1.ControllerRevisionHashLabelKey, set.Status.UpdateRevision)
		})
	}
	return found, err
}

func differs(pod corev1.Pod, label, want string) bool {
	return want != "" && pod.Labels[label] != "" && pod.Labels[label] != want
}

func (s search) daemonSet(ctx context.Context) (found findings, err error) {
	set, err := get[appsv1.DaemonSet](ctx, s)
	if err != nil || set.Status.ObservedGeneration < set.Generation {
		return found, err
	}
	found.pods, err = s.owned(ctx, set, set.Spec.Selector)
	if err == nil && len(found.pods) < int(set.Status.DesiredNumberScheduled) {
		err = s.refusals(ctx, s.id.Kind, set, &found)
	}
	if set.Spec.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType {
		found.pods = currentDaemons(set, found.pods)
	}
	return found, err
}

// currentDaemons goes by the template's generation or, as a template that comes back keeps its Pods, by its hash.
func currentDaemons(set *appsv1.DaemonSet, pods []corev1.Pod) []corev1.Pod {
	generation := set.Annotations[appsv1.DeprecatedTemplateGeneration]
	at := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Labels[generationLabel] == generation })
	label, want := generationLabel, generation
	switch {
	case at >= 0 && pods[at].Labels[appsv1.ControllerRevisionHashLabelKey] != "":
		label, want = appsv1.ControllerRevisionHashLabelKey, pods[at].Labels[appsv1.ControllerRevisionHashLabelKey]
	case at < 0 && int(set.Status.UpdatedNumberScheduled) >= len(pods):
		return pods
	}
	return slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return differs(pod, label, want) })
}

func (s search) job(ctx context.Context) (found findings, err error) {
	job, err := get[batchv1.Job](ctx, s)
	if err != nil {
		return found, err
	}
	found.pods, err = s.owned(ctx, job, job.Spec.Selector)
	running := slices.ContainsFunc(found.pods, func(pod corev1.Pod) bool {
		return pod.Status.Phase != corev1.PodFailed && pod.Status.Phase != corev1.PodSucceeded
	})
	if err == nil && !running {
		err = s.refusals(ctx, s.id.Kind, job, &found)
	}
	return found, err
}
