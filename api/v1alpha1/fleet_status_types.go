package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// PlatformFleetStatus is how far a fleet's rollout has got, and what holds it up.
type PlatformFleetStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, Reconciling and Stalled. Stalled means that a person must act.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=8
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Stages is the progress of the newest revision.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=20
	Stages []StageStatus `json:"stages,omitempty"`

	// Problems are the ten worst causes for which members are not ready.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	Problems []FleetProblem `json:"problems,omitempty"`

	// Removal is the bundles that are to be deleted under removalPolicy Delete.
	// +optional
	Removal *RemovalStatus `json:"removal,omitempty"`

	// History holds the latest revisions, newest first. The last one that succeeded is never dropped. Its counts are
	// of the members' bundles.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=50
	History []Revision `json:"history,omitempty"`

	// Authority is the state of the CA in spec.authority.
	// +optional
	Authority *AuthorityStatus `json:"authority,omitempty"`

	// LastHandledReconcile is the last value of the platformbundle.io/reconcile annotation that was served.
	// +optional
	LastHandledReconcile string `json:"lastHandledReconcile,omitempty"`

	// LastHandledRollback is the last value of the platformbundle.io/rollback annotation that was served.
	// +optional
	LastHandledRollback string `json:"lastHandledRollback,omitempty"`

	// Notifications is the state of the messages to spec.notify.
	// +optional
	Notifications *NotificationStatus `json:"notifications,omitempty"`

	// Warnings are things to know about that do not stop the fleet.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=512
	Warnings []string `json:"warnings,omitempty"`
}

// StageState is how far a stage has got with the newest revision.
//
// +kubebuilder:validation:Enum=Pending;AwaitingApproval;Progressing;Soaking;Ready;Failed
type StageState string

// The states of a stage.
const (
	StagePending          StageState = "Pending"
	StageAwaitingApproval StageState = "AwaitingApproval"
	StageProgressing      StageState = "Progressing"
	StageSoaking          StageState = "Soaking"
	StageReady            StageState = "Ready"
	StageFailed           StageState = "Failed"
)

// StageStatus is the progress of one stage.
type StageStatus struct {
	// Name is the stage's name.
	Name string `json:"name"`

	// State is how far the stage has got with the newest revision.
	State StageState `json:"state"`

	// Revision is the newest that the stage has started.
	// +optional
	Revision int64 `json:"revision,omitempty"`

	// Total is how many members the stage has.
	Total int32 `json:"total"`

	// Ready is how many of them are ready at the stage's revision.
	Ready int32 `json:"ready"`

	// Failed is how many of them have failed.
	Failed int32 `json:"failed"`

	// Unreachable is how many of them the hub cannot reach.
	Unreachable int32 `json:"unreachable"`

	// Suspended is how many of them are held by their own bundle's suspend.
	// +optional
	Suspended int32 `json:"suspended,omitempty"`

	// SoakEndsAt is when the soak ends if nothing breaks it.
	// +optional
	SoakEndsAt *metav1.Time `json:"soakEndsAt,omitempty"`

	// ApprovalToken is the value of the platformbundle.io/approve annotation that starts this revision in this stage.
	// +optional
	ApprovalToken string `json:"approvalToken,omitempty"`
}

// FleetProblem is one cause, with the members that have it.
type FleetProblem struct {
	// Reason is the kind of the cause.
	Reason Reason `json:"reason"`

	// Message describes the cause.
	// +kubebuilder:validation:MaxLength=1024
	Message string `json:"message"`

	// Count is how many members have it.
	Count int32 `json:"count"`

	// Members names the first three.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=3
	Members []string `json:"members"`
}

// RemovalStatus is the bundles that a fleet is about to delete.
type RemovalStatus struct {
	// Count is how many there are.
	Count int32 `json:"count"`

	// Members names the first three clusters.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=3
	Members []string `json:"members"`

	// ApprovalToken is the value of the platformbundle.io/approve annotation that deletes exactly these, while they
	// await approval.
	// +optional
	ApprovalToken string `json:"approvalToken,omitempty"`
}
