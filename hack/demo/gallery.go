package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli"
)

//go:embed gallery.yaml
var gallery string

// hangGallery adds bundles that are ready, drifted, awaiting approval and failing.
func (s *stage) hangGallery(ctx context.Context) error {
	heading("Adding bundles for the web view to show")
	bundles := map[string]*v1alpha1.PlatformBundle{}
	for document := range strings.SplitSeq(gallery, "\n---\n") {
		b := &v1alpha1.PlatformBundle{}
		if err := yaml.UnmarshalStrict([]byte(document), b); err != nil {
			return err
		}
		b.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("PlatformBundle"))
		redirect(b, s.chartsURL, false)
		if err := s.applyExpecting(ctx, b, 0); err != nil {
			return err
		}
		bundles[b.Name] = b
	}
	core, err := kubernetes.NewForConfig(s.config)
	if err != nil {
		return err
	}
	_, err = core.CoreV1().ConfigMaps("teams").Patch(ctx, "limits", types.MergePatchType,
		[]byte(`{"data": {"pods": "500"}}`), metav1.PatchOptions{FieldManager: "kubectl-edit"})
	return errors.Join(err, s.awaitApproval(ctx, bundles["ingress"]), s.failPull(ctx, core, bundles["monitoring"]))
}

// applyExpecting applies a bundle or a fleet, and fails unless the plugin exits with status.
func (s *stage) applyExpecting(ctx context.Context, object runtime.Object, status int) error {
	file, err := json.Marshal(object)
	if err != nil {
		return err
	}
	err = s.plugin(ctx, bytes.NewReader(file), "apply", "-f", "-", "--timeout=0")
	if exit, ok := errors.AsType[*cli.ExitError](err); ok && exit.Status == status {
		return nil
	} else if err == nil && status != 0 {
		return fmt.Errorf("kubectl bundle apply has succeeded, where it was to exit with %d", status)
	}
	return err
}

func values(text string) *runtime.RawExtension { return &runtime.RawExtension{Raw: []byte(text)} }

func (s *stage) awaitApproval(ctx context.Context, b *v1alpha1.PlatformBundle) error {
	gateway := &b.Spec.Phases[0].Components[0]
	gateway.Values = values(`{"replicas": 2}`)
	if err := s.applyExpecting(ctx, b, 0); err != nil {
		return err
	}
	b.Spec.Approval = v1alpha1.ApprovalManual
	gateway.Values = values(`{"replicas": 4, "logLevel": "warn", "image": "registry.demo.invalid/signpost-fips"}`)
	return s.applyExpecting(ctx, b, cli.ExitHeld)
}

func (s *stage) failPull(ctx context.Context, core kubernetes.Interface, b *v1alpha1.PlatformBundle) error {
	scraper := &b.Spec.Phases[1].Components[0]
	scraper.Values = values(`{"image": "registry.demo.invalid/scarper"}`)
	s.workloads.Hold(scraper.Namespace, scraper.Name)
	applied := make(chan error, 1)
	go func() { applied <- s.applyExpecting(ctx, b, cli.ExitNo) }()

	var d *appsv1.Deployment
	upgraded := func(ctx context.Context) (done bool, err error) {
		d, err = core.AppsV1().Deployments(scraper.Namespace).Get(ctx, scraper.Name, metav1.GetOptions{})
		return err == nil && d.Generation > 1, err
	}
	if err := wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, upgraded); err != nil {
		return err
	}
	return errors.Join(backOff(ctx, core, d), <-applied)
}

// backOff gives a Deployment the ReplicaSet and the Pod that a controller and a kubelet would, if its image is missing.
func backOff(ctx context.Context, core kubernetes.Interface, d *appsv1.Deployment) error {
	childOf := func(owner metav1.Object, kind string) metav1.ObjectMeta {
		return metav1.ObjectMeta{
			GenerateName: owner.GetName() + "-", Labels: d.Spec.Template.Labels,
			OwnerReferences: []metav1.OwnerReference{
				*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind(kind)),
			},
		}
	}
	set, err := core.AppsV1().ReplicaSets(d.Namespace).Create(ctx, &appsv1.ReplicaSet{
		ObjectMeta: childOf(d, "Deployment"),
		Spec:       appsv1.ReplicaSetSpec{Selector: d.Spec.Selector, Template: d.Spec.Template},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	pods := core.CoreV1().Pods(d.Namespace)
	pod := &corev1.Pod{ObjectMeta: childOf(set, "ReplicaSet"), Spec: d.Spec.Template.Spec}
	if pod, err = pods.Create(ctx, pod, metav1.CreateOptions{}); err != nil {
		return err
	}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
		Name: pod.Spec.Containers[0].Name, Image: pod.Spec.Containers[0].Image,
		State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}},
	}}
	_, err = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}

// hangFleets adds a fleet that halts at its canary, and has the sample wait for approval after its own.
func (f *fleetShow) hangFleets(ctx context.Context) error {
	broken := f.fleet.DeepCopy()
	broken.Name, broken.Spec.Overrides = "log-shipper", nil
	shipper := &broken.Spec.Bundle.Phases[0].Components[0]
	shipper.Name, shipper.Namespace, shipper.Values = "log-shipper", "logging", values(`{"replicas": -1}`)
	if err := f.applyExpecting(ctx, broken, cli.ExitNo); err != nil {
		return err
	}
	f.setReplicas(4)
	f.fleet.Spec.Stages[1].Approval = v1alpha1.ApprovalManual
	return f.applyExpecting(ctx, &f.fleet, cli.ExitHeld)
}
