package simulator

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
)

// nodes is how many Pods a DaemonSet would have.
const nodes = 1

func (s *Simulator) syncDeployment(ctx context.Context, d *appsv1.Deployment) error {
	held := s.isHeld(d)
	status := deploymentStatus(d, held)
	if equality.Semantic.DeepEqual(d.Status, status) || held && hasFailed(d) {
		return nil
	}
	d.Status = status
	_, err := s.client.AppsV1().Deployments(d.Namespace).UpdateStatus(ctx, d, asSimulator)
	return err
}

// deploymentStatus has no timestamps, so that it is the same every time.
func deploymentStatus(d *appsv1.Deployment, held bool) appsv1.DeploymentStatus {
	replicas := *d.Spec.Replicas
	ready := readyOf(replicas, held)
	conditions := []appsv1.DeploymentCondition{
		{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue, Reason: "MinimumReplicasAvailable"},
		{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "NewReplicaSetAvailable"},
	}
	if held {
		conditions = []appsv1.DeploymentCondition{
			{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionFalse, Reason: "MinimumReplicasUnavailable"},
			{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "ReplicaSetUpdated"},
		}
	}
	return appsv1.DeploymentStatus{
		ObservedGeneration:  d.Generation,
		Replicas:            replicas,
		UpdatedReplicas:     replicas,
		ReadyReplicas:       ready,
		AvailableReplicas:   ready,
		UnavailableReplicas: replicas - ready,
		Conditions:          conditions,
	}
}

func hasFailed(d *appsv1.Deployment) bool {
	for _, condition := range d.Status.Conditions {
		if condition.Type == appsv1.DeploymentProgressing && condition.Status == corev1.ConditionFalse {
			return d.Status.ObservedGeneration == d.Generation
		}
	}
	return false
}

func (s *Simulator) syncStatefulSet(ctx context.Context, set *appsv1.StatefulSet) error {
	replicas := *set.Spec.Replicas
	ready := readyOf(replicas, s.isHeld(set))
	revision := fmt.Sprintf("%s-%d", set.Name, set.Generation)
	status := appsv1.StatefulSetStatus{
		ObservedGeneration: set.Generation,
		Replicas:           replicas,
		CurrentReplicas:    replicas,
		UpdatedReplicas:    replicas,
		ReadyReplicas:      ready,
		AvailableReplicas:  ready,
		CurrentRevision:    revision,
		UpdateRevision:     revision,
	}
	if equality.Semantic.DeepEqual(set.Status, status) {
		return nil
	}
	set.Status = status
	_, err := s.client.AppsV1().StatefulSets(set.Namespace).UpdateStatus(ctx, set, asSimulator)
	return err
}

func (s *Simulator) syncDaemonSet(ctx context.Context, set *appsv1.DaemonSet) error {
	ready := readyOf(nodes, s.isHeld(set))
	status := appsv1.DaemonSetStatus{
		ObservedGeneration:     set.Generation,
		DesiredNumberScheduled: nodes,
		CurrentNumberScheduled: nodes,
		UpdatedNumberScheduled: nodes,
		NumberReady:            ready,
		NumberAvailable:        ready,
		NumberUnavailable:      nodes - ready,
	}
	if set.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType && set.Generation > 1 {
		status.UpdatedNumberScheduled = 0 // Nobody deletes the Pods of its first form.
	}
	if equality.Semantic.DeepEqual(set.Status, status) {
		return nil
	}
	set.Status = status
	_, err := s.client.AppsV1().DaemonSets(set.Namespace).UpdateStatus(ctx, set, asSimulator)
	return err
}

func readyOf(replicas int32, held bool) int32 {
	if held {
		return 0
	}
	return replicas
}
