package store

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

// Locate returns, by bundle, the namespaces that hold a record of it. It reads the metadata of Secrets in all
// namespaces.
func Locate(ctx context.Context, config *rest.Config) (map[string][]string, error) {
	client, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("configuring the search for state: %w", err)
	}
	list, err := client.Resource(corev1.SchemeGroupVersion.WithResource("secrets")).
		List(ctx, metav1.ListOptions{LabelSelector: contentLabel + "=" + contentState})
	if err != nil {
		return nil, fmt.Errorf("looking for the operator's state: %w", err)
	}
	namespaces := map[string][]string{}
	for _, secret := range list.Items {
		if bundle := secret.Labels[ownerLabel]; secret.Name == headName(bundle) {
			namespaces[bundle] = append(namespaces[bundle], secret.Namespace)
		}
	}
	return namespaces, nil
}
