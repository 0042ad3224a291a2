package main

import (
	"bytes"
	"context"
	_ "embed" // For the directive below.
	"fmt"
	"text/template"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

//go:embed protect.yaml
var protectionTemplate string

// protection is an admission policy that refuses to delete the operator's namespace and some CRDs while any object of
// a kind exists. It cannot be part of install.yaml, as deleting that file's objects would take it along.
type protection struct {
	Name, Kind, Namespace string
	// CRDs starts with that of Kind, which owns the policy.
	CRDs []string
}

// protectState applies the protections, and tries again until that succeeds.
func protectState(c client.Client, namespace string) manager.RunnableFunc {
	return func(ctx context.Context) error {
		for _, p := range []protection{
			{"platformbundle-keep-bundles", "PlatformBundle", namespace, []string{"platformbundles.platformbundle.io"}},
			{"platformbundle-keep-fleets", "PlatformFleet", namespace, []string{
				"platformfleets.platformbundle.io", "platformfleetmembers.platformbundle.io",
			}},
		} {
			// Its only error is the end of ctx.
			_ = wait.PollUntilContextCancel(ctx, time.Minute, true, func(ctx context.Context) (bool, error) {
				err := p.apply(ctx, c)
				if err != nil && ctx.Err() == nil {
					log.Log.Error(err, "The state is not protected from deletion yet", "policy", p.Name)
				}
				return err == nil, nil
			})
		}
		return nil
	}
}

func (p protection) apply(ctx context.Context, c client.Client) error {
	owner := &unstructured.Unstructured{}
	owner.SetGroupVersionKind(manifest.CRD.WithVersion("v1"))
	if err := c.Get(ctx, client.ObjectKey{Name: p.CRDs[0]}, owner); err != nil {
		return fmt.Errorf("reading its CRD: %w", err)
	}
	var text bytes.Buffer
	if err := template.Must(template.New("").Parse(protectionTemplate)).Execute(&text, p); err != nil {
		return err
	}
	documents, err := manifest.Decode("protect.yaml", text.Bytes())
	if err != nil {
		return err
	}
	for _, document := range documents {
		object := &unstructured.Unstructured{Object: document.Fields}
		object.SetOwnerReferences([]metav1.OwnerReference{{
			APIVersion: owner.GetAPIVersion(), Kind: owner.GetKind(), Name: owner.GetName(), UID: owner.GetUID(),
		}})
		live := object.DeepCopy()
		err := c.Get(ctx, client.ObjectKeyFromObject(object), live)
		if err == nil && equality.Semantic.DeepDerivative(object.Object, live.Object) {
			continue
		}
		err = c.Apply(ctx, client.ApplyConfigurationFromUnstructured(object),
			client.FieldOwner(v1alpha1.FieldManager), client.ForceOwnership)
		if err != nil {
			return fmt.Errorf("applying the %s: %w", object.GetKind(), err)
		}
	}
	return nil
}
