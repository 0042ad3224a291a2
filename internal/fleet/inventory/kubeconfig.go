package inventory

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
	"k8s.io/client-go/rest"
	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"

	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	theKubeconfig = "the kubeconfig"
	useToken      = "give a token or a client certificate in its place, as `kubectl bundle join` does"
	remake        = "make it again with `kubectl config view --minify --flatten`"
)

// ParseKubeconfig takes the current context of a kubeconfig, if it runs no program, reads no file, and verifies its
// server. Its errors quote nothing of the file.
func ParseKubeconfig(data []byte, options Options) (*Access, error) {
	file, err := decodeKubeconfig(data)
	if err != nil {
		return nil, err
	}
	cluster, user, err := currentOf(file)
	if err != nil {
		return nil, err
	}
	if err := refuseSettings(theKubeconfig, append(userSettings(user), serverSettings(cluster)...)); err != nil {
		return nil, err
	}
	if err := checkServer(theKubeconfig, cluster, options); err != nil {
		return nil, err
	}
	if len(cluster.CertificateAuthorityData) == 0 {
		return nil, refusef("the kubeconfig has no certificate-authority-data: add the CA of the cluster's API server")
	}
	user.Token = strings.TrimSpace(user.Token) // A block scalar ends in a line feed.
	if err := checkCredentials(user); err != nil {
		return nil, err
	}
	return &Access{config: &rest.Config{
		Host: cluster.Server, BearerToken: user.Token,
		TLSClientConfig: rest.TLSClientConfig{
			ServerName: cluster.TLSServerName, CAData: cluster.CertificateAuthorityData,
			CertData: user.ClientCertificateData, KeyData: user.ClientKeyData,
		},
	}}, nil
}

func decodeKubeconfig(data []byte) (*clientcmdv1.Config, error) {
	documents, syntax := manifest.DecodeBounded(data)
	if syntax != nil {
		return nil, refusef("line %d of the kubeconfig: %s", syntax.Line, syntax.Problem)
	}
	if len(documents) != 1 {
		return nil, refusef("the kubeconfig has %d documents in place of one: %s", len(documents), remake)
	}
	if _, isText := documents[0].Value.(string); isText {
		return nil, refusef("the kubeconfig is text in place of a mapping: check that it is not in base64 twice")
	}
	var file clientcmdv1.Config
	err := convert(documents[0].Value, &file)
	if _, ok := errors.AsType[base64.CorruptInputError](err); ok {
		return nil, refusef("the kubeconfig has a certificate or a key that is not in base64: %s", remake)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
		return nil, refusef("the kubeconfig's %s has the wrong type: %s", mistyped.Field, remake)
	}
	if err != nil {
		return nil, refusef("the kubeconfig is not a mapping with clusters, users and contexts: %s", remake)
	}
	return &file, nil
}

func convert[T any](value any, into *T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// currentOf follows current-context, which a file with one context may leave out.
func currentOf(file *clientcmdv1.Config) (cluster clientcmdv1.Cluster, user clientcmdv1.AuthInfo, err error) {
	i := slices.IndexFunc(file.Contexts, func(c clientcmdv1.NamedContext) bool {
		return c.Name == file.CurrentContext || file.CurrentContext == "" && len(file.Contexts) == 1
	})
	if i < 0 {
		return cluster, user, refusef("the kubeconfig's current-context names none of its contexts: %s", remake)
	}
	current := file.Contexts[i].Context
	c := slices.IndexFunc(file.Clusters, func(c clientcmdv1.NamedCluster) bool { return c.Name == current.Cluster })
	if c < 0 {
		return cluster, user, refusef("the kubeconfig's context names none of its clusters: %s", remake)
	}
	u := slices.IndexFunc(file.AuthInfos, func(u clientcmdv1.NamedAuthInfo) bool { return u.Name == current.AuthInfo })
	if u < 0 {
		return cluster, user, refusef("the kubeconfig's context names none of its users: %s", remake)
	}
	return file.Clusters[c].Cluster, file.AuthInfos[u].AuthInfo, nil
}

func userSettings(user clientcmdv1.AuthInfo) []setting {
	impersonates := user.Impersonate != "" || user.ImpersonateUID != "" ||
		len(user.ImpersonateGroups)+len(user.ImpersonateUserExtra) > 0
	return []setting{
		{"exec", user.Exec != nil, useToken},
		{"auth-provider", user.AuthProvider != nil, useToken},
		{"a username or a password", user.Username != "" || user.Password != "", useToken},
		{"tokenFile", user.TokenFile != "", "put that file's text in token"},
		{"client-certificate", user.ClientCertificate != "", "put that file in client-certificate-data"},
		{"client-key", user.ClientKey != "", "put that file in client-key-data"},
		{"impersonation (as, as-uid, as-groups, as-user-extra)", impersonates, "give that user's own credentials"},
	}
}

func checkCredentials(user clientcmdv1.AuthInfo) error {
	if !httpguts.ValidHeaderFieldValue(user.Token) {
		return refusef("the kubeconfig's token has a line break or a control character: write it on one line")
	}
	if len(user.ClientCertificateData)+len(user.ClientKeyData) == 0 {
		if user.Token == "" {
			return refusef("the kubeconfig has no credentials: give a token, or a client certificate and its key")
		}
		return nil
	}
	if _, err := tls.X509KeyPair(user.ClientCertificateData, user.ClientKeyData); err != nil {
		return refusef("the kubeconfig's client-certificate-data and client-key-data are not a pair in PEM: %s", remake)
	}
	return nil
}
