package fleet_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fleet/content"
	"github.com/platformbundle/operator/internal/source"
	"github.com/platformbundle/operator/test/gitserver"
)

var _ = Describe("The content of a revision", func() {
	inputsOf := func(spec string) content.Inputs {
		GinkgoHelper()
		fleet := &v1alpha1.PlatformFleet{}
		Expect(yaml.UnmarshalStrict([]byte(spec), &fleet.Spec)).To(Succeed())
		fleet.Spec.Clusters.Namespace = namespace
		return content.Inputs{
			Fleet: fleet, Reader: hubCluster, Fetcher: source.NewFetcher(source.Options{AllowLoopback: true}),
		}
	}

	It("changes with the files at a source's path and the data of a copy, and with nothing else", func() {
		server := gitserver.Start(GinkgoT())
		repo := server.Create("platform")
		commit := func(path, name string) string {
			return repo.Commit(gitserver.DefaultBranch,
				map[string]string{path: "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}"})
		}
		first := commit("mesh/a.yaml", "a")
		const secret = `{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: login},
			stringData: {username: %q, password: %q, ca.crt: %q}}`
		login := hubCluster.create(secret, namespace, server.Username, server.Password, server.CA)
		in := inputsOf(`{copy: [{kind: Secret, name: login, toNamespace: platform}], bundle: {phases: [{components: [
  {name: mesh, source: {git: {url: "` + repo.HTTPS + `"}, path: mesh, secretRef: {namespace: platform, name: login}}}]}]}}`)
		in.Previous = must(content.Build(ctx, in))
		Expect(in.Previous.Bundle.Phases[0].Components[0].Source.Git.Commit).To(Equal(first))

		commit("other/a.yaml", "a")
		Expect(hubCluster.Delete(ctx, login)).To(Succeed())
		Expect(content.Build(ctx, in)).Error().To(MatchError(ContainSubstring("spec.copy[0]: Secret")))
		login = hubCluster.create(secret, namespace, server.Username, server.Password, server.CA)
		Expect(must(content.Build(ctx, in)).Digest()).To(Equal(in.Previous.Digest()))

		hubCluster.patch(login, `stringData: {note: new}`)
		Expect(must(content.Build(ctx, in)).Digest()).NotTo(Equal(in.Previous.Digest()))
		latest := commit("mesh/a.yaml", "b")
		Expect(must(content.Build(ctx, in)).Bundle.Phases[0].Components[0].Source.Git.Commit).To(Equal(latest))
	})

	It("never holds the kubeconfig of a member", func() {
		alpha.list()
		beta.generateKubeconfig()
		for _, name := range []string{joined()[0].Name, "beta-kubeconfig"} {
			Expect(content.Build(ctx, inputsOf(`copy: [{kind: Secret, name: `+name+`}]`))).Error().
				To(MatchError(ContainSubstring("holds the credentials of a cluster")))
		}
	})
})
