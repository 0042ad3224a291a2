package manifest

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Injectable holds the resource of each kind that has a caBundle.
var Injectable = map[string]schema.GroupVersionResource{
	APIService.Kind:         {Group: APIService.Group, Version: "v1", Resource: "apiservices"},
	CRD.Kind:                {Group: CRD.Group, Version: "v1", Resource: "customresourcedefinitions"},
	MutatingWebhooks.Kind:   {Group: AdmissionGroup, Version: "v1", Resource: "mutatingwebhookconfigurations"},
	ValidatingWebhooks.Kind: {Group: AdmissionGroup, Version: "v1", Resource: "validatingwebhookconfigurations"},
}

// Caller is an object that has the API server call a TLS server.
type Caller struct {
	Sites []Site
	// Injector names the controller that the object asks to fill in its caBundles, if any.
	Injector string
}

// Site is one such call.
type Site struct {
	// Key is the TrustField.Key of its caBundle.
	Key string
	// Service has no name for a call by URL.
	Service ID
	// Host is the name that the server's certificate must have.
	Host string
	Port int
}

// Webhook returns the name of the site's webhook, or "" outside a webhook configuration.
func (s Site) Webhook() string { return strings.TrimSuffix(s.Key, "/"+CABundle) }

const httpsPort = 443

// CallerOf reads an object's calls. Most objects have none.
func CallerOf(object Fields) Caller {
	var caller Caller
	for _, field := range TrustFields(object) {
		if field.name != CABundle {
			continue
		}
		site := Site{Key: field.Key, Service: serviceAt(Map(field.parent, "service"))}
		if site.Service.Name != "" {
			site.Host = site.Service.Name + "." + site.Service.Namespace + ".svc"
			site.Port = int(Get[int64](field.parent, "service", "port"))
		} else if address, err := url.Parse(Text(field.parent, "url")); err == nil {
			site.Host = address.Hostname()
			site.Port, _ = strconv.Atoi(address.Port()) // No port is the default one.
		}
		site.Port = cmp.Or(site.Port, httpsPort)
		if site.Host != "" {
			caller.Sites = append(caller.Sites, site)
		}
	}
	if len(caller.Sites) > 0 {
		caller.Injector = injectorOf(object)
	}
	return caller
}

func injectorOf(object Fields) string {
	for key, value := range TextMap(object, "metadata", "annotations") {
		if strings.HasPrefix(key, "cert-manager.io/inject-") && value != "false" {
			return CAInjector
		}
	}
	// istiod patches every webhook configuration that has its revision's label.
	if KindOf(object).Group == AdmissionGroup && Text(object, "metadata", "labels", "istio.io/rev") != "" {
		return "istiod"
	}
	return ""
}

// CertificateNameAnnotation names, on a Secret, the Certificate for which cert-manager keeps it.
const CertificateNameAnnotation = "cert-manager.io/certificate-name"

// CAInjector is the Injector of a Caller that asks cert-manager for its caBundles.
const CAInjector = "cainjector"
