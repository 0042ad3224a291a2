package v1alpha1

// Source is where a component comes from. What arrives decides how it is rendered: as a chart, as a kustomization, or
// as manifests.
//
// +kubebuilder:validation:XValidation:rule="(has(self.helm) ? 1 : 0) + (has(self.http) ? 1 : 0) + (has(self.oci) ? 1 : 0) + (has(self.git) ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.inline) ? 1 : 0) == 1",message="set exactly one of helm, http, oci, git, configMap and inline"
// +kubebuilder:validation:XValidation:rule="!has(self.secretRef) || !has(self.configMap) && !has(self.inline)",message="configMap and inline sources take no secretRef"
// +kubebuilder:validation:XValidation:rule="!has(self.verify) || has(self.helm) || has(self.oci)",message="only helm and oci sources can be verified: pin others with sha256 or commit"
// +kubebuilder:validation:XValidation:rule="!has(self.identity) || has(self.helm) || has(self.oci)",message="only helm and oci sources take an identity"
// +kubebuilder:validation:XValidation:rule="!has(self.path) || !has(self.inline)",message="an inline source takes no path"
type Source struct {
	// Helm is a chart in a chart repository or an OCI registry.
	// +optional
	Helm *HelmSource `json:"helm,omitempty"`

	// HTTP is a YAML file or an archive at a URL.
	// +optional
	HTTP *HTTPSource `json:"http,omitempty"`

	// OCI is an artifact in a registry: a chart, or files as Flux and oras push them.
	// +optional
	OCI *OCISource `json:"oci,omitempty"`

	// Git is a commit of a git repository.
	// +optional
	Git *GitSource `json:"git,omitempty"`

	// ConfigMap holds manifests, one file to a key, or a single archive in binaryData.
	// +optional
	ConfigMap *ObjectReference `json:"configMap,omitempty"`

	// Inline is a string of YAML manifests.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1048576
	Inline string `json:"inline,omitempty"`

	// Path is the folder or file to render, within what the source delivers. The default is all of it.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Path string `json:"path,omitempty"`

	// SecretRef names a Secret with the source's credentials, private CA or client certificate.
	// +optional
	SecretRef *ObjectReference `json:"secretRef,omitempty"`

	// Identity logs in to ECR, Artifact Registry or ACR with the workload identity of the bundle's ServiceAccount or,
	// if it names none, of the operator.
	// +optional
	Identity CloudIdentity `json:"identity,omitempty"`

	// Verify refuses what is not signed by one of the given keys or identities.
	// +optional
	Verify *Verification `json:"verify,omitempty"`

	// Dependencies pin the charts that a chart needs and does not hold in its charts folder. A fleet fills them in.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	Dependencies []ChartDependency `json:"dependencies,omitempty"`
}

// ChartDependency is the version of a chart that another chart's dependency gets.
type ChartDependency struct {
	HelmSource `json:",inline"`

	// SecretRef names a Secret with the repository's credentials, for when no component names the repository.
	// +optional
	SecretRef *ObjectReference `json:"secretRef,omitempty"`

	// Identity is the cloud that the repository is in, for when no component names the repository.
	// +optional
	Identity CloudIdentity `json:"identity,omitempty"`
}

// CloudIdentity is a cloud whose registries take a workload identity.
//
// +kubebuilder:validation:Enum=AWS;GCP;Azure
type CloudIdentity string

// The clouds.
const (
	IdentityAWS   CloudIdentity = "AWS"
	IdentityGCP   CloudIdentity = "GCP"
	IdentityAzure CloudIdentity = "Azure"
)

// HelmSource is a chart in a chart repository or an OCI registry.
type HelmSource struct {
	// Repo is the http or https URL of the folder that holds index.yaml, or the oci URL under which the chart is
	// pushed. It may hold no credentials.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^(https?|oci)://[^\s/@?#]+([/?]\S*)?$`
	Repo string `json:"repo"`

	// Chart is the chart's name in the repository.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9][-._a-zA-Z0-9]*$`
	Chart string `json:"chart"`

	// Version is an exact version, such as 1.30.3, or a range, such as 1.30.x, that is looked up at each interval.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[v=<>!~^* ]*[0-9xX*][-+.,|=<>!~^* 0-9a-zA-Z]*$`
	Version string `json:"version"`

	// Digest refuses any other chart under that version. It is the archive's digest or, for a chart in a registry,
	// the manifest's, as helm push prints it.
	// +optional
	// +kubebuilder:validation:MaxLength=71
	// +kubebuilder:validation:Pattern=`^sha256:[0-9a-f]{64}$`
	Digest string `json:"digest,omitempty"`

	// PassCredentials sends the credentials of secretRef also to another host or port that index.yaml names for the
	// chart, as Helm's --pass-credentials does. A registry has no index, and needs none.
	// +optional
	PassCredentials bool `json:"passCredentials,omitempty"`
}

