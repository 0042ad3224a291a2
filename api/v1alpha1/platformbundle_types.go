package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// PlatformBundle installs a set of add-ons in phases and keeps them as they are declared.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=pb
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Revision",type=integer,JSONPath=`.status.history[0].revision`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="metadata.name may have at most 63 characters, because it is used as a label value"
type PlatformBundle struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is what to install.
	// +required
	Spec PlatformBundleSpec `json:"spec"`

	// Status is what is installed. Its default keeps kstatus from reading a bundle that nobody has seen as current.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status PlatformBundleStatus `json:"status,omitzero"`
}

// PlatformBundleList is a list of bundles.
//
// +kubebuilder:object:root=true
type PlatformBundleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []PlatformBundle `json:"items"`
}

// PlatformBundleSpec is what a bundle installs, and how.
type PlatformBundleSpec struct {
	// Phases are rolled out in order. Each starts when the one before it is ready.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=20
	// +kubebuilder:validation:XValidation:rule="self.map(p, size(p.components)).sum() <= 500",message="a bundle may have at most 500 components: split it"
	// +kubebuilder:validation:XValidation:rule="self.all(p, self.all(q, p.name == q.name || !sets.intersects(p.components.map(c, c.name), q.components.map(c, c.name))))",message="a component's name must be unique across all phases"
	Phases []Phase `json:"phases"`

	// Certificates are TLS Secrets that the operator issues and renews.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.__namespace__ == b.__namespace__ && a.secretName == b.secretName))",message="two certificates may not share a Secret"
	Certificates []Certificate `json:"certificates,omitempty"`

	// Authority is the CA that signs the certificates. By default the operator makes one for the bundle.
	// +optional
	Authority *Authority `json:"authority,omitempty"`

	// FleetAuthority is set by the hub of a fleet with spec.authority. The certificates are then signed by the
	// intermediate that the hub keeps in the namespace platformbundle-ca, and the hub rotates their root.
	// +optional
	FleetAuthority bool `json:"fleetAuthority,omitempty"`

	// Namespaces are created if they are missing, and given labels and annotations.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=128
	Namespaces []Namespace `json:"namespaces,omitempty"`

	// DependsOn names bundles that must be Ready at their current generation before this one changes anything, and that
	// are not uninstalled while this one exists.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	DependsOn []Dependency `json:"dependsOn,omitempty"`

	// Vars are the variables of the components that set substitute. They are laid over those of varsFrom.
	// +optional
	// +kubebuilder:validation:MaxProperties=256
	Vars map[string]string `json:"vars,omitempty"`

	// VarsFrom are ConfigMaps and Secrets whose keys are variables. They are merged in order, the last one winning.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	VarsFrom []VarsReference `json:"varsFrom,omitempty"`

	// ServiceAccountRef is the ServiceAccount as which everything is read and written for this bundle. The default
	// is the operator's own.
	// +optional
	ServiceAccountRef *ObjectReference `json:"serviceAccountRef,omitempty"`

	// Approval says whether changed output is rolled out by itself, or waits in status.plan.
	// +optional
	// +kubebuilder:default=Automatic
	Approval ApprovalPolicy `json:"approval,omitempty"`

	// DriftPolicy says what is done about objects that others change or delete.
	// +optional
	// +kubebuilder:default=Correct
	DriftPolicy DriftPolicy `json:"driftPolicy,omitempty"`

	// OnFailure says what is done about a revision that fails.
	// +optional
	// +kubebuilder:default=Retry
	OnFailure FailurePolicy `json:"onFailure,omitempty"`

	// AcceptDataLoss names CRDs whose next change may lose data of their objects. If the scope of one changes, it is
	// deleted with all its objects and created again. To accept a later loss, remove the name and add it again.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9][-a-z0-9]*\.[-.a-z0-9]+$`
	AcceptDataLoss []string `json:"acceptDataLoss,omitempty"`

	// ImportedReleases lists, as namespace/name, the Helm releases that kubectl bundle import has put in this bundle. A
	// spec whose list lacks one of them is refused, so that one import cannot replace another. The field may be
	// removed.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:MaxLength=128
	// +kubebuilder:validation:XValidation:rule="size(self) == 0 || sets.contains(self, oldSelf)",message="the file was imported without releases that the bundle has, which applying it would uninstall: run kubectl bundle import again, which adds to the bundle, or, if that is meant, remove this field"
	ImportedReleases []string `json:"importedReleases,omitempty"`

	// Notify lists where to send a message when the bundle fails, recovers or needs a person.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	Notify []Receiver `json:"notify,omitempty"`

	// Interval is how often version ranges, tags, branches and URLs without a sha256 are looked up again. The default
	// is 10m.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be a duration of at least 1s, such as 10m"
	Interval *metav1.Duration `json:"interval,omitempty"`

	// HistoryLimit is how many revisions status.history holds. The renders of as many successes are stored, up to
	// five.
	// +optional
	// +kubebuilder:default=10
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=50
	HistoryLimit int32 `json:"historyLimit,omitempty"`

	// DeletionPolicy says what happens to the bundle's objects when the bundle is deleted.
	// +optional
	// +kubebuilder:default=Delete
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	// Suspend stops rollouts and drift repair. Deletion waits until it is lifted.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// DeletionPolicy says what happens to a deleted bundle's objects.
//
// +kubebuilder:validation:Enum=Delete;Orphan;Purge
type DeletionPolicy string

const (
	// DeletionPolicyDelete deletes everything but CRDs, Namespaces, volumes and claims.
	DeletionPolicyDelete DeletionPolicy = "Delete"
	// DeletionPolicyOrphan deletes nothing.
	DeletionPolicyOrphan DeletionPolicy = "Orphan"
	// DeletionPolicyPurge also deletes volumes, claims, CRDs with all their objects, and Namespaces that the bundle
	// created.
	DeletionPolicyPurge DeletionPolicy = "Purge"
)

// Phase is a set of components that are installed concurrently.
type Phase struct {
	// Name identifies the phase.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// Timeout is how long the phase may take before its revision counts as failed. The rollout still goes on if the
	// phase becomes ready later. The default is 10m.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be a duration of at least 1s, such as 5m"
	Timeout *metav1.Duration `json:"timeout,omitempty"`

	// Components are what the phase installs. The order of their objects is inferred.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=128
	Components []Component `json:"components"`
}

// Component is one chart, kustomization or set of manifests.
type Component struct {
	// Name is the component's identity, whatever its phase, and the default Helm release name.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// Namespace is given to objects that name none, and is created if it is missing. The default is "default".
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace,omitempty"`

	// Source is where the chart or the manifests come from.
	Source Source `json:"source"`

	// ReleaseName is a chart's .Release.Name. The default is the component's name.
	// +optional
	// +kubebuilder:validation:MaxLength=53
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	ReleaseName string `json:"releaseName,omitempty"`

	// Values are a chart's values. They are laid over those of valuesFrom.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Values *runtime.RawExtension `json:"values,omitempty"`

	// ValuesFrom are values files held in ConfigMaps and Secrets. They are merged in order, the last one winning.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	ValuesFrom []ValuesReference `json:"valuesFrom,omitempty"`

	// Patches change the rendered objects, hooks included, in order.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Patches []Patch `json:"patches,omitempty"`

	// Ignore leaves fields to others.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Ignore []IgnoreRule `json:"ignore,omitempty"`

	// Readiness replaces the judgement of whether objects are ready.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Readiness []ReadinessRule `json:"readiness,omitempty"`

	// Adopt takes over the component's objects, and its Helm release, where they already exist.
	// +optional
	Adopt bool `json:"adopt,omitempty"`

	// StorageNamespace is where adopt looks for the Helm release's records, which Flux may keep away from the release.
	// The default is the component's namespace.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	StorageNamespace string `json:"storageNamespace,omitempty"`

	// Recreate deletes an object and creates it again when a field that cannot change is changed.
	// +optional
	Recreate bool `json:"recreate,omitempty"`

	// DeletionPolicy Orphan leaves the component's objects in place, and runs no hook, when the component or the bundle
	// is removed. The default is Delete.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self != 'Purge'",message="a component's deletionPolicy is Delete or Orphan"
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	// Substitute fills ${name} from the bundle's variables, in values, patches and manifests.
	// +optional
	Substitute bool `json:"substitute,omitempty"`

	// IssueCertificates has the operator serve the component's cert-manager Certificates, Issuers and inject-ca-from
	// annotations itself, so that it works on a cluster with no cert-manager.
	// +optional
	IssueCertificates bool `json:"issueCertificates,omitempty"`
}

// ValuesReference names a values file in a ConfigMap or a Secret.
type ValuesReference struct {
	// Kind is the kind of the object.
	// +kubebuilder:validation:Enum=ConfigMap;Secret
	Kind string `json:"kind"`

	ObjectReference `json:",inline"`

	// Key is the key that holds the file. The default is values.yaml.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
	Key string `json:"key,omitempty"`

	// TargetPath makes the key's content one string value, at a path such as auth.password, in place of a file.
	// +optional
	// +kubebuilder:validation:MaxLength=250
	TargetPath string `json:"targetPath,omitempty"`

	// Optional lets the object, or the key, be missing.
	// +optional
	Optional bool `json:"optional,omitempty"`
}

// ObjectReference names a namespaced object.
type ObjectReference struct {
	// Namespace is the object's namespace.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace"`

	// Name is the object's name.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
}
