package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// PlatformBundleStatus is what a bundle has installed, and what it waits for.
type PlatformBundleStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// OperatorVersion is the version of the operator that runs the bundle.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	OperatorVersion string `json:"operatorVersion,omitempty"`

	// Conditions are Ready, Reconciling, Stalled and Drifted. Stalled means that a person must act.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=8
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Phases is the progress of the newest revision.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=20
	Phases []PhaseStatus `json:"phases,omitempty"`

	// History holds the latest revisions, newest first. The last one that succeeded is never dropped.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=50
	History []Revision `json:"history,omitempty"`

	// Plan is the output that waits for approval.
	// +optional
	Plan *PlanStatus `json:"plan,omitempty"`

	// Migrations lists the CRDs whose objects have yet to leave an old version.
	// +optional
	// +listType=map
	// +listMapKey=crd
	// +kubebuilder:validation:MaxItems=32
	Migrations []MigrationStatus `json:"migrations,omitempty"`

	// Certificates is the state of each certificate.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	Certificates []CertificateStatus `json:"certificates,omitempty"`

	// Authority is the state of the CA that signs them.
	// +optional
	Authority *AuthorityStatus `json:"authority,omitempty"`

	// Notifications is the state of the messages to spec.notify.
	// +optional
	Notifications *NotificationStatus `json:"notifications,omitempty"`

	// Warnings are things to know about that do not stop the bundle.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=512
	Warnings []string `json:"warnings,omitempty"`

	// LastHandledReconcile is the last value of the platformbundle.io/reconcile annotation that was served.
	// +optional
	LastHandledReconcile string `json:"lastHandledReconcile,omitempty"`

	// LastHandledRollback is the last value of the platformbundle.io/rollback annotation that was served.
	// +optional
	LastHandledRollback string `json:"lastHandledRollback,omitempty"`

	// LastHandledRegenerate is the last value of the platformbundle.io/regenerate annotation that was taken up.
	// +optional
	LastHandledRegenerate string `json:"lastHandledRegenerate,omitempty"`

	// LastHandledProbe is the last value of the platformbundle.io/fleet-probe annotation that this status answers.
	// +optional
	LastHandledProbe string `json:"lastHandledProbe,omitempty"`

	// Refused says why the last request for a rollback or for new values did nothing.
	// +optional
	Refused Refusals `json:"refused,omitzero"`
}

// Refusals holds a reason for each request that did nothing. It goes with the annotation's value, or with the next
// revision.
type Refusals struct {
	// Rollback answers the platformbundle.io/rollback annotation.
	// +optional
	Rollback string `json:"rollback,omitempty"`

	// Regenerate answers the platformbundle.io/regenerate annotation.
	// +optional
	Regenerate string `json:"regenerate,omitempty"`
}

// PhaseState is how far a phase has got.
//
// +kubebuilder:validation:Enum=Pending;Progressing;Ready;Failed
type PhaseState string

// The states of a phase.
const (
	PhasePending     PhaseState = "Pending"
	PhaseProgressing PhaseState = "Progressing"
	PhaseReady       PhaseState = "Ready"
	PhaseFailed      PhaseState = "Failed"
)

// PhaseStatus is the progress of one phase.
type PhaseStatus struct {
	// Name is the phase's name.
	Name string `json:"name"`

	// State is how far the phase has got.
	State PhaseState `json:"state"`

	// WaitingFor names the first few objects that are not ready, and why.
	// +optional
	WaitingFor string `json:"waitingFor,omitempty"`

	// Components is the progress of each component.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=128
	Components []ComponentStatus `json:"components,omitempty"`
}

