package inventory

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func loadProviders(t *testing.T, text string) (Providers, error) {
	path := filepath.Join(t.TempDir(), "providers")
	NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return LoadProviders(path)
}

func TestProviderFilesThatAreRefused(t *testing.T) {
	for text, cause := range map[string]string{
		``:                             "write one mapping",
		`{"providers": {}}`:            "write one mapping",
		`providers: [`:                 "providers:1: ",
		`{"providers": [{"name": a}]}`: "give providers[0] a name, and an execConfig",
	} {
		_, err := loadProviders(t, text)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(cause)), text)
	}
}

func TestProfiles(t *testing.T) {
	g := NewWithT(t)
	providers, err := loadProviders(t, `{"providers": [{"name": "cloud",
  "profileSourcedCLIArgsPolicy": "Append", "profileSourcedEnvVarsPolicy": "Replace", "execConfig": {
  "apiVersion": "client.authentication.k8s.io/v1", "command": "login", "args": ["token"],
  "env": [{"name": "B", "value": "b"}]}}]}`)
	g.Expect(err).NotTo(HaveOccurred())
	read := func(status string) (*Access, error) {
		profile := &unstructured.Unstructured{}
		g.Expect(yaml.Unmarshal([]byte("status: "+status), &profile.Object)).To(Succeed())
		return accessOfProfile(profile, Options{Providers: providers})
	}
	offering := func(fields string) string {
		return `{accessProviders: [{name: other}, {name: cloud, cluster: {server: "https://a.example.com", ` +
			fields + `}}]}`
	}
	const extension = "name: clusterprofiles.multicluster.x-k8s.io/exec/additional-"

	for range 2 { // One profile's arguments must not reach the next.
		access, err := read(offering(`extensions: [{` + extension + `args, extension: [a]},
  {` + extension + `envs, extension: {C: c, A: a}}]`))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(access.Config().ExecProvider).To(And(HaveField("Args", []string{"token", "a"}),
			HaveField("Env", HaveExactElements(HaveField("Name", "A"), HaveField("Name", "B"), HaveField("Name", "C")))))
	}
	g.Expect(read(offering(`extensions: [{` + extension + `envs, extension: null}]`))).NotTo(BeNil())
	g.Expect(read(`{credentialProviders: [{name: cloud, cluster: {server: "https://a.example.com"}}]}`)).
		NotTo(BeNil())

	for status, cause := range map[string]string{
		`null`:                               "no status.accessProviders",
		`{accessProviders: 1}`:               "malformed",
		`{accessProviders: [{name: other}]}`: `such as "other"`,
		`{accessProviders: [{name: cloud}]}`: "not an https URL",

		offering(`insecure-skip-tls-verify: true`):                       "has insecure-skip-tls-verify,",
		offering(`proxy-url: "http://proxy.example.com"`):                "has proxy-url,",
		offering(`certificate-authority: ca.crt`):                        "has certificate-authority,",
		offering(`extensions: [{` + extension + `args, extension: {}}]`): "cannot take",
	} {
		g.Expect(read(status)).Error().To(MatchError(ContainSubstring(cause)), status)
	}
}
