package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// PlatformFleetMember is what the hub knows of one cluster of one fleet. The hub writes it, and only when it changes.
// It is named FLEET.CLUSTER, and has the label platformbundle.io/fleet.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=pfm
// +kubebuilder:printcolumn:name="Stage",type=string,JSONPath=`.status.stage`
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="Revision",type=integer,JSONPath=`.status.revision`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.reason`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`
// +kubebuilder:printcolumn:name="Operator",type=string,JSONPath=`.status.operatorVersion`,priority=1
type PlatformFleetMember struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec names the fleet and the cluster.
	Spec PlatformFleetMemberSpec `json:"spec"`

	// Status is what the member runs, and how it is doing.
	// +optional
	Status PlatformFleetMemberStatus `json:"status,omitzero"`
}

// PlatformFleetMemberList is a list of members.
//
// +kubebuilder:object:root=true
type PlatformFleetMemberList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []PlatformFleetMember `json:"items"`
}

// PlatformFleetMemberSpec names a member.
type PlatformFleetMemberSpec struct {
	// Fleet is the fleet's name.
	Fleet string `json:"fleet"`

	// Cluster is the cluster's name in the inventory.
	Cluster string `json:"cluster"`
}

// MemberState is how a member is doing.
//
// +kubebuilder:validation:Enum=Pending;Progressing;Ready;Failed;Unreachable;Suspended;Removing
type MemberState string

// The states of a member.
const (
	// MemberPending is a member that has no bundle of the fleet yet, and waits for its turn.
	MemberPending     MemberState = "Pending"
	MemberProgressing MemberState = "Progressing"
	MemberReady       MemberState = "Ready"
	MemberFailed      MemberState = "Failed"
	MemberUnreachable MemberState = "Unreachable"
	MemberSuspended   MemberState = "Suspended"
	// MemberRemoving is a cluster that has left the fleet, and whose bundle is to be deleted.
	MemberRemoving MemberState = "Removing"
)

// PlatformFleetMemberStatus is what a member runs, and how it is doing.
type PlatformFleetMemberStatus struct {
	// Stage is the stage that the member is in.
	// +optional
	Stage string `json:"stage,omitempty"`

	// State is how the member is doing at its revision.
	// +optional
	State MemberState `json:"state,omitempty"`

	// Reason is why it is not ready.
	// +optional
	Reason Reason `json:"reason,omitempty"`

	// Message describes the cause.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Message string `json:"message,omitempty"`

	// Since is when the member got this state. For one that is unreachable, that is the last contact.
	// +optional
	Since *metav1.MicroTime `json:"since,omitempty"`

	// Failing is set on an unreachable or suspended member that had failed before. It still counts as failed.
	// +optional
	Failing bool `json:"failing,omitempty"`

	// Revision is the fleet's revision that the member has.
	// +optional
	Revision int64 `json:"revision,omitempty"`

	// PendingRevision is the one that it is being given.
	// +optional
	PendingRevision int64 `json:"pendingRevision,omitempty"`

	// ClusterID is the UID of the cluster's kube-system namespace.
	// +optional
	ClusterID types.UID `json:"clusterID,omitempty"`

	// OperatorVersion is the version of the operator in the member.
	// +optional
	OperatorVersion string `json:"operatorVersion,omitempty"`

	// BundleReadyAt is the lastTransitionTime of the bundle's Ready condition, by the member's clock. While it stays
	// the same, readiness is unbroken.
	// +optional
	BundleReadyAt *metav1.Time `json:"bundleReadyAt,omitempty"`

	// Applied is what the hub needs to notice an edit, and to put it back.
	// +optional
	Applied MemberApplied `json:"applied,omitzero"`
}

// MemberApplied is what a member was given with its revision.
type MemberApplied struct {
	// Digest is the revision's digest.
	// +optional
	Digest string `json:"digest,omitempty"`

	// Labels are those that the cluster had then.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// Content identifies the bundle, copies and operator that followed from both.
	// +optional
	Content string `json:"content,omitempty"`

	// BundleUID is the bundle's UID.
	// +optional
	BundleUID types.UID `json:"bundleUID,omitempty"`

	// SpecDigest identifies the bundle's spec as the member stored it.
	// +optional
	SpecDigest string `json:"specDigest,omitempty"`

	// Copies lists, as kind/namespace/name, the copies that are in the member.
	// +optional
	// +listType=atomic
	Copies []string `json:"copies,omitempty"`
}
