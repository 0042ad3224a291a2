package source

import (
	"context"
	"net/http"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/source/auth"
)

const (
	maxCloudLogins = 1024
	// maxLoginAge bounds how long a login outlives the trust that it was given for.
	maxLoginAge = time.Hour
)

// Accounts reads ServiceAccounts and requests their tokens.
type Accounts interface {
	ServiceAccount(context.Context, v1alpha1.ObjectReference) (*corev1.ServiceAccount, error)
	RequestToken(ctx context.Context, account v1alpha1.ObjectReference, audience string) (string, error)
}

// registry returns the repository at one of the source's oci URLs.
func (r *Resolution) registry(ctx context.Context, raw string, credentials *secret) (*registry, error) {
	e, err := r.session.endpoint(raw, credentials)
	if err != nil {
		return nil, err
	}
	if cloud := r.request.Source.Identity; cloud != "" && e.mirror == nil {
		if err := auth.CheckHost(cloud, hostOf(e.url)); err != nil {
			return nil, at(e.place, err)
		}
		if e.login.authorization() != "" || e.login.refreshToken != "" {
			return nil, invalidf("%s has a login, and so has identity; "+
				"remove one: beside identity, the Secret is for ca.crt, tls.crt and tls.key", credentials.name)
		}
		if e.identity, err = r.session.identity(ctx, cloud, r.request.Account); err != nil {
			return nil, err
		}
	}
	return r.registryAt(ctx, e)
}

// registryAt logs in to a mirror in a cloud as the bundle does anywhere: a mirror lends nobody the operator's identity.
func (r *Resolution) registryAt(ctx context.Context, e endpoint) (_ *registry, err error) {
	if e.mirror != nil && e.mirror.cloud != "" {
		if e.identity, err = r.session.identity(ctx, e.mirror.cloud, r.request.Account); err != nil {
			return nil, err
		}
	}
	return r.session.registryAt(ctx, e)
}

// checkIdentity refuses one for a source that is not in a registry.
func checkIdentity(s v1alpha1.Source) error {
	if s.Identity == "" || s.OCI != nil || s.Helm != nil && inRegistry(s.Helm) {
		return nil
	}
	return invalidf("identity %s is only for that cloud's registries; use an oci:// URL, or secretRef in its place",
		s.Identity)
}

// identity returns that of a ServiceAccount as it is now, or for nil that of the process.
func (s *Session) identity(
	ctx context.Context, cloud v1alpha1.CloudIdentity, ref *v1alpha1.ObjectReference,
) (*auth.Identity, error) {
	accounts := s.fetcher.options.Accounts
	identity := &auth.Identity{Cloud: cloud, Personal: accounts == nil}
	if ref == nil || identity.Personal {
		return identity, nil
	}
	var err error
	identity.Account, err = s.accounts.do(ctx, ref.Namespace+"/"+ref.Name, func() (*auth.Account, error) {
		account, err := accounts.ServiceAccount(ctx, *ref)
		if err != nil {
			return nil, err
		}
		return &auth.Account{
			Namespace: ref.Namespace, Name: ref.Name, UID: string(account.UID), Annotations: account.Annotations,
			Token: func(ctx context.Context, audience string) (string, error) {
				return accounts.RequestToken(ctx, *ref, audience)
			},
		}, nil
	})
	return identity, err
}

// cloudLogins holds the login of each identity at each registry.
type cloudLogins struct {
	held     *cache[heldLogin]
	renewals memo[heldLogin]
}

type heldLogin struct {
	auth.Login
	renewAt time.Time
}

func (e endpoint) loginKey() string { return digest.Of(e.identity.Key(), originOf(e.url)) }

// get returns the login for an endpoint with an identity, and renews one that is due.
func (l *cloudLogins) get(ctx context.Context, e endpoint, registry *http.Client) (auth.Login, error) {
	key := e.loginKey()
	login, err := l.renewals.do(ctx, key, func() (heldLogin, error) {
		now := time.Now()
		if held := l.held.get(key); now.Before(held.renewAt) {
			return held, nil
		}
		login, err := e.identity.Login(ctx, strings.ToLower(e.url.Host), registry)
		if err != nil {
			return heldLogin{}, err
		}
		held := heldLogin{Login: login, renewAt: renewalTime(now, login.Expires)}
		l.held.put(key, held, 1)
		return held, nil
	})
	return login.Login, err
}

// forget drops a login that the registry has refused.
func (l *cloudLogins) forget(e endpoint) { l.held.put(e.loginKey(), heldLogin{}, 1) }

// renewalTime is halfway through a login's life. One with no known end is not used again.
func renewalTime(issued, expires time.Time) time.Time {
	return issued.Add(max(0, min(expires.Sub(issued)/2, maxLoginAge)))
}

// confine keeps the tokens of a cloud identity from any host but that cloud's registries.
func (e endpoint) confine(request *http.Request) error {
	if e.identity == nil || request.URL.Scheme == "https" && auth.Serves(e.identity.Cloud, hostOf(request.URL)) {
		return nil
	}
	if request.Response == nil { // It is no redirect, as to the store of a layer.
		return invalidf("the registry asks for the login at a host that is not a registry of %s; "+
			"check the URL and any proxy", e.identity.Cloud)
	}
	request.Header.Del("Authorization")
	return nil
}
