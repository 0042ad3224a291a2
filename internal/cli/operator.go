package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	appsclient "k8s.io/client-go/kubernetes/typed/apps/v1"

	"github.com/platformbundle/operator/internal/fleet/operator"
)

// operatorSelector finds the Deployment of the chart and of the kustomization.
const operatorSelector = "app.kubernetes.io/name=platformbundle-operator"

// operatorDeployment is an installation of the operator.
type operatorDeployment struct {
	Namespace     string `json:"namespace"`
	Name          string `json:"name"`
	Version       string `json:"version"`
	Image         string `json:"image"`
	ReadyReplicas int32  `json:"readyReplicas"`
}

// operators finds none where the operator runs outside the cluster.
func (c *bundleClient) operators(ctx context.Context) ([]operatorDeployment, error) {
	apps, err := appsclient.NewForConfig(c.config)
	if err != nil {
		return nil, err
	}
	list, err := apps.Deployments(metav1.NamespaceAll).List(ctx, metav1.ListOptions{LabelSelector: operatorSelector})
	if err != nil {
		return nil, explainRequest(err)
	}
	var found []operatorDeployment
	for i := range list.Items {
		found = append(found, describeOperator(&list.Items[i]))
	}
	return found, nil
}

// describeOperator prefers the image's tag to the version label, which stays the chart's when the image is overridden.
func describeOperator(deployment *appsv1.Deployment) operatorDeployment {
	image := deployment.Spec.Template.Spec.Containers[0].Image // The API server demands one.
	_, tag, _ := operator.SplitImage(image)
	return operatorDeployment{
		Namespace: deployment.Namespace, Name: deployment.Name,
		Image: image, ReadyReplicas: deployment.Status.ReadyReplicas,
		Version: cmp.Or(tag, deployment.Labels["app.kubernetes.io/version"], "unknown"),
	}
}

// explainSilence says why the operator may not have answered.
func (c *bundleClient) explainSilence(ctx context.Context) string {
	const silent = "The operator has not answered"
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	operators, err := c.operators(ctx)
	if err != nil {
		return silent + ": check that it is installed and running."
	} else if len(operators) == 0 {
		return silent + ", and the cluster has no Deployment of it: install it, or start it."
	}
	o := operators[0]
	if o.ReadyReplicas == 0 {
		return fmt.Sprintf("%s, and has no ready Pod: see `kubectl describe -n %s deployment/%s`.",
			silent, o.Namespace, o.Name)
	}
	return fmt.Sprintf("%s yet. If this lasts, see `kubectl logs -n %s deployment/%s`.", silent, o.Namespace, o.Name)
}
