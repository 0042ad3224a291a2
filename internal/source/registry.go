package source

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/errdef"
	orasregistry "oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

const (
	maxManifestBytes  = 4 << 20
	maxManifestValues = 50_000
	maxTags           = 200_000
	maxTagPages       = 2000
	maxReferrerPages  = 10
)

// registry is one repository of an OCI registry, with one login. Its methods return errors as they come, for failure.
type registry struct {
	endpoint endpoint
	remote   *remote.Repository
	logins   *cloudLogins
}

// registryAt returns the repository at an oci URL. Its tokens last as long as the Session.
func (s *Session) registryAt(ctx context.Context, e endpoint) (*registry, error) {
	return s.registries.do(ctx, e.key(), func() (*registry, error) { return s.fetcher.newRegistry(ctx, e) })
}

func (f *Fetcher) newRegistry(ctx context.Context, e endpoint) (*registry, error) {
	reference := orasregistry.Reference{Registry: e.url.Host, Repository: strings.Trim(e.url.Path, "/")}
	if e.url.Scheme != "oci" || e.url.RawQuery != "" || reference.Validate() != nil {
		return nil, invalidf("%s is not a valid repository in a registry; "+
			"write oci://host/name, in lower case and with no tag", e.place)
	}
	home := &url.URL{Scheme: "https", Host: reference.Host()}
	plainHTTP := e.plainHTTP()
	if !plainHTTP && f.options.AllowLoopback && namesLoopback(e.url) {
		plainHTTP = f.speaksPlainHTTP(ctx, e, home)
	}
	if plainHTTP {
		home.Scheme = "http"
	}
	client := &auth.Client{
		Client: transport{fetcher: f, endpoint: e, home: home}.client(),
		Cache:  auth.NewCache(),
		Credential: auth.StaticCredential(home.Host, auth.Credential{
			Username: e.login.username, Password: e.login.password,
			AccessToken: e.login.bearerToken, RefreshToken: e.login.refreshToken,
		}),
		BlockedRealmPrefixes: []netip.Prefix{}, // The guard judges token services, as it connects.
	}
	if e.identity != nil {
		client.Credential = func(ctx context.Context, _ string) (auth.Credential, error) {
			login, err := f.logins.get(ctx, e, client.Client)
			return auth.Credential{Username: login.Username, Password: login.Password}, err
		}
		// A step that is missing is named before the registry is asked.
		if _, err := client.Credential(ctx, home.Host); err != nil {
			return nil, at(e.place, err)
		}
	}
	return &registry{endpoint: e, logins: &f.logins, remote: &remote.Repository{
		Client: client, Reference: reference, PlainHTTP: plainHTTP,
		MaxMetadataBytes: maxManifestBytes, TagListMaxPages: maxTagPages, ReferrerListMaxPages: maxReferrerPages,
	}}, ctx.Err()
}

// speaksPlainHTTP tries TLS. Any other failure than an answer in plain HTTP is for the real request to report.
func (f *Fetcher) speaksPlainHTTP(ctx context.Context, e endpoint, home *url.URL) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, home.String()+"/v2/", nil)
	if err != nil {
		return false
	}
	response, err := transport{fetcher: f, endpoint: e, home: home}.client().Do(request)
	if err == nil {
		_ = response.Body.Close()
	}
	return errors.Is(err, http.ErrSchemeMismatch)
}

// resolve returns the digest of the manifest with a tag or a digest.
func (r *registry) resolve(ctx context.Context, reference string) (string, error) {
	descriptor, err := r.remote.Resolve(ctx, reference)
	_, answered := errors.AsType[*errcode.ErrorResponse](err)
	if err == nil || answered || errors.Is(err, errdef.ErrNotFound) || isNetworkError(err) {
		return descriptor.Digest.String(), err
	}
	// A registry need not give the digest in answer to HEAD.
	found, err := r.manifest(ctx, reference)
	return found.descriptor.Digest.String(), err
}

func isNetworkError(err error) bool {
	_, ok := errors.AsType[*url.Error](err)
	return ok
}

