package v1alpha1

// Names that the operator reads from, or puts on, objects.
const (
	// FieldManager is the field manager of the operator's writes.
	FieldManager = "platformbundle"
	// BundleLabel names the bundle that manages an object.
	BundleLabel = "platformbundle.io/bundle"
	// KeepAnnotation, set to "true" on a managed object, stops the operator from ever deleting it.
	KeepAnnotation = "platformbundle.io/keep"
	// FieldsAnnotation lists the names of the operator's fields, on an object whose API has no server-side apply.
	FieldsAnnotation = "platformbundle.io/fields"
	// ReconcileAnnotation, given a new value on a bundle, has its sources read again and its failures retried at once.
	ReconcileAnnotation = "platformbundle.io/reconcile"
	// PausedAnnotation, set to "true" by hand on a live object, stops the operator from changing it.
	PausedAnnotation = "platformbundle.io/paused"
	// HookRunAnnotation tells which run of a hook created an object.
	HookRunAnnotation = "platformbundle.io/hook-run"
	// RollbackAnnotation, given a new value on a bundle, takes it back to the last other revision that succeeded.
	RollbackAnnotation = "platformbundle.io/rollback"
	// RollbackToPrefix begins a value of RollbackAnnotation that names the revision to go to, as in revision=3@any.
	RollbackToPrefix = "revision="
	// RotateCAAnnotation, given a new value on a bundle, starts a rotation of its root.
	RotateCAAnnotation = "platformbundle.io/rotate-ca"
	// RegenerateAnnotation, given a new value NAMESPACE/SECRET[/KEY][@TOKEN] on a bundle, has a chart generate the
	// random values of that Secret or key again.
	RegenerateAnnotation = "platformbundle.io/regenerate"
	// ApproveAnnotation, set on a bundle to the digest in status.plan, has that output rolled out.
	ApproveAnnotation = "platformbundle.io/approve"
	// EjectAnnotation names, on a bundle, the component that kubectl bundle eject is giving to Helm. The operator sends
	// nothing for the bundle while that is in the spec, and then forgets its objects.
	EjectAnnotation = "platformbundle.io/ejecting"
	// EjectAll is the value of EjectAnnotation for the whole bundle.
	EjectAll = "*"
	// Finalizer holds a deleted bundle until it is uninstalled.
	Finalizer = "platformbundle.io/uninstall"
	// JobFinalizer holds a Job that has ttlSecondsAfterFinished until its result is stored.
	JobFinalizer = "platformbundle.io/job-result"
)

// Condition types, as kstatus reads them.
const (
	// ConditionReady is true when the spec is rolled out and every object is ready.
	ConditionReady = "Ready"
	// ConditionReconciling is true while the operator expects to get further by itself.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is true when a person must act.
	ConditionStalled = "Stalled"
	// ConditionDrifted is true while an object differs from the bundle and is not being put back.
	ConditionDrifted = "Drifted"
)

// Reason is the reason of a bundle's conditions and Events.
type Reason string

// Reasons for a bundle that follows its normal course.
const (
	// ReasonSucceeded means that the spec is rolled out and every object is ready.
	ReasonSucceeded Reason = "Succeeded"
	// ReasonProgressing means that sources are being read, or that a rollout is under way.
	ReasonProgressing Reason = "Progressing"
	// ReasonSuspended means that spec.suspend is set.
	ReasonSuspended Reason = "Suspended"
	// ReasonAwaitingApproval means that changed output waits in status.plan.
	ReasonAwaitingApproval Reason = "AwaitingApproval"
	// ReasonEjecting means that kubectl bundle eject is under way, or was interrupted.
	ReasonEjecting Reason = "Ejecting"
	// ReasonUninstalling means that the bundle is deleted and its objects are being removed.
	ReasonUninstalling Reason = "Uninstalling"
	// ReasonUninstalled is the reason of the last Event of a bundle.
	ReasonUninstalled Reason = "Uninstalled"
)

