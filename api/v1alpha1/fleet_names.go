package v1alpha1

// Names that the hub reads from, or puts on, objects.
const (
	// ClusterLabel, on a Secret with the key kubeconfig, lists a cluster under the label's value.
	ClusterLabel = "platformbundle.io/cluster"
	// KubeconfigKey is the key of such a Secret.
	KubeconfigKey = "kubeconfig"
	// FleetLabel names the fleet of a PlatformFleetMember, and of a member's bundle and copies.
	FleetLabel = "platformbundle.io/fleet"
	// FleetAnnotation identifies, as HUB/FLEET, the fleet that writes a member's bundle or copy.
	FleetAnnotation = "platformbundle.io/fleet"
	// FleetRevisionAnnotation is the number of the fleet's revision that last changed a member's bundle.
	FleetRevisionAnnotation = "platformbundle.io/fleet-revision"
	// FleetDigestAnnotation is the digest of that revision.
	FleetDigestAnnotation = "platformbundle.io/fleet-digest"
	// FleetContentAnnotation identifies all that the member was given with it: bundle, copies and operator.
	FleetContentAnnotation = "platformbundle.io/fleet-content"
	// FleetProbeAnnotation asks a member's operator for a fresh status. Its value is the hub's time of asking.
	FleetProbeAnnotation = "platformbundle.io/fleet-probe"
	// IntermediateNamespace holds, in a member, one Secret for each fleet with an authority, named as the fleet is.
	// Nothing else lives there, so the hub's right to write Secrets in it opens nothing else.
	IntermediateNamespace = "platformbundle-ca"
	// FleetFinalizer holds a deleted fleet until its removalPolicy is served and its state is removed.
	FleetFinalizer = "platformbundle.io/fleet"
)

// Reasons of a fleet's conditions and problems, beside those that it shares with bundles.
const (
	// ReasonFleetInvalid means that a selector, an override, a copy or the operator's values are malformed.
	ReasonFleetInvalid Reason = "FleetInvalid"
	// ReasonTooManyMembers means that the fleet selects more clusters than one hub serves.
	ReasonTooManyMembers Reason = "TooManyMembers"
	// ReasonNoMembers means that the fleet, or a stage before the last, has no member.
	ReasonNoMembers Reason = "NoMembers"
	// ReasonSoaking means that a stage is ready, and has yet to stay so for its soak.
	ReasonSoaking Reason = "Soaking"
	// ReasonStageFailed means that more members of a stage have failed than it tolerates.
	ReasonStageFailed Reason = "StageFailed"
	// ReasonUnreachable means that the hub has no live connection to a member.
	ReasonUnreachable Reason = "Unreachable"
	// ReasonKubeconfigInvalid means that a cluster's kubeconfig is missing, broken or refused.
	ReasonKubeconfigInvalid Reason = "KubeconfigInvalid"
	// ReasonDuplicateCluster means that one cluster is listed twice.
	ReasonDuplicateCluster Reason = "DuplicateCluster"
	// ReasonNoStage means that no stage selects a member, which therefore gets nothing.
	ReasonNoStage Reason = "NoStage"
	// ReasonOperatorMissing means that a member does not serve PlatformBundles.
	ReasonOperatorMissing Reason = "OperatorMissing"
	// ReasonMemberTimedOut means that a member was not ready within its stage's timeout.
	ReasonMemberTimedOut Reason = "MemberTimedOut"
	// ReasonRevisionUnknown means that a member has a revision that this hub does not know, as after a restore.
	ReasonRevisionUnknown Reason = "RevisionUnknown"
)
