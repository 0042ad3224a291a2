package fleet_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/test/controlplane"
	"github.com/platformbundle/operator/test/hub"
)

var _ = Describe("Joining and leaving", func() {
	var admin administrator
	BeforeEach(func() { admin = administratorOf(alpha, beta) })

	It("gives the hub only the rights that it needs, and brings them up to date", func() {
		output := admin.run("join eu-1 --member-context alpha --label env=prod --copy-to " + namespace)
		first := joined()[0]
		config := configIn(first)
		Expect(output).To(And(ContainSubstring("has joined"), Not(ContainSubstring(config.BearerToken))))
		Expect(first.Labels).To(Equal(map[string]string{"platformbundle.io/cluster": "eu-1", "env": "prod"}))
		anySecret := "update secrets " + namespace + "/any"
		for _, request := range []string{
			"watch platformbundles.platformbundle.io /", "get namespaces /kube-system", anySecret,
			"impersonate serviceaccounts platformbundle-system/platformbundle-operator",
		} {
			Eventually(may).WithArguments(config, request).Should(BeTrue(), request)
		}
		for _, request := range []string{
			"get secrets platformbundle-system/any", "create secrets default/", "list namespaces /", "create pods default/",
			"impersonate serviceaccounts kube-system/any",
			"patch clusterroles.rbac.authorization.k8s.io /platformbundle-operator",
		} {
			Expect(may(config, request)).To(BeFalse(), request)
		}

		By("changing nothing when it is run again")
		before := alpha.objectsOfHub(first)
		admin.run("join eu-1 --member-context alpha --copy-to " + namespace)
		Expect(joined()).To(ConsistOf(first))
		Expect(alpha.objectsOfHub(first)).To(ConsistOf(before))

		By("following a fleet that selects the cluster")
		target := uniqueName("target")
		hubCluster.create(`{apiVersion: platformbundle.io/v1alpha1, kind: PlatformFleet, metadata: {name: %[1]s}, spec: {
			suspend: true, clusters: {namespace: %[1]s, selector: {matchLabels: {env: prod}}},
			copy: [{kind: Secret, name: login, toNamespace: %s}],
			bundle: {phases: [{name: a, components: [{name: a, source: {inline: "{}"}}]}]}}}`, namespace, target)
		Expect(admin.run("join eu-1 --member-context alpha")).To(ContainSubstring("copy Secret " + target + "/login"))
		Eventually(may).WithArguments(config, "update secrets "+target+"/login").Should(BeTrue())
		Expect(may(config, "get secrets "+target+"/other")).To(BeFalse())
		Eventually(may).WithArguments(config, anySecret).Should(BeFalse())

		By("leaving nothing behind")
		admin.run("leave eu-1")
		Expect(joined()).To(BeEmpty())
		Expect(alpha.objectsOfHub(first)).To(BeEmpty())
		Expect(admin.refused("leave eu-1")).To(ContainSubstring("lists no cluster eu-1"))
	})

	It("keeps one name to one cluster, and writes nothing that it refuses", func() {
		admin.run("join eu-1 --member-context alpha")
		listKubeconfig("by-hand", must(beta.Plane.Kubeconfig()))
		hubCluster.create(`{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: login}}`, namespace)
		before := joined()
		admin["gamma"] = gamma.Plane.Config
		admin["unverified"] = &rest.Config{Host: gamma.Plane.Config.Host}

		for line, want := range map[string]string{
			"join eu-2 --member-context alpha":                           "already listed as eu-1",
			"join eu-2 --member-context beta":                            "already listed as by-hand",
			"join eu-1 --member-context gamma":                           "that of another cluster",
			"leave eu-1 --member-context gamma":                          "not the cluster that joined as eu-1",
			"join login --member-context gamma":                          "lists no cluster: choose another name",
			"join eu-2 --member-context unverified":                      "no CA",
			"join eu-2 --member-context gamma --member-server http://a":  "not an https URL",
			"join eu-2 --member-context absent":                          `no context "absent"`,
			"join eu-2":                                                  "--member-context",
			"join EU --member-context gamma":                             "cannot name a cluster",
			"join eu-2 --member-context gamma --label a=-":               "--label",
			"join eu-2 --member-context gamma --service-account install": "NAMESPACE/NAME",
		} {
			Expect(admin.refused(line)).To(ContainSubstring(want), line)
		}
		Expect(joined()).To(Equal(before))

		By("keeping a kubeconfig that it did not make")
		Expect(admin.run("leave by-hand")).To(ContainSubstring("only lost its label"))
		Expect(hubCluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "by-hand"}, &corev1.Secret{})).To(Succeed())
		Expect(joined()).To(HaveLen(1))
	})

	It("lets a dead member leave, and removes the hub's access once it is back", func() {
		admin.run("join eu-1 --member-context alpha")
		secret := joined()[0]
		dead := rest.CopyConfig(alpha.Plane.Config)
		dead.Host = "https://" + must(controlplane.ReserveAddress())

		output := administrator{"hub": admin["hub"], "alpha": dead}.run("leave eu-1")
		Expect(joined()).To(BeEmpty())
		Expect(alpha.objectsOfHub(secret)).NotTo(BeEmpty())

		_, remedy, _ := strings.Cut(output, "kubectl bundle ")
		admin.run(strings.Replace(remedy, "CONTEXT", "alpha", 1))
		Expect(alpha.objectsOfHub(secret)).To(BeEmpty())
		Eventually(func() error {
			_, err := may(configIn(secret), "get namespaces /kube-system")
			return err
		}).Should(MatchError(apierrors.IsUnauthorized, "Unauthorized"))
	})

	It("takes a token from a Secret where the API server's own would expire", func() {
		plane := must(controlplane.Start("service-account-max-token-expiration=24h"))
		DeferCleanup(plane.Stop)
		managed := must(client.New(plane.Config, client.Options{}))
		admin["managed"] = plane.Config
		done := make(chan struct{})
		go func() {
			defer GinkgoRecover()
			defer close(done)
			admin.run("join eu-1 --member-context managed")
		}()

		By("filling it as the controller manager would")
		var secrets corev1.SecretList
		Eventually(func() ([]corev1.Secret, error) {
			err := managed.List(ctx, &secrets, client.InNamespace(hub.OperatorNamespace))
			return secrets.Items, err
		}).Should(ConsistOf(HaveField("Type", corev1.SecretTypeServiceAccountToken)))
		secret, request := &secrets.Items[0], &authenticationv1.TokenRequest{}
		holder := &corev1.ServiceAccount{
			ObjectMeta: metav1.ObjectMeta{Namespace: secret.Namespace, Name: secret.Annotations[corev1.ServiceAccountNameKey]},
		}
		Expect(managed.SubResource("token").Create(ctx, holder, request)).To(Succeed())
		secret.Data = map[string][]byte{corev1.ServiceAccountTokenKey: []byte(request.Status.Token)}
		Expect(managed.Update(ctx, secret)).To(Succeed())

		Eventually(done).Should(BeClosed())
		Expect(configIn(joined()[0]).BearerToken).To(Equal(request.Status.Token))
	})
})
