// Package inventory finds the clusters that a namespace of the hub lists, as Secrets, Cluster API Clusters and
// ClusterProfiles, and the way to reach each. All that it reads is untrusted.
package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// Options are the administrator's choices.
type Options struct {
	// AllowLoopback permits clusters on the hub's own host.
	AllowLoopback bool
	// Providers give credentials for ClusterProfiles. With none, each profile is listed with an error.
	Providers Providers
}

// Cluster is one name of the inventory.
type Cluster struct {
	Name   string
	Labels map[string]string
	// Origin is the object that lists it, such as "Secret fleet/a".
	Origin string
	// Access is nil when Err is set.
	Access *Access
	// Err is a *fault.Fault that concerns this cluster only. Clusters with the same mistake have the same message.
	Err error
}

// entry is all that is kept of an object.
type entry struct {
	// version is the resourceVersion of a Secret or ConfigMap.
	version string
	// listed is the cluster that the object lists, if it lists one.
	listed *Cluster
	// generated is the Access, or the Err, of a Secret in which Cluster API keeps a kubeconfig.
	generated *Cluster
}

// entries are those of one kind, by name.
type entries map[string]entry

func listedBy(kind string, object metav1.Object) *Cluster {
	return &Cluster{
		Name: object.GetName(), Labels: object.GetLabels(),
		Origin: kind + " " + object.GetNamespace() + "/" + object.GetName(),
	}
}

// assemble returns one Cluster for each name, sorted.
func assemble(secrets, clusters, profiles entries) []Cluster {
	var all []Cluster
	for _, kind := range []entries{secrets, profiles} {
		for _, e := range kind {
			if e.listed != nil {
				all = append(all, *e.listed)
			}
		}
	}
	for _, e := range clusters {
		if e.listed != nil {
			all = append(all, withGenerated(*e.listed, secrets))
		}
	}
	slices.SortFunc(all, func(a, b Cluster) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Origin, b.Origin))
	})
	var unique []Cluster
	for len(all) > 0 {
		n := 1
		for n < len(all) && all[n].Name == all[0].Name {
			n++
		}
		unique, all = append(unique, merge(all[:n])), all[n:]
	}
	return unique
}

// merge makes one Cluster of those with the same name. It has the labels of all, so that a fleet that selects any of
// them shows the error.
func merge(same []Cluster) Cluster {
	if len(same) == 1 {
		return same[0]
	}
	merged := Cluster{Name: same[0].Name, Origin: same[0].Origin, Labels: map[string]string{}}
	origins := make([]string, len(same))
	for i, cluster := range slices.Backward(same) {
		maps.Copy(merged.Labels, cluster.Labels)
		origins[i] = cluster.Origin
	}
	merged.Err = fault.Blockedf(v1alpha1.ReasonDuplicateCluster,
		"the name %s is listed twice, by %s: remove or rename all but one", merged.Name, fault.Few(origins, 3, ", "))
	return merged
}

func refusef(format string, args ...any) error {
	return fault.Blockedf(v1alpha1.ReasonKubeconfigInvalid, format, args...)
}
