package auth

import (
	"context"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	azcloud "github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/containers/azcontainerregistry"
	"github.com/golang-jwt/jwt/v5"
)

const (
	azureClientAnnotation = "azure.workload.identity/client-id"
	azureTenantAnnotation = "azure.workload.identity/tenant-id"

	// acrScope gives a token that is good for registries alone.
	acrScope = "https://containerregistry.azure.net/.default"
	// acrUsername says that the password is a refresh token.
	acrUsername = "00000000-0000-0000-0000-000000000000"
)

var (
	acrHosts  = regexp.MustCompile(`^[a-z0-9-]+(?:\.[a-z0-9]+\.geo)?\.azurecr\.(?:io|cn|us)$`)
	azureID   = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9.-]*$`)
	entraCode = regexp.MustCompile(`AADSTS\d{1,10}`)
)

func (i *Identity) loginToACR(ctx context.Context, host string, registry *http.Client) (Login, error) {
	name := (&url.URL{Host: host}).Hostname()
	access, err := i.entraToken(ctx, name)
	if err != nil {
		return Login{}, err
	}
	seen := &witness{next: registry.Transport}
	client, err := azcontainerregistry.NewAuthenticationClient("https://"+host,
		&azcontainerregistry.AuthenticationClientOptions{ClientOptions: azureOptions(seen)})
	if err != nil {
		return Login{}, err
	}
	var options azcontainerregistry.AuthenticationClientExchangeAADAccessTokenForACRRefreshTokenOptions
	options.AccessToken = &access.Token
	answer, err := client.ExchangeAADAccessTokenForACRRefreshToken(ctx,
		azcontainerregistry.PostContentSchemaGrantTypeAccessToken, name, &options)
	if err != nil || answer.RefreshToken == nil {
		return Login{}, seen.failed("gives " + i.holder() + " no login; check that the registry is in its tenant, " +
			"and grant it the permission to pull: the role AcrPull")
	}
	login := Login{Username: acrUsername, Password: *answer.RefreshToken, Expires: access.ExpiresOn}
	var claims jwt.RegisteredClaims
	if _, _, err := jwt.NewParser().ParseUnverified(login.Password, &claims); err == nil && claims.ExpiresAt != nil {
		login.Expires = claims.ExpiresAt.Time
	}
	return login, nil
}

// azureOptions leave retries to the caller, which has the whole build to try again.
func azureOptions(seen *witness) azcore.ClientOptions {
	return azcore.ClientOptions{Transport: seen.client(), Retry: policy.RetryOptions{MaxRetries: -1}}
}

func (i *Identity) entraToken(ctx context.Context, registry string) (azcore.AccessToken, error) {
	seen := &witness{next: http.DefaultTransport}
	options := azureOptions(seen)
	switch {
	case os.Getenv("AZURE_AUTHORITY_HOST") != "": // The SDK reads it.
	case strings.HasSuffix(registry, ".cn"):
		options.Cloud = azcloud.AzureChina
	case strings.HasSuffix(registry, ".us"):
		options.Cloud = azcloud.AzureGovernment
	}
	credential, err := i.azureCredential(ctx, options)
	if err != nil {
		return azcore.AccessToken{}, err
	}
	token, err := credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{acrScope}})
	switch {
	case err == nil:
		return token, nil
	case seen.host == "" && i.Account == nil:
		return token, i.noAzureCredentials()
	}
	refusal := strings.TrimSuffix("does not trust "+i.subject()+" ("+entraCode.FindString(err.Error())+")", " ()")
	return token, seen.failed(refusal + "; check the client and tenant IDs, and that the identity has a federated " +
		"credential with that subject, the cluster's issuer and the audience api://AzureADTokenExchange")
}

func (i *Identity) noAzureCredentials() error {
	return i.noCredentials("run az login", "give its ServiceAccount the annotation "+azureClientAnnotation+
		", and its Pods the label azure.workload.identity/use")
}

// azureCredential never takes the node's managed identity. The authority is a known one or the administrator's, so
// it needs no discovery.
func (i *Identity) azureCredential(ctx context.Context, options azcore.ClientOptions) (azcore.TokenCredential, error) {
	if i.Account != nil {
		return i.Account.assert(ctx, options)
	}
	if workload, err := azidentity.NewWorkloadIdentityCredential(&azidentity.WorkloadIdentityCredentialOptions{
		ClientOptions: options, DisableInstanceDiscovery: true,
	}); err == nil {
		return workload, nil
	}
	if principal, err := azidentity.NewEnvironmentCredential(&azidentity.EnvironmentCredentialOptions{
		ClientOptions: options, DisableInstanceDiscovery: true,
	}); err == nil {
		return principal, nil
	}
	if i.Personal {
		return azidentity.NewAzureCLICredential(nil)
	}
	return nil, i.noAzureCredentials()
}

func (a *Account) assert(ctx context.Context, options azcore.ClientOptions) (azcore.TokenCredential, error) {
	client, err := a.annotation(azureClientAnnotation, azureID, "the client ID of a managed identity or an application")
	if err != nil {
		return nil, err
	}
	tenant := os.Getenv("AZURE_TENANT_ID")
	if tenant == "" || a.Annotations[azureTenantAnnotation] != "" {
		if tenant, err = a.annotation(azureTenantAnnotation, azureID, "the ID of the identity's tenant"); err != nil {
			return nil, err
		}
	}
	token, err := a.Token(ctx, "api://AzureADTokenExchange")
	if err != nil {
		return nil, err
	}
	credential, err := azidentity.NewClientAssertionCredential(tenant, client,
		func(context.Context) (string, error) { return token, nil },
		&azidentity.ClientAssertionCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
	if err != nil {
		return nil, blockedf("the operator's AZURE_TENANT_ID or AZURE_AUTHORITY_HOST is malformed; correct it")
	}
	return credential, nil
}
