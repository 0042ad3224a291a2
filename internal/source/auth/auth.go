// Package auth logs in to a cloud's registry with a workload identity. It keeps nothing: the caller holds the logins.
//
// It uses the clouds' own SDKs, and only what a registry needs of them: 149 packages, where fluxcd/pkg/auth has 264.
// Every error is a fault that names the missing step. None quotes a server, whose words vary and may hold a token.
package auth

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/digest"
)

const (
	// timeout bounds all the steps of a login together.
	timeout = time.Minute
	// maxAnnotationBytes is not part of the forms: a counted repeat would slow the start of each render worker.
	maxAnnotationBytes = 700
)

// Identity is who logs in.
type Identity struct {
	Cloud v1alpha1.CloudIdentity
	// Account is nil for the credentials of the process itself.
	Account *Account
	// Personal means that the process is a user's, and not the operator. It then asks no metadata service.
	Personal bool
}

// Account is a ServiceAccount.
type Account struct {
	Namespace, Name, UID string
	Annotations          map[string]string
	// Token requests a token of the ServiceAccount.
	Token func(ctx context.Context, audience string) (string, error)
}

// Login is what a registry takes in place of a user's name and password.
type Login struct {
	Username, Password string
	// Expires is zero if the cloud does not say.
	Expires time.Time
}

// cloud is what differs between the clouds.
type cloud struct {
	// hosts admits only names that the cloud's registry service answers, and none of a customer's bucket or server.
	hosts   *regexp.Regexp
	example string
	// annotations are those of a ServiceAccount that choose its identity.
	annotations []string
	// pull is the permission to read a repository.
	pull  string
	login func(i *Identity, ctx context.Context, host string, registry *http.Client) (Login, error)
}

var clouds = map[v1alpha1.CloudIdentity]cloud{
	v1alpha1.IdentityAWS: {
		hosts: ecrHosts, example: "ACCOUNT.dkr.ecr.REGION.amazonaws.com", login: (*Identity).loginToECR,
		annotations: []string{awsRoleAnnotation, awsAudienceAnnotation},
		pull:        "ecr:BatchGetImage, ecr:GetDownloadUrlForLayer and ecr:ListImages",
	},
	v1alpha1.IdentityGCP: {
		hosts: googleHosts, example: "REGION-docker.pkg.dev", login: (*Identity).loginToGoogle,
		annotations: []string{googleAccountAnnotation, googleProviderAnnotation},
		pull:        "roles/artifactregistry.reader",
	},
	v1alpha1.IdentityAzure: {
		hosts: acrHosts, example: "NAME.azurecr.io", login: (*Identity).loginToACR,
		annotations: []string{azureClientAnnotation, azureTenantAnnotation},
		pull:        "the role AcrPull, or Container Registry Repository Reader",
	},
}

// Known reports whether a text names a cloud.
func Known(name v1alpha1.CloudIdentity) bool { return clouds[name].hosts != nil }

// Serves reports whether a host, in lower case and with no port, is one of a cloud's registries.
func Serves(name v1alpha1.CloudIdentity, host string) bool {
	return Known(name) && clouds[name].hosts.MatchString(host)
}

// CheckHost refuses a host that must not be offered a cloud's tokens.
func CheckHost(name v1alpha1.CloudIdentity, host string) error {
	if Serves(name, host) {
		return nil
	}
	return fault.Invalidf(v1alpha1.ReasonSourceInvalid, "identity %s is only for that cloud's registries, such as "+
		"oci://%s; correct the URL, or log in with a password in its place", name, clouds[name].example)
}

// Key is the same only for identities that have the same access. It does not change as tokens are renewed.
func (i *Identity) Key() string {
	if i == nil {
		return ""
	}
	parts := []string{string(i.Cloud)}
	if a := i.Account; a != nil {
		parts = append(parts, a.Namespace, a.Name, a.UID)
		for _, name := range clouds[i.Cloud].annotations {
			parts = append(parts, a.Annotations[name])
		}
	}
	return digest.Of(parts...)
}

// Login exchanges tokens until it has one for the registry at host. Requests to that go through the given client.
func (i *Identity) Login(ctx context.Context, host string, registry *http.Client) (Login, error) {
	if err := CheckHost(i.Cloud, (&url.URL{Host: host}).Hostname()); err != nil {
		return Login{}, err
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	login, err := clouds[i.Cloud].login(i, limited, host, registry)
	if err == nil {
		return login, nil
	}
	return Login{}, cmp.Or(ctx.Err(), error(fault.From(err).At("identity "+string(i.Cloud))))
}

// Remedy is for a registry that refuses the login.
func (i *Identity) Remedy() string {
	return "check the URL, and that the " + string(i.Cloud) + " identity of " + i.holder() +
		" has the permission to pull from the repository: " + clouds[i.Cloud].pull
}

func (i *Identity) holder() string {
	switch {
	case i.Account != nil:
		return "ServiceAccount " + i.Account.Namespace + "/" + i.Account.Name
	case i.Personal:
		return "your shell"
	}
	return "the operator"
}

// subject is that of the tokens which the cloud has to trust.
func (i *Identity) subject() string {
	if i.Account != nil {
		return "system:serviceaccount:" + i.Account.Namespace + ":" + i.Account.Name
	}
	return "the token of " + i.holder()
}

// annotation returns a value of the ServiceAccount that has the form.
func (a *Account) annotation(name string, form *regexp.Regexp, wanted string) (string, error) {
	value, place := a.Annotations[name], "ServiceAccount "+a.Namespace+"/"+a.Name
	switch {
	case value == "":
		return "", blockedf("%s has no annotation %s; set it to %s", place, name, wanted)
	case len(value) > maxAnnotationBytes || !form.MatchString(value):
		return "", blockedf("%s has a malformed annotation %s; set it to %s", place, name, wanted)
	}
	return value, nil
}

// noCredentials is for a process that has none of its own. The remedies are the user's and the operator's.
func (i *Identity) noCredentials(signIn, annotate string) error {
	if i.Personal {
		return blockedf("the plugin logs in with your own credentials, not with the cluster's, and found none; "+
			"%s, or use --source-mirrors", signIn)
	}
	return blockedf("the operator has no workload identity; %s, and restart it, "+
		"or name a ServiceAccount that has one in spec.serviceAccountRef", annotate)
}
