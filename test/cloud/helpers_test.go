//go:build linux

package cloud

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/controlplane"
	"github.com/platformbundle/operator/test/manager"
	"github.com/platformbundle/operator/test/registry"
)

const (
	role          = "arn:aws:iam::123456789012:role/pull"
	googleAccount = "pull@shop.iam.gserviceaccount.com"
	// operator is the subject of the manager's own identity, which may pull in every cloud.
	operator = "system:serviceaccount:default:operator"
)

var (
	ctx     = context.Background()
	cluster client.Client
	clouds  *mocks
	// shell is the environment of a user with no credentials.
	shell []string
)

var _ = BeforeSuite(func() {
	isolate(hosts...)
	plane := must(controlplane.Start())
	DeferCleanup(plane.Stop)
	cluster = must(client.New(plane.Config, client.Options{}))

	var caFile, metadata string
	clouds, caFile, metadata = startMocks()
	clouds.trusted[operator], clouds.permitted[operator] = true, true
	// With these, no SDK looks for a metadata service. The mock counts any request of AWS's as a stray.
	GinkgoT().Setenv("GCE_METADATA_HOST", metadata)
	GinkgoT().Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", "http://"+metadata)
	GinkgoT().Setenv("SSL_CERT_FILE", caFile)
	shell = os.Environ()

	own := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "operator"}}
	Eventually(func() error { return cluster.Create(ctx, own) }).Should(Succeed())
	projected := func(audience string) string {
		request := &authenticationv1.TokenRequest{}
		request.Spec.Audiences = []string{audience}
		Expect(cluster.SubResource("token").Create(ctx, own, request)).To(Succeed())
		return fileWith(request.Status.Token)
	}
	// The webhooks of EKS and AKS set these in a Pod.
	for name, value := range map[string]string{
		"AWS_ROLE_ARN": role, "AWS_WEB_IDENTITY_TOKEN_FILE": projected("sts.amazonaws.com"),
		"AZURE_CLIENT_ID": "client", "AZURE_TENANT_ID": "tenant",
		"AZURE_FEDERATED_TOKEN_FILE": projected("api://AzureADTokenExchange"),
	} {
		GinkgoT().Setenv(name, value)
	}
	mirrors := fileWith(`mirrors: [{from: "oci://public.example.com", to: "oci://` + ecrHost + `", identity: AWS}]`)
	process := must(manager.Start(os.Getenv("MANAGER"), must(plane.Kubeconfig()), GinkgoWriter,
		"--namespace=default", "--allow-loopback-sources", "--source-mirrors="+mirrors))
	DeferCleanup(process.Stop)
})

var _ = BeforeEach(func() {
	clouds.with(func() { clouds.lifetime, clouds.strays = time.Hour, nil })
})

var _ = AfterEach(func() {
	clouds.with(func() { Expect(clouds.strays).To(BeEmpty()) })
})

// object is one in the cluster.
type object struct{ *unstructured.Unstructured }

func newName() string { return "x" + strings.ToLower(rand.Text()[:8]) }

func create(format string, args ...any) object {
	GinkgoHelper()
	o := object{&unstructured.Unstructured{}}
	Expect(yaml.Unmarshal(fmt.Appendf(nil, format, args...), &o.Object)).To(Succeed())
	Expect(cluster.Create(ctx, o.Unstructured)).To(Succeed())
	return o
}

func (o object) annotate(name, value string) {
	GinkgoHelper()
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, name, value)
	Expect(cluster.Patch(ctx, o.Unstructured, client.RawPatch(types.MergePatchType, patch))).To(Succeed())
}

// status returns that of a bundle or fleet as YAML, on one line.
func (o object) status() string {
	Expect(cluster.Get(ctx, client.ObjectKeyFromObject(o), o.Unstructured)).To(Succeed())
	return strings.Join(strings.Fields(string(must(yaml.Marshal(o.Object["status"])))), " ")
}

// await asks for a build, and waits until the status has the phrase. No status may hold a token, which is a JWT.
func (o object) await(phrase string) {
	GinkgoHelper()
	request := newName()
	o.annotate(v1alpha1.ReconcileAnnotation, request)
	Eventually(o.status).Should(And(ContainSubstring(phrase), ContainSubstring("lastHandledReconcile: "+request)))
	Expect(o.status()).NotTo(ContainSubstring("eyJ"))
}

const ready = `status: "True" type: Ready`

// account is a ServiceAccount with every right in the cluster, and none in a cloud.
type account struct {
	object
	subject string
}

func newAccount(annotations map[string]string) account {
	name := newName()
	a := account{subject: "system:serviceaccount:default:" + name,
		object: create(`{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: default, name: %s}}`, name)}
	create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %s},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin},
		subjects: [{kind: User, name: %q}]}`, name, a.subject)
	for name, value := range annotations {
		a.annotate(name, value)
	}
	return a
}

func (a account) trust()  { clouds.with(func() { clouds.trusted[a.subject] = true }) }
func (a account) permit() { clouds.with(func() { clouds.permitted[a.subject] = true }) }

func (a account) exchanges() (count int) {
	clouds.with(func() { count = clouds.exchanges[a.subject] })
	return count
}

// ref is the field that makes a bundle or fleet run as the account.
func (a account) ref() string {
	return "serviceAccountRef: {namespace: default, name: " + a.GetName() + "},"
}

// push returns the name of a new repository, which every mock registry has, and the digest of its tag latest.
func push() (name, digest string) {
	name = newName()
	return name, clouds.store.Push(name, "latest",
		registry.File("a.yaml", `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: `+name+`}}`))
}

// phases is the field of a bundle with one component. The fields are further ones of its source.
func phases(host, repository, fields string) string {
	return fmt.Sprintf(`phases: [{name: all, components: [{name: app, source: {oci: {url: "oci://%s/%s"}, %s}}]}]`,
		host, repository, fields)
}

func bundleText(spec string) string {
	return `{apiVersion: platformbundle.io/v1alpha1, kind: PlatformBundle, metadata: {name: ` + newName() + `},
		spec: {` + spec + `}}`
}

func submit(spec string) object { return create("%s", bundleText(spec)) }