// ComponentStatus is the progress of one component.
type ComponentStatus struct {
	// Name is the component's name.
	Name string `json:"name"`

	// Version is the chart's version, or else the tag, branch or commit that the source resolved to.
	// +optional
	Version string `json:"version,omitempty"`

	// Digest is the digest of what the source delivered.
	// +optional
	Digest string `json:"digest,omitempty"`

	// ReleaseRevision is a chart's .Release.Revision. Above 1, the chart was rendered as an upgrade.
	// +optional
	ReleaseRevision int32 `json:"releaseRevision,omitempty"`

	// InstalledDigest identifies the chart, values and patches that were last rolled out. If values come from a
	// Secret, the resource versions of what was read stand in for them.
	// +optional
	InstalledDigest string `json:"installedDigest,omitempty"`

	// HooksPending means that the chart has hooks which have yet to start or to end.
	// +optional
	HooksPending bool `json:"hooksPending,omitempty"`

	// Ready is how many of the component's objects are up to date and ready.
	Ready int32 `json:"ready"`

	// Total is how many objects the component has.
	Total int32 `json:"total"`
}

// MigrationStatus is the progress of one CRD's migration.
type MigrationStatus struct {
	// CRD is the CRD's name.
	CRD string `json:"crd"`

	// Stage is Pending until the last phase is ready, and then Settling, Checking, Rewriting, Repairing or Finished.
	Stage string `json:"stage"`

	// Done is how many objects this stage has been through.
	Done int32 `json:"done"`

	// Total is an estimate of how many there are.
	Total int32 `json:"total"`
}

// Outcome is how a revision ended.
//
// +kubebuilder:validation:Enum=Progressing;Succeeded;Failed;Superseded;RolledBack
type Outcome string

// The outcomes of a revision.
const (
	OutcomeProgressing Outcome = "Progressing"
	OutcomeSucceeded   Outcome = "Succeeded"
	OutcomeFailed      Outcome = "Failed"
	// OutcomeSuperseded is a rollout that a newer one replaced before it had succeeded or failed.
	OutcomeSuperseded Outcome = "Superseded"
	// OutcomeRolledBack is a rollout that had not succeeded when the bundle went back to an earlier one.
	OutcomeRolledBack Outcome = "RolledBack"
)

// Cause is why a revision was made.
type Cause string

// The causes of a revision.
const (
	CauseInstall       Cause = "Install"
	CauseSpecChanged   Cause = "SpecChanged"
	CauseSourceChanged Cause = "SourceChanged"
	CauseRollback      Cause = "Rollback"
	CauseRetry         Cause = "Retry"
	CauseRegenerate    Cause = "Regenerate"
)

// Revision is one rollout of changed output. It holds no values and no manifests.
type Revision struct {
	// Revision counts rollouts from 1.
	Revision int64 `json:"revision"`

	// Digest identifies the rendered output.
	Digest string `json:"digest"`

	// Outcome is how the rollout ended.
	Outcome Outcome `json:"outcome"`

	// Cause is Install, SpecChanged, SourceChanged for new content behind a URL, ConfigMap or Secret, Rollback, Retry
	// for a revision that was rolled back and is asked for again, or Regenerate for new values that were asked for.
	Cause Cause `json:"cause"`

	// Reason is the condition reason with which the rollout failed.
	// +optional
	Reason Reason `json:"reason,omitempty"`

	// Message says why the rollout failed, or what its Pods were failing with when it was given up.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Message string `json:"message,omitempty"`

	// StartedAt is when the rollout began.
	StartedAt metav1.Time `json:"startedAt"`

	// FinishedAt is when the rollout got its outcome.
	// +optional
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`

	// Created is how many objects the rollout created.
	Created int32 `json:"created"`

	// Updated is how many objects the rollout changed.
	Updated int32 `json:"updated"`

	// Deleted is how many objects the rollout pruned.
	Deleted int32 `json:"deleted"`

	// Components names the first 64 components that the revision added, changed or removed.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	Components []string `json:"components,omitempty"`

	// Versions lists the first 16 components whose version changed.
	// +optional
	// +listType=map
	// +listMapKey=component
	// +kubebuilder:validation:MaxItems=16
	Versions []VersionChange `json:"versions,omitempty"`
}

// VersionChange is a change of a component's version.
type VersionChange struct {
	// Component is the component's name.
	Component string `json:"component"`

	// From is the version before. It is empty for a new component.
	// +optional
	From string `json:"from,omitempty"`

	// To is the version after. It is empty for a removed component.
	// +optional
	To string `json:"to,omitempty"`
}
