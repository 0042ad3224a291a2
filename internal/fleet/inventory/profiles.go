package inventory

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"
	"sigs.k8s.io/cluster-inventory-api/apis/v1alpha2"
	"sigs.k8s.io/cluster-inventory-api/pkg/access"

	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const theProfile = "the ClusterProfile's access provider"

// Providers are the commands that the administrator lets the hub run for a ClusterProfile's credentials, in order of
// preference.
type Providers []access.Provider

// LoadProviders reads the providers' file of cluster-inventory-api, in JSON or YAML. For no path there are none.
func LoadProviders(path string) (Providers, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	documents, syntax := manifest.DecodeMappings(data)
	if syntax != nil {
		return nil, fmt.Errorf("%s:%d: %s", path, syntax.Line, syntax.Problem)
	}
	var file access.Config
	if len(documents) != 1 || convert(documents[0], &file) != nil || len(file.Providers) == 0 {
		return nil, fmt.Errorf("%s: write one mapping, with a list of providers with name and execConfig", path)
	}
	for i, provider := range file.Providers {
		exec := provider.ExecConfig
		if provider.Name == "" || exec == nil || exec.Command == "" || exec.APIVersion == "" {
			return nil, fmt.Errorf("%s: give providers[%d] a name, and an execConfig with apiVersion and command",
				path, i)
		}
	}
	return file.Providers, nil
}

// offer is an access provider in a profile's status, in any version of that API.
type offer struct {
	Name    string              `json:"name"`
	Cluster clientcmdv1.Cluster `json:"cluster"`
}

func readProfile(profile *unstructured.Unstructured, options Options) entry {
	listed := listedBy("ClusterProfile", profile)
	listed.Access, listed.Err = accessOfProfile(profile, options)
	return entry{listed: listed}
}

func accessOfProfile(profile *unstructured.Unstructured, options Options) (*Access, error) {
	var status struct {
		Access []offer `json:"accessProviders"`
		// Credential is the field's older name, which v1alpha1 still has.
		Credential []offer `json:"credentialProviders"`
	}
	if convert(profile.Object["status"], &status) != nil {
		return nil, refusef("the ClusterProfile's status.accessProviders is malformed: check its cluster manager")
	}
	offers := slices.Concat(status.Access, status.Credential)
	if len(offers) == 0 {
		return nil, refusef("the ClusterProfile has no status.accessProviders: wait for its cluster manager to add one")
	}
	for _, provider := range options.Providers {
		if i := slices.IndexFunc(offers, func(o offer) bool { return o.Name == provider.Name }); i >= 0 {
			return accessThrough(provider, offers[i], options)
		}
	}
	return nil, refusef("the hub has none of the ClusterProfile's access providers, such as %.64q: "+
		"add one to --clusterprofile-provider-file (the chart's clusterProfileProviders)", offers[0].Name)
}

// accessThrough needs no CA, as the gateways of clouds have public certificates.
func accessThrough(provider access.Provider, o offer, options Options) (*Access, error) {
	if err := refuseSettings(theProfile, serverSettings(o.Cluster)); err != nil {
		return nil, err
	}
	if err := checkServer(theProfile, o.Cluster, options); err != nil {
		return nil, err
	}
	// The library writes a profile's arguments into the provider, and panics on an extension that is null.
	provider.ExecConfig = provider.ExecConfig.DeepCopy()
	o.Cluster.Extensions = slices.DeleteFunc(o.Cluster.Extensions, func(e clientcmdv1.NamedExtension) bool {
		return len(e.Extension.Raw) == 0
	})
	malformed := refusef("%s has extensions that its provider cannot take: check them, and the provider's policies",
		theProfile)
	var profile v1alpha2.ClusterProfile
	if convert([]offer{o}, &profile.Status.AccessProviders) != nil {
		return nil, malformed
	}
	config, err := access.New([]access.Provider{provider}).BuildConfigFromCP(&profile)
	if err != nil {
		return nil, malformed
	}
	config.Proxy = nil
	slices.SortStableFunc(config.ExecProvider.Env, func(a, b clientcmdapi.ExecEnvVar) int {
		return strings.Compare(a.Name, b.Name)
	})
	given, err := json.Marshal(o)
	if err != nil {
		return nil, malformed
	}
	return &Access{config: config, provider: digest.Short(given)}, nil
}
