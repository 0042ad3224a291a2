package fleet_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// account is a ServiceAccount in the spec's namespace of a cluster.
type account struct {
	*corev1.ServiceAccount
	in *cluster
}

func (c *cluster) newAccount() account {
	GinkgoHelper()
	c.createNamespace(namespace)
	name := metav1.ObjectMeta{Namespace: namespace, Name: uniqueName("account")}
	a := account{&corev1.ServiceAccount{ObjectMeta: name}, c}
	Expect(c.Create(ctx, a.ServiceAccount)).To(Succeed())
	return a
}

func (a account) user() string { return "system:serviceaccount:" + a.Namespace + ":" + a.Name }

// grant gives the account a list of RBAC rules, written in YAML, in all namespaces.
func (a account) grant(rules string) {
	GinkgoHelper()
	name := uniqueName("grant")
	a.in.create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s}, rules: %s}`,
		name, rules)
	a.in.create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s},
		roleRef: {kind: ClusterRole, name: %[1]s}, subjects: [{kind: User, name: %q}]}`, name, a.user())
}

func (a account) token() string {
	GinkgoHelper()
	request := &authenticationv1.TokenRequest{}
	Expect(a.in.SubResource("token").Create(ctx, a.ServiceAccount, request)).To(Succeed())
	return request.Status.Token
}

// kubeconfigWith returns a kubeconfig for the cluster's own address and CA, which goes through no proxy.
func (c *cluster) kubeconfigWith(token string) []byte {
	GinkgoHelper()
	return kubeconfigOf(c.Plane.Config.Host, c.Plane.Config.CAData, token)
}

func kubeconfigOf(server string, ca []byte, token string) []byte {
	GinkgoHelper()
	return must(clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"c": {Server: server, CertificateAuthorityData: ca}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"u": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"x": {Cluster: "c", AuthInfo: "u"}},
		CurrentContext: "x",
	}))
}
