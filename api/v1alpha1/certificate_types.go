package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Certificate is a TLS Secret that the bundle's authority issues and renews.
//
// +kubebuilder:validation:XValidation:rule="(has(self.ca) && self.ca) != (has(self.service) || has(self.dnsNames))",message="set service or dnsNames for a server's certificate, or else ca: true"
// +kubebuilder:validation:XValidation:rule="!(has(self.ca) && self.ca && has(self.injectInto))",message="a ca certificate serves no webhook, so it takes no injectInto"
type Certificate struct {
	// Name identifies the certificate.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// Namespace is that of the Secret and of the Service. It is created if it is missing.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace"`

	// SecretName is the Secret to write. If a component has a Secret of that name, its data is replaced.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	SecretName string `json:"secretName"`

	// Service is the Service that presents the certificate. Its DNS names go into the certificate, and the CA goes into
	// every webhook, CRD conversion and APIService of the bundle that points at it.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Service string `json:"service,omitempty"`

	// DNSNames are further names of the server. An IP address may stand among them.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:Pattern=`^((\*\.)?[a-zA-Z0-9]([-a-zA-Z0-9]*[a-zA-Z0-9])?(\.[a-zA-Z0-9]([-a-zA-Z0-9]*[a-zA-Z0-9])?)*|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*)$`
	DNSNames []string `json:"dnsNames,omitempty"`

	// CA asks for an intermediate CA, in the layout that istiod reads from its cacerts Secret. The bundle's root then
	// rotates only on request.
	// +optional
	CA bool `json:"ca,omitempty"`

	// Duration is the certificate's life. It is renewed after two thirds of it. The default is 2160h, or 8760h for a
	// CA.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('3s')",message="must be a duration of at least 3s, such as 2160h"
	Duration *metav1.Duration `json:"duration,omitempty"`

	// Keys adds keys to the Secret, each a copy of tls.crt, tls.key or ca.crt: {cert: tls.crt}.
	// +optional
	// +kubebuilder:validation:MaxProperties=16
	// +kubebuilder:validation:XValidation:rule="!('tls.crt' in self) && !('tls.key' in self) && !('ca.crt' in self)",message="write the new key first, as in {cert: tls.crt}"
	Keys map[string]SecretKey `json:"keys,omitempty"`

	// InjectInto names further objects that get the CA: those that call the server by URL, and those outside the
	// bundle.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	InjectInto []InjectionTarget `json:"injectInto,omitempty"`
}

// SecretKey is one of the standard keys of a TLS Secret.
//
// +kubebuilder:validation:Enum=tls.crt;tls.key;ca.crt
type SecretKey string

// InjectionTarget selects objects that hold a caBundle.
//
// +kubebuilder:validation:XValidation:rule="has(self.name) || has(self.labelSelector)",message="set name or labelSelector"
type InjectionTarget struct {
	// Group is the objects' API group. It follows from the kind, so it may be left out.
	// +optional
	// +kubebuilder:validation:Enum=admissionregistration.k8s.io;apiextensions.k8s.io;apiregistration.k8s.io
	Group string `json:"group,omitempty"`

	// Kind is the objects' kind.
	// +kubebuilder:validation:Enum=ValidatingWebhookConfiguration;MutatingWebhookConfiguration;CustomResourceDefinition;APIService
	Kind string `json:"kind"`

	// Name selects one object.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`

	// LabelSelector selects objects as kubectl's --selector does.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	LabelSelector string `json:"labelSelector,omitempty"`
}

