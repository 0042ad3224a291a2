//go:build linux

package cloud

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	authenticationv1 "k8s.io/api/authentication/v1"

	"github.com/platformbundle/operator/test/registry"
)

const (
	ecrHost     = "123456789012.dkr.ecr.eu-west-1.amazonaws.com"
	googleHost  = "europe-west1-docker.pkg.dev"
	acrHost     = "team.azurecr.io"
	foreignHost = "registry.example.com"
	// leakyHost names a token service at foreignHost.
	leakyHost = "leaky.azurecr.io"

	gkePool  = "shop.svc.id.goog"
	provider = "projects/1/locations/global/workloadIdentityPools/pool/providers/cluster"
)

var hosts = []string{
	ecrHost, googleHost, acrHost, foreignHost, leakyHost,
	"sts.eu-west-1.amazonaws.com", "api.ecr.eu-west-1.amazonaws.com",
	"sts.googleapis.com", "iamcredentials.googleapis.com", "login.microsoftonline.com",
}

// mocks are the token services and registries of three clouds, as their API references describe them. They have the
// API server check each ServiceAccount token. Requests are served one at a time.
type mocks struct {
	store *registry.Registry

	mu sync.Mutex
	// trusted and permitted hold the subjects that get a cloud's token, and those that may pull.
	trusted, permitted map[string]bool
	// holders holds the subject of each token, by the host that takes it and the token.
	holders map[[2]string]string
	// lifetime is that of the registries' logins.
	lifetime time.Duration
	// exchanges counts the ServiceAccount tokens that were presented, by subject.
	exchanges map[string]int
	// strays lists the requests that no test expects.
	strays []string
}

// startMocks returns the file of their CA, and the address of the one that stands in for GKE's metadata server.
func startMocks() (m *mocks, caFile, metadata string) {
	m = &mocks{
		store: registry.Start(GinkgoT()), trusted: map[string]bool{}, permitted: map[string]bool{},
		holders: map[[2]string]string{}, exchanges: map[string]int{},
	}
	routes := http.NewServeMux()
	for pattern, handler := range map[string]http.HandlerFunc{
		"POST sts.eu-west-1.amazonaws.com/":                            m.assumeRole,
		"POST api.ecr.eu-west-1.amazonaws.com/":                        m.authorizeECR,
		"POST sts.googleapis.com/v1/token":                             m.exchangeAtGoogle,
		"POST iamcredentials.googleapis.com/v1/projects/-/":            m.impersonate,
		"GET login.microsoftonline.com/tenant/v2.0/.well-known/{name}": describeTenant,
		"POST login.microsoftonline.com/tenant/oauth2/v2.0/token":      m.assert,
		"POST /oauth2/exchange":                                        m.exchangeAtACR,

		"GET " + acrHost + "/oauth2/token": m.giveAccess(acrHost, "00000000-0000-0000-0000-000000000000"),
		"GET " + googleHost + "/v2/token":  m.giveAccess(googleHost, "oauth2accesstoken"),
		ecrHost + "/v2/":                   m.serve(`Basic realm="https://` + ecrHost + `/"`),
		googleHost + "/v2/":                m.serve(`Bearer realm="https://` + googleHost + `/v2/token"`),
		acrHost + "/v2/":                   m.serve(`Bearer realm="https://` + acrHost + `/oauth2/token"`),
		leakyHost + "/v2/":                 m.serve(`Bearer realm="https://` + foreignHost + `/token"`),

		"GET /computeMetadata/v1/project/project-id":                    text("shop"),
		"GET /computeMetadata/v1/instance/attributes/cluster-location":  text("europe-west1"),
		"GET /computeMetadata/v1/instance/attributes/cluster-name":      text("one"),
		"GET /computeMetadata/v1/instance/service-accounts/default/{_}": m.giveOperatorsToken,
		"/": func(w http.ResponseWriter, r *http.Request) {
			m.strays = append(m.strays, r.Method+" "+r.Host+r.URL.Path)
			http.NotFound(w, r)
		},
	} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			defer GinkgoRecover()
			m.with(func() { handler(w, r) })
		})
	}
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{DNSNames: hosts, NotAfter: time.Now().Add(time.Hour)}
	certificate := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	secure, plain := &httptest.Server{
		Listener: must(net.Listen("tcp", "127.0.0.1:443")), Config: &http.Server{Handler: routes},
		TLS: &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}},
	}, httptest.NewServer(routes)
	secure.StartTLS()
	DeferCleanup(secure.Close)
	DeferCleanup(plain.Close)
	return m, fileWith(string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))),
		plain.Listener.Addr().String()
}