// Reasons found before the first write.
const (
	// ReasonSourceUnavailable means that a source could not be downloaded.
	ReasonSourceUnavailable Reason = "SourceUnavailable"
	// ReasonSourceInvalid means that a source is refused, too large, or not a chart or manifests.
	ReasonSourceInvalid Reason = "SourceInvalid"
	// ReasonChecksumMismatch means that a download does not have the digest that was promised.
	ReasonChecksumMismatch Reason = "ChecksumMismatch"
	// ReasonVerificationFailed means that a source has no valid signature by a trusted key.
	ReasonVerificationFailed Reason = "VerificationFailed"
	// ReasonSubstitutionFailed means that a variable is undefined, or that a placeholder is malformed.
	ReasonSubstitutionFailed Reason = "SubstitutionFailed"
	// ReasonServiceAccountRequired means that the operator runs only bundles that name a ServiceAccount.
	ReasonServiceAccountRequired Reason = "ServiceAccountRequired"
	// ReasonPermissionDenied means that the bundle's ServiceAccount may not do all that the bundle needs.
	ReasonPermissionDenied Reason = "PermissionDenied"
	// ReasonSourceEmpty means that a source lost all its objects with no change of spec.
	ReasonSourceEmpty Reason = "SourceEmpty"
	// ReasonReferenceMissing means that a referenced ConfigMap, Secret or key does not exist.
	ReasonReferenceMissing Reason = "ReferenceMissing"
	// ReasonRenderFailed means that a chart or its values do not render.
	ReasonRenderFailed Reason = "RenderFailed"
	// ReasonRuleInvalid means that a patch, a readiness rule or a target is malformed, or cannot be applied.
	ReasonRuleInvalid Reason = "RuleInvalid"
	// ReasonDependencyNotReady means that a bundle in spec.dependsOn is missing or not Ready.
	ReasonDependencyNotReady Reason = "DependencyNotReady"
	// ReasonDependencyCycle means that the bundle depends on itself.
	ReasonDependencyCycle Reason = "DependencyCycle"
	// ReasonManifestInvalid means that YAML is malformed, or that an object cannot be installed as it is written.
	ReasonManifestInvalid Reason = "ManifestInvalid"
	// ReasonOwnershipConflict means that an object belongs to another bundle or installer.
	ReasonOwnershipConflict Reason = "OwnershipConflict"
	// ReasonUnsafeCRDChange means that a change of a CRD would cost its objects data.
	ReasonUnsafeCRDChange Reason = "UnsafeCRDChange"
)

// Reasons that concern certificates.
const (
	// ReasonCertificateInvalid means that a certificate cannot be issued as it is asked for.
	ReasonCertificateInvalid Reason = "CertificateInvalid"
	// ReasonAuthorityInvalid means that the user's own CA is missing or cannot sign.
	ReasonAuthorityInvalid Reason = "AuthorityInvalid"
	// ReasonMeshRootConflict means that going on would change a mesh's root, and nobody has asked for that.
	ReasonMeshRootConflict Reason = "MeshRootConflict"
	// ReasonRootRotation is the reason of the Event for each stage of a rotation.
	ReasonRootRotation Reason = "RootRotation"
)

// Reasons found during or after a rollout.
const (
	// ReasonObjectRejected means that the API server refused a write.
	ReasonObjectRejected Reason = "ObjectRejected"
	// ReasonObjectFailed means that an object reports a failure that it will not recover from.
	ReasonObjectFailed Reason = "ObjectFailed"
	// ReasonImmutableField means that a change needs the object to be recreated, and that is not allowed.
	ReasonImmutableField Reason = "ImmutableField"
	// ReasonHookFailed means that a chart's hook has failed.
	ReasonHookFailed Reason = "HookFailed"
	// ReasonRolledBack means that an earlier revision runs in place of the one that the spec asks for.
	ReasonRolledBack Reason = "RolledBack"
	// ReasonWebhookDeadlock means that a webhook that does not answer guards its own backend, or the rollout that
	// removes it.
	ReasonWebhookDeadlock Reason = "WebhookDeadlock"
	// ReasonPhaseTimedOut means that a phase was not ready within its timeout.
	ReasonPhaseTimedOut Reason = "PhaseTimedOut"
	// ReasonDegraded means that objects of a finished rollout are no longer ready.
	ReasonDegraded Reason = "Degraded"
	// ReasonClusterUnavailable means that a request to the API server failed and is being retried.
	ReasonClusterUnavailable Reason = "ClusterUnavailable"
	// ReasonStateUnreadable means that the stored state was written by a newer operator.
	ReasonStateUnreadable Reason = "StateUnreadable"
	// ReasonStateUnwritable means that the API server refuses the Secrets that hold the state.
	ReasonStateUnwritable Reason = "StateUnwritable"
)

// Reasons of the Drifted condition, and of Events about drift.
const (
	// ReasonInSync means that no object is known to differ.
	ReasonInSync Reason = "InSync"
	// ReasonDriftCorrected is the reason of the Event for an object that was put back.
	ReasonDriftCorrected Reason = "DriftCorrected"
	// ReasonDriftDetected means that an object differs, and that driftPolicy or suspend keeps it from being put back.
	ReasonDriftDetected Reason = "DriftDetected"
	// ReasonPaused means that an object is marked paused.
	ReasonPaused Reason = "Paused"
	// ReasonContested means that another writer keeps changing a field back, so that repairs are slowed.
	ReasonContested Reason = "Contested"
)
