package member

import (
	"encoding/json"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/digest"
)

// State is how far a View can be trusted.
type State int

// The states of a connection.
const (
	// Connecting lasts until the first attempt to reach a cluster ends, which it does within a deadline.
	Connecting State = iota
	// Live means that the member answers, and that its bundles were listed and have been watched since.
	Live
	// Unreachable means that the rest of the View is what was last seen.
	Unreachable
)

func (s State) String() string { return [...]string{"Connecting", "Live", "Unreachable"}[s] }

// View is what the hub knows of a member.
type View struct {
	State State
	// Err is a *fault.Fault that says why the member is Unreachable, in the same words for the same cause.
	Err error
	// ID is the UID of kube-system, once the member has answered.
	ID types.UID
	// Served reports whether the member has the PlatformBundle CRD.
	Served bool
	// Bundles are all of the member's, by name. Neither the map nor a Bundle may be changed.
	Bundles map[string]*Bundle
}

// Bundle is the summary of a PlatformBundle.
type Bundle struct {
	UID                 types.UID
	ResourceVersion     string
	Generation          int64
	Deleting, Suspended bool
	FleetAuthority      bool
	// Annotations are those under platformbundle.io.
	Annotations map[string]string
	SpecDigest  string
	// Status has observedGeneration, conditions, operatorVersion, authority and lastHandledProbe.
	Status v1alpha1.PlatformBundleStatus
}

// Summarize returns what the hub keeps of a bundle. It shares conditions and authority with it.
func Summarize(bundle *v1alpha1.PlatformBundle) *Bundle {
	return summarize(bundle, SpecDigest(&bundle.Spec))
}

func summarize(bundle *v1alpha1.PlatformBundle, specDigest string) *Bundle {
	annotations := map[string]string{}
	for key, value := range bundle.Annotations {
		if strings.HasPrefix(key, v1alpha1.GroupVersion.Group+"/") {
			annotations[key] = value
		}
	}
	status := &bundle.Status
	return &Bundle{
		UID: bundle.UID, ResourceVersion: bundle.ResourceVersion, Generation: bundle.Generation,
		Deleting: bundle.DeletionTimestamp != nil, Suspended: bundle.Spec.Suspend,
		FleetAuthority: bundle.Spec.FleetAuthority,
		Annotations:    annotations, SpecDigest: specDigest,
		Status: v1alpha1.PlatformBundleStatus{
			ObservedGeneration: status.ObservedGeneration, Conditions: status.Conditions,
			OperatorVersion: status.OperatorVersion, Authority: status.Authority,
			LastHandledProbe: status.LastHandledProbe,
		},
	}
}

// SpecDigest identifies a spec apart from suspend, however its values are spelled. It fills in no default.
func SpecDigest(spec *v1alpha1.PlatformBundleSpec) string {
	plain := spec.DeepCopy()
	plain.Suspend = false
	// Only values that are not JSON could fail to convert, and no API server stores those.
	for _, phase := range plain.Phases {
		for _, component := range phase.Components {
			var values map[string]any
			if component.Values != nil && utiljson.Unmarshal(component.Values.Raw, &values) == nil {
				component.Values.Raw, _ = json.Marshal(values)
			}
		}
	}
	data, _ := json.Marshal(plain)
	return digest.Short(data)
}

func (v View) same(other View) bool {
	sameErr := v.Err == nil && other.Err == nil ||
		v.Err != nil && other.Err != nil && v.Err.Error() == other.Err.Error()
	return v.State == other.State && sameErr && v.ID == other.ID && v.Served == other.Served &&
		maps.EqualFunc(v.Bundles, other.Bundles, func(a, b *Bundle) bool {
			return a.UID == b.UID && a.ResourceVersion == b.ResourceVersion
		})
}
