package v1alpha1

// ApprovalPolicy says whether changed output is rolled out by itself.
//
// +kubebuilder:validation:Enum=Automatic;Manual
type ApprovalPolicy string

const (
	// ApprovalAutomatic rolls out each change as it is found.
	ApprovalAutomatic ApprovalPolicy = "Automatic"
	// ApprovalManual holds each change until the platformbundle.io/approve annotation names its digest.
	ApprovalManual ApprovalPolicy = "Manual"
)

// PlanStatus is rendered output that waits for approval. It holds no values and no manifests.
type PlanStatus struct {
	// Digest identifies the output. It is the value that the platformbundle.io/approve annotation must have.
	Digest string `json:"digest"`

	// Summary counts the changes in one line.
	Summary string `json:"summary"`

	// Create is how many objects are new to the bundle, whether they are created or adopted.
	Create int32 `json:"create"`

	// Update is how many objects change, in place or by being recreated.
	Update int32 `json:"update"`

	// Remove is how many objects leave the bundle, whether they are deleted or kept.
	Remove int32 `json:"remove"`

	// Changes names the first 50 changes, each as regenerate, remove, recreate, keep, update, adopt or create, in that
	// order. A Secret whose value changes is flagged.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=50
	// +kubebuilder:validation:items:MaxLength=256
	Changes []string `json:"changes,omitempty"`

	// Versions lists the first 16 components whose version changes.
	// +optional
	// +listType=map
	// +listMapKey=component
	// +kubebuilder:validation:MaxItems=16
	Versions []VersionChange `json:"versions,omitempty"`
}
