package fleet_test

import (
	"bytes"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli"
)

// administrator has a kubeconfig whose current context is the hub, with a further context for each member.
type administrator map[string]*rest.Config

func administratorOf(clusters ...*cluster) administrator {
	a := administrator{"hub": hubCluster.Plane.Config}
	for _, c := range clusters {
		a[c.Name] = c.Plane.Config
	}
	return a
}

// try runs a command line of the plugin in the spec's namespace, and returns its exit status and all that it printed.
func (a administrator) try(line string) (int, string) {
	GinkgoHelper()
	file := clientcmdapi.NewConfig()
	file.CurrentContext = "hub"
	for name, config := range a {
		file.Clusters[name] = &clientcmdapi.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData}
		file.AuthInfos[name] = &clientcmdapi.AuthInfo{ClientCertificateData: config.CertData, ClientKeyData: config.KeyData}
		file.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	}
	path := filepath.Join(GinkgoT().TempDir(), "kubeconfig")
	Expect(clientcmd.WriteToFile(*file, path)).To(Succeed())
	var out bytes.Buffer
	env := cli.NewEnv(genericiooptions.IOStreams{Out: &out, ErrOut: &out}, "test")
	status := cli.Run(ctx, env, append(strings.Fields("kubectl-bundle "+line), "--kubeconfig", path, "-n", namespace))
	return status, out.String()
}

func (a administrator) run(line string) string {
	GinkgoHelper()
	status, output := a.try(line)
	Expect(status).To(BeZero(), output)
	return output
}

func (a administrator) refused(line string) string {
	GinkgoHelper()
	status, output := a.try(line)
	Expect(status).To(Equal(cli.ExitTrouble), output)
	return output
}

// joined returns the Secrets that list clusters in the spec's namespace.
func joined() []corev1.Secret {
	GinkgoHelper()
	var list corev1.SecretList
	Expect(hubCluster.List(ctx, &list, client.InNamespace(namespace), client.HasLabels{v1alpha1.ClusterLabel})).
		To(Succeed())
	return list.Items
}

func configIn(secret corev1.Secret) *rest.Config {
	GinkgoHelper()
	return must(clientcmd.RESTConfigFromKubeConfig(secret.Data[v1alpha1.KubeconfigKey]))
}

// may asks whether a kubeconfig allows a request, which is written as "VERB RESOURCE[.GROUP] [NAMESPACE]/[NAME]".
func may(config *rest.Config, request string) (bool, error) {
	words := strings.Fields(request)
	resource := schema.ParseGroupResource(words[1])
	in, name, _ := strings.Cut(words[2], "/")
	review, err := kubernetes.NewForConfigOrDie(config).AuthorizationV1().SelfSubjectAccessReviews().Create(ctx,
		&authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
			ResourceAttributes: &authorizationv1.ResourceAttributes{
				Verb: words[0], Group: resource.Group, Resource: resource.Resource, Namespace: in, Name: name,
			},
		}}, metav1.CreateOptions{})
	return review.Status.Allowed, err
}

// objectsOfHub lists what join has made in the cluster for the listing of a Secret.
func (c *cluster) objectsOfHub(secret corev1.Secret) (found []string) {
	GinkgoHelper()
	const rbac = "rbac.authorization.k8s.io/v1"
	for kind, version := range map[string]string{
		"ServiceAccount": "v1", "Secret": "v1",
		"Role": rbac, "RoleBinding": rbac, "ClusterRole": rbac, "ClusterRoleBinding": rbac,
	} {
		list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: version, Kind: kind + "List"}}
		named := client.MatchingFields{"metadata.name": secret.Annotations["platformbundle.io/member-account"]}
		Expect(c.List(ctx, list, named)).To(Succeed())
		for _, object := range list.Items {
			found = append(found, kind+" "+object.Namespace+" "+object.ResourceVersion)
		}
	}
	return found
}
