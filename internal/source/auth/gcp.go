package auth

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"cloud.google.com/go/compute/metadata"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
	"golang.org/x/oauth2/google/externalaccount"
)

const (
	googleAccountAnnotation = "iam.gke.io/gcp-service-account"
	// googleProviderAnnotation is for clusters outside GKE. Google has none for that, and this is the one in use.
	googleProviderAnnotation = "gcp.auth.fluxcd.io/workload-identity-provider"

	googleScope = "https://www.googleapis.com/auth/cloud-platform"
	// googleImpersonation is the host that gives the tokens of IAM service accounts.
	googleImpersonation = "iamcredentials.googleapis.com"
)

var (
	googleHosts    = regexp.MustCompile(`^(?:[a-z0-9-]+-docker\.pkg\.dev|(?:[a-z]+\.)?gcr\.io)$`)
	googleAccount  = regexp.MustCompile(`^[\w.-]+@[\w.-]+\.gserviceaccount\.com$`)
	googleProvider = regexp.MustCompile(`^projects/\d+/locations/global/workloadIdentityPools/[\w-]+/providers/[\w-]+$`)
)

func (i *Identity) loginToGoogle(ctx context.Context, _ string, _ *http.Client) (Login, error) {
	seen := &witness{next: http.DefaultTransport}
	ctx = context.WithValue(ctx, oauth2.HTTPClient, seen.client())
	source, err := i.googleTokens(ctx)
	if err != nil {
		return Login{}, err
	}
	token, err := source.Token()
	switch {
	case err == nil:
		return Login{Username: "oauth2accesstoken", Password: token.AccessToken, Expires: token.Expiry}, nil
	case seen.host == "":
		return Login{}, blockedf("%s gets no token; check the annotation %s of its ServiceAccount and the binding of "+
			"roles/iam.workloadIdentityUser, or the file in GOOGLE_APPLICATION_CREDENTIALS",
			i.holder(), googleAccountAnnotation)
	case seen.host == googleImpersonation:
		return Login{}, seen.failed("does not let " + i.subject() + " act as its IAM service account; check that " +
			"this exists, and trusts the subject with roles/iam.workloadIdentityUser")
	case i.Personal:
		return Login{}, seen.failed("refuses your credentials; run gcloud auth application-default login")
	}
	return Login{}, seen.failed("does not trust " + i.subject() + "; check that the workload identity pool exists, " +
		"and its provider's issuer, audience and condition")
}

func (i *Identity) googleTokens(ctx context.Context) (oauth2.TokenSource, error) {
	if i.Account != nil {
		return i.Account.federate(ctx)
	}
	// Without a file, the SDK goes on to the metadata service, which on GKE answers for the Pod's ServiceAccount.
	if !i.Personal || hasGoogleFile() {
		if found, err := google.FindDefaultCredentials(ctx, googleScope); err == nil {
			return found.TokenSource, nil
		}
	}
	return nil, i.noCredentials("run gcloud auth application-default login",
		"enable Workload Identity Federation for GKE, or set GOOGLE_APPLICATION_CREDENTIALS")
}

func hasGoogleFile() bool {
	folder := filepath.Join(os.Getenv("HOME"), ".config")
	if runtime.GOOS == "windows" {
		folder = os.Getenv("APPDATA")
	}
	usual := filepath.Join(folder, "gcloud", "application_default_credentials.json")
	_, err := os.ReadFile(cmp.Or(os.Getenv("GOOGLE_APPLICATION_CREDENTIALS"), usual))
	return err == nil
}

// federate returns the tokens of the ServiceAccount as a principal, or of the IAM service account that it names.
func (a *Account) federate(ctx context.Context) (oauth2.TokenSource, error) {
	settings := externalaccount.Config{
		SubjectTokenType: "urn:ietf:params:oauth:token-type:jwt", Scopes: []string{googleScope},
	}
	if a.Annotations[googleAccountAnnotation] != "" {
		email, err := a.annotation(googleAccountAnnotation, googleAccount, "the address of an IAM service account")
		if err != nil {
			return nil, err
		}
		settings.ServiceAccountImpersonationURL = "https://" + googleImpersonation +
			"/v1/projects/-/serviceAccounts/" + email + ":generateAccessToken"
	}
	audience, provider, err := a.googlePool(ctx)
	if err != nil {
		return nil, err
	}
	token, err := a.Token(ctx, audience)
	if err != nil {
		return nil, err
	}
	settings.Audience, settings.SubjectTokenSupplier = provider, subjectToken(token)
	return externalaccount.NewTokenSource(ctx, settings)
}

// googlePool returns the audience of the ServiceAccount's token, and the provider that takes it.
func (a *Account) googlePool(ctx context.Context) (audience, provider string, err error) {
	const form = "projects/NUMBER/locations/global/workloadIdentityPools/POOL/providers/PROVIDER"
	if a.Annotations[googleProviderAnnotation] != "" {
		name, err := a.annotation(googleProviderAnnotation, googleProvider, form)
		return "//iam.googleapis.com/" + name, "//iam.googleapis.com/" + name, err
	}
	var cluster []any
	for _, path := range []string{
		"project/project-id", "instance/attributes/cluster-location", "instance/attributes/cluster-name",
	} {
		value, err := metadata.GetWithContext(ctx, path)
		if err != nil {
			return "", "", blockedf("no GKE metadata server names the cluster; outside GKE, give ServiceAccount "+
				"%s/%s the annotation %s, set to %s", a.Namespace, a.Name, googleProviderAnnotation, form)
		}
		cluster = append(cluster, strings.TrimSpace(value))
	}
	audience = fmt.Sprintf("%s.svc.id.goog", cluster[0])
	issuer := fmt.Sprintf("https://container.googleapis.com/v1/projects/%s/locations/%s/clusters/%s", cluster...)
	return audience, "identitynamespace:" + audience + ":" + issuer, nil
}

type subjectToken string

func (t subjectToken) SubjectToken(context.Context, externalaccount.SupplierOptions) (string, error) {
	return string(t), nil
}