func (m *mocks) with(do func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	do()
}

func text(value string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, value) }
}

func answer(w http.ResponseWriter, status int, format string, args ...any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, format, args...)
}

// issue returns a token for a host. It has the form of ACR's, from which clients read when it ends.
func (m *mocks) issue(host, subject string) string {
	part := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) + "." }
	claims := fmt.Sprintf(`{"exp":%d}`, time.Now().Add(m.lifetime).Unix())
	token := part(`{"alg":"RS256"}`) + part(claims) + rand.Text()[:24]
	m.holders[[2]string{host, token}] = subject
	return token
}

func (m *mocks) holder(host, token string) string { return m.holders[[2]string{host, token}] }

func bearer(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

// review returns the subject of a ServiceAccount token for the audience, or "".
func (m *mocks) review(r *http.Request, token, audience string) string {
	review := &authenticationv1.TokenReview{
		Spec: authenticationv1.TokenReviewSpec{Token: token, Audiences: []string{audience}},
	}
	_ = cluster.Create(r.Context(), review) // The subject stays empty.
	m.exchanges[review.Status.User.Username]++
	return review.Status.User.Username
}

func (m *mocks) assumeRole(w http.ResponseWriter, r *http.Request) {
	subject := m.review(r, r.FormValue("WebIdentityToken"), "sts.amazonaws.com")
	if r.FormValue("Action") != "AssumeRoleWithWebIdentity" || r.FormValue("RoleArn") != role || !m.trusted[subject] {
		answer(w, http.StatusForbidden, `<ErrorResponse><Error><Code>AccessDenied</Code><Message>%s</Message></Error>`+
			`</ErrorResponse>`, r.FormValue("WebIdentityToken"))
		return
	}
	fmt.Fprintf(w, `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>`+
		`<AccessKeyId>ASIA</AccessKeyId><SecretAccessKey>secret</SecretAccessKey><SessionToken>%s</SessionToken>`+
		`<Expiration>%s</Expiration></Credentials></AssumeRoleWithWebIdentityResult>`+
		`</AssumeRoleWithWebIdentityResponse>`,
		m.issue("aws", subject), time.Now().Add(time.Hour).UTC().Format(time.RFC3339))
}

func (m *mocks) authorizeECR(w http.ResponseWriter, r *http.Request) {
	subject := m.holder("aws", r.Header.Get("X-Amz-Security-Token"))
	if subject == "" || !strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/ecr/aws4_request") {
		answer(w, http.StatusBadRequest, `{"__type": "AccessDeniedException"}`)
		return
	}
	answer(w, http.StatusOK, `{"authorizationData": [{"authorizationToken": %q, "expiresAt": %d}]}`,
		base64.StdEncoding.EncodeToString([]byte("AWS:"+m.issue(ecrHost, subject))), time.Now().Add(m.lifetime).Unix())
}

func (m *mocks) exchangeAtGoogle(w http.ResponseWriter, r *http.Request) {
	const gke = "identitynamespace:" + gkePool +
		":https://container.googleapis.com/v1/projects/shop/locations/europe-west1/clusters/one"
	// GKE's pool takes every ServiceAccount of the cluster. Its tokens are accepted only for impersonation here.
	audience, host, everyone := "//iam.googleapis.com/"+provider, googleHost, false
	if r.FormValue("audience") == gke {
		audience, host, everyone = gkePool, "iam", true
	}
	subject := m.review(r, r.FormValue("subject_token"), audience)
	if subject == "" || !everyone && !m.trusted[subject] {
		answer(w, http.StatusBadRequest, `{"error": "invalid_grant", "error_description": %q}`,
			r.FormValue("subject_token"))
		return
	}
	answer(w, http.StatusOK, `{"access_token": %q, "token_type": "Bearer", "expires_in": %.0f}`,
		m.issue(host, subject), m.lifetime.Seconds())
}

