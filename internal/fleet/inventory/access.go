package inventory

import (
	"crypto/x509"
	"net/url"
	"strings"

	"k8s.io/client-go/rest"
	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"

	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/source"
)

// Access is the way to reach one cluster, and never changes. It prints as its server's URL.
type Access struct {
	config *rest.Config
	// provider identifies the command of an access provider, with all that it is given.
	provider string
}

// Config returns the server, its CA and the credentials. Its address has yet to pass the guard when it is dialled, so
// requests go through package member.
func (a *Access) Config() *rest.Config {
	config := *a.config
	return &config
}

// Endpoint is a digest of the server and of what is trusted to vouch for it.
func (a *Access) Endpoint() string {
	return digest.Of(a.config.Host, a.config.ServerName, string(a.config.CAData))
}

// Login is a digest of the credentials that a connection is bound to: all but a token, which each request carries.
func (a *Access) Login() string {
	return digest.Of(string(a.config.CertData), string(a.config.KeyData), a.provider)
}

func (a *Access) String() string { return a.config.Host }

// setting is a field of a kubeconfig that is refused when it is set.
type setting struct {
	name   string
	set    bool
	remedy string
}

func refuseSettings(subject string, settings []setting) error {
	var names, remedies []string
	for _, s := range settings {
		if s.set {
			names, remedies = append(names, s.name), append(remedies, s.remedy)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return refusef("%s has %s, which the hub refuses: %s", subject, strings.Join(names, " and "),
		strings.Join(remedies, "; "))
}

func serverSettings(cluster clientcmdv1.Cluster) []setting {
	return []setting{
		{"insecure-skip-tls-verify", cluster.InsecureSkipTLSVerify, "give certificate-authority-data in its place"},
		{"certificate-authority", cluster.CertificateAuthority != "", "put that file in certificate-authority-data"},
		{"proxy-url", cluster.ProxyURL != "", "set HTTPS_PROXY for the operator in its place"},
	}
}

// checkServer quotes nothing, as a URL may hold a password.
func checkServer(subject string, cluster clientcmdv1.Cluster, options Options) error {
	server, err := url.Parse(cluster.Server)
	if err != nil || server.Scheme != "https" || server.Hostname() == "" {
		return refusef("%s has a server that is not an https URL: write it as https://HOST:PORT", subject)
	}
	if server.User != nil || server.RawQuery != "" || server.Fragment != "" {
		return refusef("%s has a server whose URL holds a login, a query or a fragment: remove that part", subject)
	}
	if err := source.CheckLiteral(server.Hostname(), options.AllowLoopback); err != nil {
		return refusef("%s has a server that %s", subject, source.DescribeRefusedAddress(err))
	}
	ca := cluster.CertificateAuthorityData
	if len(ca) > 0 && !x509.NewCertPool().AppendCertsFromPEM(ca) {
		return refusef("%s has certificate-authority-data with no certificate: give PEM, encoded once in base64",
			subject)
	}
	return nil
}
