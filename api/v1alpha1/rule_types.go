package v1alpha1

// Target selects objects of a component. Every field that is set must match, and one that matches nothing is a warning.
type Target struct {
	// Group is the objects' API group.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Group string `json:"group,omitempty"`

	// Kind is the objects' kind.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind,omitempty"`

	// Name is the object's name.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`

	// Namespace is the objects' namespace.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace,omitempty"`

	// LabelSelector selects objects as kubectl's --selector does.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	LabelSelector string `json:"labelSelector,omitempty"`
}

// Patch changes rendered objects.
type Patch struct {
	// Target selects the objects.
	Target Target `json:"target"`

	// Patch is YAML or JSON: a list is a JSON patch, and a map is a strategic merge patch.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=65536
	Patch string `json:"patch"`
}

// IgnoreRule leaves fields to others. They are set when the object is created, and a change to them is no drift.
//
// +kubebuilder:validation:XValidation:rule="has(self.paths) || has(self.managers)",message="set paths or managers"
type IgnoreRule struct {
	// Target selects the objects. The default is all of the component's.
	// +optional
	Target Target `json:"target,omitzero"`

	// Paths are JSON pointers into the rendered object, such as /spec/replicas. A * stands for any key or index.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=512
	// +kubebuilder:validation:items:Pattern=`^(/([^/~]|~[01])+)+$`
	Paths []string `json:"paths,omitempty"`

	// Managers are field managers whose changes stay. With paths too, a change stays if it matches either.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=128
	Managers []string `json:"managers,omitempty"`
}

// ReadinessRule replaces the judgement of whether objects are ready. The first rule that selects an object counts.
//
// +kubebuilder:validation:XValidation:rule="(has(self.skip) && self.skip) != (has(self.ready) || has(self.failed))",message="set ready or failed, or else skip: true"
type ReadinessRule struct {
	// Target selects the objects.
	Target Target `json:"target"`

	// Ready is a CEL expression over the live object, self, that is true when it is ready.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	Ready string `json:"ready,omitempty"`

	// Failed is a CEL expression that is true when the object has failed. It is asked first.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	Failed string `json:"failed,omitempty"`

	// Skip counts the objects as ready once they are applied.
	// +optional
	Skip bool `json:"skip,omitempty"`
}

// Namespace is a namespace to create if it is missing, and to give labels and annotations.
type Namespace struct {
	// Name is the namespace's name.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// Labels are set on the namespace.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Labels map[string]string `json:"labels,omitempty"`

	// Annotations are set on the namespace.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`
}

// Dependency names another bundle.
type Dependency struct {
	// Name is the bundle's name.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
}

// DriftPolicy says what is done about objects that others change or delete.
//
// +kubebuilder:validation:Enum=Correct;Report
type DriftPolicy string

const (
	// DriftPolicyCorrect puts them back at once.
	DriftPolicyCorrect DriftPolicy = "Correct"
	// DriftPolicyReport only names them in the Drifted condition.
	DriftPolicyReport DriftPolicy = "Report"
)

// FailurePolicy says what is done about a revision that fails.
//
// +kubebuilder:validation:Enum=Retry;Rollback
type FailurePolicy string

const (
	// FailurePolicyRetry stays with the revision, which goes on if the cause is fixed.
	FailurePolicyRetry FailurePolicy = "Retry"
	// FailurePolicyRollback goes back to the last revision that succeeded.
	FailurePolicyRollback FailurePolicy = "Rollback"
)