func (m *mocks) impersonate(w http.ResponseWriter, r *http.Request) {
	subject := m.holder("iam", bearer(r))
	if !m.trusted[subject] || !strings.HasSuffix(r.URL.Path, "/serviceAccounts/"+googleAccount+":generateAccessToken") {
		answer(w, http.StatusForbidden, `{"error": {"code": 403, "status": "PERMISSION_DENIED"}}`)
		return
	}
	answer(w, http.StatusOK, `{"accessToken": %q, "expireTime": %q}`,
		m.issue(googleHost, subject), time.Now().Add(m.lifetime).UTC().Format(time.RFC3339))
}

func (m *mocks) giveOperatorsToken(w http.ResponseWriter, _ *http.Request) {
	m.exchanges[operator]++
	answer(w, http.StatusOK, `{"access_token": %q, "token_type": "Bearer", "expires_in": 3600}`,
		m.issue(googleHost, operator))
}

func describeTenant(w http.ResponseWriter, _ *http.Request) {
	const tenant = "https://login.microsoftonline.com/tenant"
	_ = json.NewEncoder(w).Encode(map[string]string{
		"issuer": tenant + "/v2.0", "token_endpoint": tenant + "/oauth2/v2.0/token",
		"authorization_endpoint": tenant + "/oauth2/v2.0/authorize",
	})
}

func (m *mocks) assert(w http.ResponseWriter, r *http.Request) {
	subject := m.review(r, r.FormValue("client_assertion"), "api://AzureADTokenExchange")
	forRegistries := strings.Contains(r.FormValue("scope"), "https://containerregistry.azure.net/.default")
	if r.FormValue("client_id") != "client" || !forRegistries || !m.trusted[subject] {
		answer(w, http.StatusUnauthorized, `{"error": "invalid_client", "error_description": "AADSTS700213: %s"}`,
			r.FormValue("client_assertion"))
		return
	}
	answer(w, http.StatusOK, `{"access_token": %q, "token_type": "Bearer", "expires_in": 3600}`,
		m.issue("azure", subject))
}

func (m *mocks) exchangeAtACR(w http.ResponseWriter, r *http.Request) {
	subject := m.holder("azure", r.FormValue("access_token"))
	if subject == "" || r.FormValue("grant_type") != "access_token" || r.FormValue("service") != r.Host {
		answer(w, http.StatusUnauthorized, `{"errors": [{"code": "UNAUTHORIZED"}]}`)
		return
	}
	answer(w, http.StatusOK, `{"refresh_token": %q}`, m.issue(r.Host, subject))
}

// giveAccess is a registry's token service.
func (m *mocks) giveAccess(host, username string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		given, password, _ := r.BasicAuth()
		if given != username || m.holder(host, password) == "" {
			answer(w, http.StatusUnauthorized, `{"errors": [{"code": "UNAUTHORIZED"}]}`)
			return
		}
		answer(w, http.StatusOK, `{"token": %q}`, m.issue(host, m.holder(host, password)))
	}
}

// serve passes the requests of those who may pull on to a real registry.
func (m *mocks) serve(challenge string) http.HandlerFunc {
	store := &httputil.ReverseProxy{Rewrite: func(p *httputil.ProxyRequest) {
		p.Out.URL.Scheme, p.Out.URL.Host = "http", m.store.Host
		p.Out.SetBasicAuth(registry.Username, registry.Password)
	}}
	return func(w http.ResponseWriter, r *http.Request) {
		token := bearer(r)
		if username, password, _ := r.BasicAuth(); username == "AWS" {
			token = password
		}
		switch subject := m.holder(r.Host, token); {
		case subject == "":
			w.Header().Set("WWW-Authenticate", challenge)
			answer(w, http.StatusUnauthorized, `{"errors": [{"code": "UNAUTHORIZED"}]}`)
		case !m.permitted[subject]:
			answer(w, http.StatusForbidden, `{"errors": [{"code": "DENIED"}]}`)
		default:
			store.ServeHTTP(w, r)
		}
	}
}
