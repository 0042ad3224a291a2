package inventory

import (
	"encoding/base64"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// Cluster API keeps the kubeconfig of a Cluster under this key of the Secret with the Cluster's name and this suffix.
const generatedKey, generatedSuffix = "value", "-kubeconfig"

func readSecret(secret *unstructured.Unstructured, options Options) entry {
	e := entry{version: secret.GetResourceVersion()}
	if name, labelled := secret.GetLabels()[v1alpha1.ClusterLabel]; labelled {
		e.listed = listedBy("Secret", secret)
		if name == "" {
			e.listed.Err = refusef("the Secret's label %s is empty: set it to the cluster's name",
				v1alpha1.ClusterLabel)
		} else {
			e.listed.Name = name
			e.listed.Access, e.listed.Err = readKey(secret, v1alpha1.KubeconfigKey, options)
		}
	}
	if strings.HasSuffix(secret.GetName(), generatedSuffix) {
		e.generated = &Cluster{}
		e.generated.Access, e.generated.Err = readKey(secret, generatedKey, options)
	}
	return e
}

func readKey(secret *unstructured.Unstructured, key string, options Options) (*Access, error) {
	// The API server has checked the type and the encoding.
	encoded, _, _ := unstructured.NestedString(secret.Object, "data", key)
	data, _ := base64.StdEncoding.DecodeString(encoded)
	if len(data) == 0 {
		return nil, refusef("the Secret has nothing under the key %s: put the cluster's kubeconfig there", key)
	}
	return ParseKubeconfig(data, options)
}

// readCluster lists no Cluster that is being deleted, whose silence would otherwise count against a stage's budget.
func readCluster(cluster *unstructured.Unstructured, _ Options) entry {
	if cluster.GetDeletionTimestamp() != nil {
		return entry{}
	}
	return entry{listed: listedBy("Cluster", cluster)}
}

func withGenerated(cluster Cluster, secrets entries) Cluster {
	if generated := secrets[cluster.Name+generatedSuffix].generated; generated != nil {
		cluster.Access, cluster.Err = generated.Access, generated.Err
	} else {
		cluster.Err = refusef("the Cluster has no Secret NAME%s: wait until Cluster API has made its control plane",
			generatedSuffix)
	}
	return cluster
}