// Authority is the CA that signs the certificates of a bundle, or of a fleet's members.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.secretRef) && has(self.duration))",message="duration is the life of a root that the operator makes: leave it out with secretRef"
type Authority struct {
	// SecretRef names your own CA: tls.crt with any chain, tls.key, and ca.crt if the root is not in the chain. Istio's
	// names for these keys work too.
	// +optional
	SecretRef *ObjectReference `json:"secretRef,omitempty"`

	// Duration is the life of each new root. It is rotated after two thirds of it. The default is 87600h.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('5s')",message="must be a duration of at least 5s, such as 87600h"
	Duration *metav1.Duration `json:"duration,omitempty"`

	// Overlap is the least time that each stage of a rotation lasts. The default is 48h.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be a duration of at least 1s, such as 48h"
	Overlap *metav1.Duration `json:"overlap,omitempty"`

	// Algorithm is that of the keys that the operator makes: ECDSA (P-256), the default, or RSA (2048 bits, and 3072
	// for a CA).
	// +optional
	Algorithm KeyAlgorithm `json:"algorithm,omitempty"`
}

// KeyAlgorithm is a kind of private key.
//
// +kubebuilder:validation:Enum=ECDSA;RSA
type KeyAlgorithm string

// The key algorithms.
const (
	KeyAlgorithmECDSA KeyAlgorithm = "ECDSA"
	KeyAlgorithmRSA   KeyAlgorithm = "RSA"
)

// CertificateStatus is the state of one certificate.
type CertificateStatus struct {
	// Name is the certificate's name. One that comes from a component is named component/certificate.
	Name string `json:"name"`

	// ExpiresAt is when the certificate in the Secret expires. It is absent until one is issued.
	// +optional
	ExpiresAt *metav1.Time `json:"expiresAt,omitempty"`

	// RenewsAt is when it will be renewed. It is absent if the CA expires with it.
	// +optional
	RenewsAt *metav1.Time `json:"renewsAt,omitempty"`
}

// Stage is how far the rotation of a root has got.
//
// +kubebuilder:validation:Enum=Stable;Trusting;Switching
type Stage string

// The stages of a root.
const (
	// StageStable means that one root signs, and is the only one published.
	StageStable Stage = "Stable"
	// StageTrusting means that a new root is published beside the old one, which still signs.
	StageTrusting Stage = "Trusting"
	// StageSwitching means that the new root signs, and the old one is still published.
	StageSwitching Stage = "Switching"
)

// AuthorityStatus is the state of a bundle's or a fleet's CA.
type AuthorityStatus struct {
	// Stage is how far a rotation has got.
	Stage Stage `json:"stage"`

	// ExpiresAt is when the CA that signs expires.
	ExpiresAt metav1.Time `json:"expiresAt"`

	// RenewsAt is when the root will be rotated. It is absent during a rotation, and for a root that rotates only on
	// request.
	// +optional
	RenewsAt *metav1.Time `json:"renewsAt,omitempty"`

	// WaitingFor says what the next stage waits for.
	// +optional
	WaitingFor string `json:"waitingFor,omitempty"`

	// LastHandledRotation is the last value of the platformbundle.io/rotate-ca annotation that was served.
	// +optional
	LastHandledRotation string `json:"lastHandledRotation,omitempty"`

	// Fleet is what a bundle with spec.fleetAuthority reports to its hub.
	// +optional
	Fleet *FleetTrust `json:"fleet,omitempty"`
}

// FleetTrust is how far a member has followed the CA of its fleet.
type FleetTrust struct {
	// ID identifies that CA through its rotations.
	ID string `json:"id"`

	// Step is the last change of the CA that the member has read. It is absent while the hub's Secret is missing.
	// +optional
	Step int64 `json:"step,omitempty"`

	// Done means that every Secret, caBundle and istiod has the roots of that step, and every certificate its signer.
	// +optional
	Done bool `json:"done,omitempty"`

	// OwnRoot says what is left of a root that the member had before the fleet's.
	// +optional
	OwnRoot OwnRootState `json:"ownRoot,omitempty"`

	// OwnRootPEM is the certificate of that root while it signs, for new clusters to trust until the move is over.
	// +optional
	OwnRootPEM string `json:"ownRootPEM,omitempty"`
}

// OwnRootState is what a member still does with a root that is not its fleet's.
//
// +kubebuilder:validation:Enum=Signing;Published
type OwnRootState string

// The states of a member's own root.
const (
	OwnRootSigning   OwnRootState = "Signing"
	OwnRootPublished OwnRootState = "Published"
)