// ociManifest is what is needed of a manifest or an index.
type ociManifest struct {
	Layers    []ocispec.Descriptor `json:"layers"`
	Manifests []ocispec.Descriptor `json:"manifests"`

	descriptor ocispec.Descriptor
	text       []byte
}

// manifest returns a manifest that has been checked against its digest.
func (r *registry) manifest(ctx context.Context, reference string) (ociManifest, error) {
	descriptor, body, err := r.remote.FetchReference(ctx, reference)
	if err != nil {
		return ociManifest{}, err
	}
	found := ociManifest{descriptor: descriptor}
	if found.text, err = readVerified(body, descriptor, maxManifestBytes); err != nil {
		return ociManifest{}, err
	}
	if countMarks(found.text, ",") > maxManifestValues {
		return ociManifest{}, invalidf("the manifest has more than the limit of %d values; "+
			"push a folder instead of its files", maxManifestValues)
	}
	if err := json.Unmarshal(found.text, &found); err != nil {
		return ociManifest{}, invalidf("the manifest is malformed, or is an HTML page; " +
			"check the URL, and push the artifact again")
	}
	return found, nil
}

// blob returns a layer that has been checked against its digest.
func (r *registry) blob(ctx context.Context, layer ocispec.Descriptor, limit int64) ([]byte, error) {
	if layer.Digest.Validate() != nil {
		return nil, invalidf("the manifest has a layer with a malformed digest; push the artifact again")
	}
	body, err := r.remote.Blobs().Fetch(ctx, layer)
	if err != nil {
		return nil, err
	}
	return readVerified(body, layer, limit)
}

func readVerified(body io.ReadCloser, descriptor ocispec.Descriptor, limit int64) ([]byte, error) {
	defer func() { _ = body.Close() }()
	if descriptor.Size > limit {
		return nil, invalidf("a manifest or a signature is larger than the limit of %d MiB; push a smaller one",
			limit>>20)
	}
	data, err := readExpecting(io.LimitReader(body, descriptor.Size+1), max(descriptor.Size, 0))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) != descriptor.Size || descriptor.Digest.Algorithm().FromBytes(data) != descriptor.Digest {
		return nil, errTampered
	}
	return data, nil
}

func (r *registry) tags(ctx context.Context) (tags []string, err error) {
	err = r.remote.Tags(ctx, "", func(page []string) error {
		tags = append(tags, slices.DeleteFunc(page, func(tag string) bool { return len(tag) > maxVersionBytes })...)
		if len(tags) > maxTags {
			return errdef.ErrTooManyPages
		}
		return nil
	})
	if errors.Is(err, errdef.ErrTooManyPages) {
		return nil, invalidf("the list of tags is past the limit of %d tags or %d pages; name one version",
			maxTags, maxTagPages)
	}
	return tags, err
}

var errTampered = fault.Invalidf(v1alpha1.ReasonChecksumMismatch,
	"the registry delivered content that does not match its digest; check the registry, and push the artifact again")

// failure returns the fault for an error of r's methods, or nil for nil.
func (r *registry) failure(err error) error {
	_, classified := errors.AsType[*fault.Fault](err)
	answer, answered := errors.AsType[*errcode.ErrorResponse](err)
	_, malformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case err == nil, classified, isNetworkError(err):
	case answered:
		err = statusError(answer.StatusCode)
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		err = statusError(http.StatusUnauthorized)
	case errors.Is(err, errdef.ErrNotFound):
		err = statusError(http.StatusNotFound)
	// The library has no types for these.
	case strings.Contains(err.Error(), "missing username or password"):
		err = statusError(http.StatusUnauthorized)
	case strings.Contains(err.Error(), "mismatch"):
		err = errTampered
	case strings.Contains(err.Error(), "bearer realm"):
		err = invalidf("the registry names a token service that is not an https URL; correct the registry")
	case malformed:
		err = unavailablef("the answer is not that of a registry, and may be an HTML page; check the URL and any proxy")
	}
	if r.endpoint.identity != nil && errors.Is(err, statusError(http.StatusUnauthorized)) {
		r.logins.forget(r.endpoint)
	}
	return r.endpoint.failure(err)
}
