package manifest

// CertificateNameAnnotation names, on a Secret, the Certificate for which cert-manager keeps it.
const CertificateNameAnnotation = "cert-manager.io/certificate-name"

// CAInjector is the Injector of a Caller that asks cert-manager for its caBundles.
const CAInjector = "cainjector"
