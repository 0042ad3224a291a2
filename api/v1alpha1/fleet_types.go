package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// PlatformFleet rolls one bundle out to many clusters, in stages. Its name is also the bundle's name in each member.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=pf
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Revision",type=integer,JSONPath=`.status.history[0].revision`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="metadata.name may have at most 63 characters, because it is used as a label value"
type PlatformFleet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is what to roll out, where, and in which order.
	// +required
	Spec PlatformFleetSpec `json:"spec"`

	// Status is how far the rollout has got. It does not grow with the members: each has a PlatformFleetMember.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status PlatformFleetStatus `json:"status,omitzero"`
}

// PlatformFleetList is a list of fleets.
//
// +kubebuilder:object:root=true
type PlatformFleetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []PlatformFleet `json:"items"`
}

// PlatformFleetSpec is what a fleet rolls out, and how.
type PlatformFleetSpec struct {
	// Clusters selects the members.
	Clusters FleetClusters `json:"clusters"`

	// Bundle is the spec of each member's PlatformBundle. The hub pins its sources, and adds the vars cluster.name and
	// cluster.labels.KEY.
	// +kubebuilder:validation:XValidation:rule="!has(self.suspend) || !self.suspend",message="suspend belongs to the fleet's own spec, or to one member's bundle"
	// +kubebuilder:validation:XValidation:rule="!has(self.fleetAuthority) || !self.fleetAuthority",message="the hub sets fleetAuthority: set the fleet's own spec.authority instead"
	Bundle PlatformBundleSpec `json:"bundle"`

	// Overrides change the bundle for some members. All that match apply, in order.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	Overrides []FleetOverride `json:"overrides,omitempty"`

	// Copy names Secrets and ConfigMaps in clusters.namespace that each member gets before its bundle. A change of
	// their data is a revision.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Copy []FleetCopy `json:"copy,omitempty"`

	// Stages get each revision in order. A member is in the first whose selector matches. The default is one stage,
	// named all.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=20
	Stages []FleetStage `json:"stages,omitempty"`

	// OnFailure says what is done when more members of a stage fail than it tolerates.
	// +optional
	// +kubebuilder:default=Halt
	OnFailure FleetFailurePolicy `json:"onFailure,omitempty"`

	// RemovalPolicy says what happens to the bundle of a cluster that the selector no longer matches, and to all
	// bundles when the fleet is deleted. A cluster that is unreachable or no longer listed always keeps its bundle.
	// +optional
	// +kubebuilder:default=Orphan
	RemovalPolicy RemovalPolicy `json:"removalPolicy,omitempty"`

	// Operator has the hub install and upgrade the operator in members. If it is unset, the operator must be there.
	// +optional
	Operator *FleetOperator `json:"operator,omitempty"`

	// Authority is one CA for the certificates of all members. Its key stays on the hub, and each member gets an
	// intermediate of its own. If it is unset, each member has the CA that bundle.authority describes.
	// +optional
	Authority *Authority `json:"authority,omitempty"`

	// Adopt lets the fleet take over, each in its stage's turn, bundles, copies and operators that it did not write.
	// +optional
	Adopt bool `json:"adopt,omitempty"`

	// ServiceAccountRef is the ServiceAccount as which the hub reads clusters, copies and the credentials of sources.
	// The default is the operator's own.
	// +optional
	ServiceAccountRef *ObjectReference `json:"serviceAccountRef,omitempty"`

	// Notify lists where to send a message when a stage fails, or the fleet recovers or needs a person.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	Notify []Receiver `json:"notify,omitempty"`

	// Interval is how often the hub looks up version ranges, tags, branches and URLs again, and checks the members'
	// copies and operators. The default is 10m.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be a duration of at least 1s, such as 10m"
	Interval *metav1.Duration `json:"interval,omitempty"`

	// HistoryLimit is how many revisions status.history holds.
	// +optional
	// +kubebuilder:default=10
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=50
	HistoryLimit int32 `json:"historyLimit,omitempty"`

	// Suspend stops all writes to members, which go on running what they have.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// FleetClusters selects among the kubeconfig Secrets, Cluster API Clusters and ClusterProfiles of one namespace.
type FleetClusters struct {
	// Namespace is where the clusters are listed.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace"`

	// Selector selects clusters by their labels. The default is all.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
}

// FleetOverride changes the bundle for the members that it selects.
type FleetOverride struct {
	// Selector selects members by their labels. The default is all.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// Vars are laid over the bundle's.
	// +optional
	// +kubebuilder:validation:MaxProperties=256
	Vars map[string]string `json:"vars,omitempty"`

	// Values are laid over those of the component that each key names.
	// +optional
	// +kubebuilder:validation:MaxProperties=128
	Values map[string]runtime.RawExtension `json:"values,omitempty"`

	// Omit names components that these members do not get.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=63
	Omit []string `json:"omit,omitempty"`
}

// FleetCopy names an object in clusters.namespace that each member gets.
type FleetCopy struct {
	// Kind is the kind of the object.
	// +kubebuilder:validation:Enum=ConfigMap;Secret
	Kind string `json:"kind"`

	// Name is the object's name, on the hub and in members.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// ToNamespace is its namespace in members, which is created if it is missing. The default is clusters.namespace.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	ToNamespace string `json:"toNamespace,omitempty"`
}

// FleetStage is a set of members that get a revision once the stages before it are ready.
type FleetStage struct {
	// Name identifies the stage.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// Selector selects members by their labels. The default takes all that are left.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// Soak is how long the members must stay ready and reachable, without a break, before the next stage starts.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('0s')",message="must be a duration of at least 0s, such as 30m"
	Soak *metav1.Duration `json:"soak,omitempty"`

	// Approval Manual holds each revision until the platformbundle.io/approve annotation has the stage's token. The
	// default is Automatic.
	// +optional
	Approval ApprovalPolicy `json:"approval,omitempty"`

	// MaxConcurrent is how many members change at a time. A percentage is rounded down, to at least one. The default
	// is 25%.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^([1-9][0-9]?|100)%$`
	// +kubebuilder:validation:XValidation:rule="type(self) == string || self >= 1",message="must be at least 1, or a percentage such as 10%"
	MaxConcurrent *intstr.IntOrString `json:"maxConcurrent,omitempty"`

	// MaxFailures is how many members may fail before the stage does. A percentage is rounded down. The default is 0.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^(0|[1-9][0-9]?|100)%$`
	// +kubebuilder:validation:XValidation:rule="type(self) == string || self >= 0",message="must be at least 0, or a percentage such as 10%"
	MaxFailures *intstr.IntOrString `json:"maxFailures,omitempty"`

	// MaxUnreachable is how many members may be unreachable or suspended without holding up the next stage. A
	// percentage is rounded down. The default is 0.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^(0|[1-9][0-9]?|100)%$`
	// +kubebuilder:validation:XValidation:rule="type(self) == string || self >= 0",message="must be at least 0, or a percentage such as 10%"
	MaxUnreachable *intstr.IntOrString `json:"maxUnreachable,omitempty"`

	// Timeout is how long a member may take to become ready before it counts as failed. The default is 30m.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be a duration of at least 1s, such as 30m"
	Timeout *metav1.Duration `json:"timeout,omitempty"`
}

// FleetOperator is how the operator is installed in members.
type FleetOperator struct {
	// Values are those of the operator's chart. The image is the hub's unless they say otherwise.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Values *runtime.RawExtension `json:"values,omitempty"`
}

// FleetFailurePolicy says what is done about a stage that fails.
//
// +kubebuilder:validation:Enum=Halt;Rollback
type FleetFailurePolicy string

const (
	// FleetFailureHalt starts no further member until the failed ones recover or a new revision comes.
	FleetFailureHalt FleetFailurePolicy = "Halt"
	// FleetFailureRollback takes the members that have the revision back to the last that succeeded, last stage first.
	FleetFailureRollback FleetFailurePolicy = "Rollback"
)

// RemovalPolicy says what happens to the bundle of a cluster that leaves a fleet.
//
// +kubebuilder:validation:Enum=Orphan;Delete
type RemovalPolicy string

const (
	// RemovalOrphan leaves the bundle running.
	RemovalOrphan RemovalPolicy = "Orphan"
	// RemovalDelete deletes the bundle. More than one at a time needs approval.
	RemovalDelete RemovalPolicy = "Delete"
)