// HTTPSource is a YAML file or an archive at a URL.
type HTTPSource struct {
	// URL is an http or https URL. It may hold no credentials.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^https?://[^\s/@?#]+([/?]\S*)?$`
	URL string `json:"url"`

	// SHA256 is the file's digest in hexadecimal. Without it the URL is looked up again at each interval.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[0-9a-fA-F]{64}$`
	SHA256 string `json:"sha256,omitempty"`
}

// OCISource is an artifact in a registry. With no tag, semver or digest it is the tag latest.
//
// +kubebuilder:validation:XValidation:rule="(has(self.tag) ? 1 : 0) + (has(self.semver) ? 1 : 0) + (has(self.digest) ? 1 : 0) <= 1",message="set at most one of tag, semver and digest"
type OCISource struct {
	// URL is oci://host/repository, with no tag or digest.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^oci://[^\s/@?#]+/[^\s@:?#]+$`
	URL string `json:"url"`

	// Tag is a tag, which is looked up at each interval.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9_][-+._a-zA-Z0-9]*$`
	Tag string `json:"tag,omitempty"`

	// Semver is a range. The highest tag within it is looked up at each interval.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[v=<>!~^* ]*[0-9xX*][-+.,|=<>!~^* 0-9a-zA-Z]*$`
	Semver string `json:"semver,omitempty"`

	// Digest is the digest of the artifact's manifest.
	// +optional
	// +kubebuilder:validation:MaxLength=71
	// +kubebuilder:validation:Pattern=`^sha256:[0-9a-f]{64}$`
	Digest string `json:"digest,omitempty"`
}

// GitSource is a commit of a git repository. With no branch, tag, semver or commit it is the default branch.
//
// +kubebuilder:validation:XValidation:rule="(has(self.branch) ? 1 : 0) + (has(self.tag) ? 1 : 0) + (has(self.semver) ? 1 : 0) + (has(self.commit) ? 1 : 0) <= 1",message="set at most one of branch, tag, semver and commit"
type GitSource struct {
	// URL is an http, https or ssh URL, or user@host:path. It may hold a user's name, and no password.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^(https?://([^\s/@:?#]+@)?[^\s/@?#]+(/\S*)?|ssh://([^\s/@:]+@)?[^\s/@?#]+/\S*|[^\s/@:]+@[^\s/@:]+:\S+)$`
	URL string `json:"url"`

	// Branch is a branch, which is looked up at each interval.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=255
	Branch string `json:"branch,omitempty"`

	// Tag is a tag, which is looked up at each interval.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=255
	Tag string `json:"tag,omitempty"`

	// Semver is a range. The highest tag within it is looked up at each interval.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[v=<>!~^* ]*[0-9xX*][-+.,|=<>!~^* 0-9a-zA-Z]*$`
	Semver string `json:"semver,omitempty"`

	// Commit is a commit's full hash.
	// +optional
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^[0-9a-fA-F]{40}$`
	Commit string `json:"commit,omitempty"`
}

// Verification says whose signature a source must have.
//
// +kubebuilder:validation:XValidation:rule="has(self.secretRef) != has(self.identities)",message="set exactly one of secretRef and identities"
// +kubebuilder:validation:XValidation:rule="!has(self.identities) || self.provider == 'cosign'",message="identities need the provider cosign"
// +kubebuilder:validation:XValidation:rule="!has(self.trustedRootRef) || has(self.identities)",message="trustedRootRef is only for identities"
type Verification struct {
	// Provider is cosign, for an artifact or chart in a registry, or helm, for a chart's provenance file.
	Provider VerificationProvider `json:"provider"`

	// SecretRef names a Secret of public keys. A signature by any one of them is enough.
	// +optional
	SecretRef ObjectReference `json:"secretRef,omitzero"`

	// Identities are those whose keyless cosign signatures are trusted. A signature by any one of them is enough.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	Identities []SignerIdentity `json:"identities,omitempty"`

	// TrustedRootRef names the trusted root of the Sigstore that vouches for the identities. The default is that of
	// the public Sigstore, which is built in.
	// +optional
	TrustedRootRef *TrustedRootReference `json:"trustedRootRef,omitempty"`
}

// SignerIdentity matches the certificate of a keyless signature. Each field is a regular expression that must match
// the whole text.
type SignerIdentity struct {
	// Issuer matches the URL of the OIDC provider that the signer logged in to.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Issuer string `json:"issuer"`

	// Subject matches the signer's email address, or the URL of its workflow.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Subject string `json:"subject"`
}

// TrustedRootReference names a Secret or a ConfigMap with a Sigstore trusted root, in the key trusted_root.json or in
// its only key.
type TrustedRootReference struct {
	// Kind is the kind of the object. The default is Secret.
	// +optional
	// +kubebuilder:validation:Enum=ConfigMap;Secret
	Kind string `json:"kind,omitempty"`

	ObjectReference `json:",inline"`
}

// VerificationProvider is a kind of signature.
//
// +kubebuilder:validation:Enum=cosign;helm
type VerificationProvider string

// The kinds of signature.
const (
	VerificationCosign VerificationProvider = "cosign"
	VerificationHelm   VerificationProvider = "helm"
)
