//go:build linux

package cloud

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/test/chartrepo"
	"github.com/platformbundle/operator/test/registry"
	"github.com/platformbundle/operator/test/signing"
)

const (
	awsRole     = "eks.amazonaws.com/role-arn"
	azureClient = "azure.workload.identity/client-id"
)

func entitled(annotation, value string) account {
	a := newAccount(map[string]string{annotation: value})
	a.trust()
	a.permit()
	return a
}

// check runs that command of the plugin, with further variables in its environment.
func check(file string, variables ...string) (string, error) {
	command := exec.Command(os.Getenv("PLUGIN"), "check", "-f", file)
	command.Env = slices.Concat(shell, variables, []string{"PATH="}) // A user's az is not to be run.
	output, err := command.CombinedOutput()
	return string(output), err
}

var _ = Describe("A source with a cloud identity", func() {
	DescribeTable("logs in as the bundle's ServiceAccount, and names each step that is missing",
		func(cloud, host, annotation, value, trust, permission string) {
			repository, _ := push()
			spec, a := phases(host, repository, "identity: "+cloud), newAccount(nil)
			b := submit(a.ref() + spec)
			if cloud != "GCP" { // There a ServiceAccount is a principal without any.
				b.await("has no annotation " + annotation)
			}
			a.annotate(annotation, "not this")
			b.await("has a malformed annotation " + annotation)
			a.annotate(annotation, value)
			b.await(trust)
			a.trust()
			b.await(permission)
			a.permit()
			b.await(ready)

			By("using its login again")
			before := a.exchanges()
			b.await(ready)
			Expect(a.exchanges()).To(Equal(before))

			By("sharing neither that login nor the download with another ServiceAccount")
			other := newAccount(map[string]string{annotation: value})
			other.trust()
			submit(other.ref() + spec).await(permission)
		},
		Entry("at ECR", "AWS", ecrHost, awsRole, role, "trust policy", "ecr:BatchGetImage"),
		Entry("at Artifact Registry, on GKE", "GCP", googleHost, "iam.gke.io/gcp-service-account", googleAccount,
			"roles/iam.workloadIdentityUser", "roles/artifactregistry.reader"),
		Entry("at Artifact Registry, elsewhere", "GCP", googleHost, "gcp.auth.fluxcd.io/workload-identity-provider",
			provider, "does not trust", "roles/artifactregistry.reader"),
		Entry("at ACR", "Azure", acrHost, azureClient, "client", "(AADSTS700213)", "AcrPull"),
	)

	DescribeTable("logs in as the operator if the bundle names no ServiceAccount", func(cloud, host string) {
		repository, _ := push()
		submit(phases(host, repository, "identity: "+cloud)).await(ready)
	}, Entry(nil, "AWS", ecrHost), Entry(nil, "GCP", googleHost), Entry(nil, "Azure", acrHost))

	It("fetches a chart, and a dependency that the chart lacks from the same repository", func() {
		parent, child, repo := newName(), newName(), "oci://"+ecrHost
		pushChart := func(name, fields string) {
			clouds.store.Push(name, "1.0.0", registry.Chart(chartrepo.Files{
				"Chart.yaml":       `{apiVersion: v2, name: ` + name + `, version: 1.0.0, ` + fields + `}`,
				"templates/a.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: ` + name + `}}`,
			}.In(name).TarGz()))
		}
		pushChart(parent, `dependencies: [{name: `+child+`, version: 1.x, repository: "`+repo+`"}]`)
		pushChart(child, "")
		a := newAccount(map[string]string{awsRole: role})
		a.trust()
		b := submit(a.ref() + `phases: [{name: all, components: [{name: app, namespace: default,
			source: {helm: {repo: "` + repo + `", chart: ` + parent + `, version: 1.x}, identity: AWS}}]}]`)
		b.await("ecr:BatchGetImage")
		a.permit()
		b.await(ready)
		Expect(cluster.Get(ctx, client.ObjectKey{Namespace: "default", Name: child}, &corev1.ConfigMap{})).To(Succeed())
	})

	It("is fetched through a mirror as its own ServiceAccount, never as the operator", func() {
		repository, _ := push()
		mirrored := phases("public.example.com", repository, "")
		submit(mirrored).await(ready)
		submit(newAccount(nil).ref() + mirrored).await(awsRole)
		another, _ := push()
		submit(entitled(awsRole, role).ref() + phases("public.example.com", another, "")).await(ready)
	})

	It("renews a login that is about to end, while the registry still takes it", func() {
		clouds.with(func() { clouds.lifetime = time.Second })
		repository, _ := push()
		a := entitled(awsRole, role)
		b := submit(a.ref() + phases(ecrHost, repository, "identity: AWS"))
		b.await(ready)
		before := a.exchanges()
		Eventually(func() int { b.await(ready); return a.exchanges() }).Should(BeNumerically(">", before))
	})

	It("offers no token to a host that is not that cloud's registry", func() {
		a := entitled(azureClient, "client")
		for _, host := range []string{foreignHost, ecrHost} {
			submit(a.ref() + phases(host, "app", "identity: Azure")).
				await(`reason: SourceInvalid status: "True" type: Stalled`)
		}
		Expect(a.exchanges()).To(BeZero())
		submit(a.ref() + phases(leakyHost, "app", "identity: Azure")).await("at a host that is not a registry of Azure")
	})

	DescribeTable("fails check for a user with no credentials, and takes none from the machine", func(cloud, host string) {
		repository, _ := push()
		output, err := check(fileWith(bundleText(phases(host, repository, "identity: "+cloud))))
		Expect(err).To(HaveOccurred())
		Expect(output).To(ContainSubstring("logs in with your own credentials"))
	}, Entry(nil, "AWS", ecrHost), Entry(nil, "GCP", googleHost), Entry(nil, "Azure", acrHost))

	Context("and a keyless signature", func() {
		var spec, root string
		var sign func()
		BeforeEach(func() {
			sigstore, name := signing.NewSigstore(), newName()
			repository, digest := push()
			root = fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: %s},
				data: {root: %q}}`,
				name, sigstore.Root(signing.Services{Log: true}))
			spec = phases(ecrHost, repository, `identity: AWS, verify: {provider: cosign,
				identities: [{issuer: issuer, subject: a@example.com}],
				trustedRootRef: {kind: ConfigMap, namespace: default, name: `+name+`}}`)
			sign = func() {
				signature := sigstore.Signer("issuer", "a@example.com", time.Second).Bundle(digest)
				clouds.store.Attach(repository, digest, registry.Layer(signature))
			}
		})

		It("is verified and pinned on a hub, as the fleet's ServiceAccount", func() {
			create("%s", root)
			a := newAccount(nil)
			fleet := create(`{apiVersion: platformbundle.io/v1alpha1, kind: PlatformFleet, metadata: {name: %s},
				spec: {%s clusters: {namespace: default}, bundle: {%s}}}`, newName(), a.ref(), spec)
			fleet.await(a.GetName() + " has no annotation")
			a.annotate(awsRole, role)
			a.trust()
			a.permit()
			fleet.await("has no cosign signature")
			sign()
			fleet.await("revision: 1")
		})

		It("is verified by check, with the user's own credentials", func() {
			file := fileWith(bundleText(spec) + "\n---\n" + root)
			login := []string{"AWS_ACCESS_KEY_ID=ASIA", "AWS_SECRET_ACCESS_KEY=secret"}
			output, err := check(file, login...)
			Expect(err).To(HaveOccurred())
			Expect(output).To(ContainSubstring("ecr:GetAuthorizationToken"))

			clouds.with(func() { login = append(login, "AWS_SESSION_TOKEN="+clouds.issue("aws", operator)) })
			output, err = check(file, login...)
			Expect(err).To(HaveOccurred())
			Expect(output).To(ContainSubstring("has no cosign signature"))

			sign()
			Expect(check(file, login...)).To(ContainSubstring("fetched with your own AWS credentials"))
		})
	})
})
