package docs_test

import (
	"encoding/json"
	"io/fs"
	"regexp"
	"strings"
	"testing"

	jsonata "github.com/blues/jsonata-go"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

// dependency has the fields that Renovate takes from the result of a query.
type dependency struct {
	Datasource, RegistryURL, DepName, CurrentValue, Versioning string
}

// extract does what Renovate's JSONata manager does: it runs each query on the list of a file's documents.
func extract(g Gomega, name, text string) (found []dependency) {
	page := string(must(fs.ReadFile(repository, "docs/renovate.md")))
	var config struct {
		CustomManagers []struct {
			CustomType, FileFormat            string
			ManagerFilePatterns, MatchStrings []string
		}
	}
	block := regexp.MustCompile("(?s)```json\n(.*?)```").FindStringSubmatch(page)[1]
	g.Expect(yaml.UnmarshalStrict([]byte(block), &config)).To(Succeed())
	g.Expect(config.CustomManagers).To(ConsistOf(And(HaveField("CustomType", "jsonata"), HaveField("FileFormat", "yaml"))))
	manager := config.CustomManagers[0]
	g.Expect(name).To(MatchRegexp(strings.Trim(manager.ManagerFilePatterns[0], "/")))

	var documents []any
	for part := range strings.SplitSeq(text, "\n---\n") {
		var document any
		g.Expect(yaml.Unmarshal([]byte(part), &document)).To(Succeed())
		documents = append(documents, document)
	}
	for _, query := range manager.MatchStrings {
		result, err := jsonata.MustCompile(query).Eval(documents)
		if err != nil {
			g.Expect(err).To(MatchError(jsonata.ErrUndefined))
			continue
		}
		if _, single := result.(map[string]any); single {
			result = []any{result}
		}
		var dependencies []dependency
		g.Expect(yaml.UnmarshalStrict(must(json.Marshal(result)), &dependencies)).To(Succeed())
		found = append(found, dependencies...)
	}
	return found
}

func TestRenovateFindsEachSourceHoweverItIsWritten(t *testing.T) {
	g := NewWithT(t)
	const name = "test/docs/testdata/renovate.yaml"
	g.Expect(extract(g, name, string(must(fs.ReadFile(repository, name))))).To(ConsistOf(
		dependency{"helm", "https://charts.example.com", "flow", "1.0.0", "helm"},
		dependency{"helm", "https://charts.example.com/stable/", "block", "v1.0.0", "helm"},
		dependency{"helm", "https://charts.example.com", "ranged", ">=1.0.0 <2.0.0", "helm"},
		dependency{"helm", "https://charts.example.com", "fleet", "1.0.x", "helm"},
		dependency{"docker", "", "registry.example.com/charts/pushed", "1.0.0", "helm"},
		dependency{"docker", "", "registry.example.com/manifests/tagged", "v1.0.0", "docker"},
		dependency{"docker", "", "registry.example.com/manifests/ranged", "1.x", "helm"},
		dependency{"git-tags", "", "https://git.example.com/tagged.git", "v1.0", "semver-coerced"},
		dependency{"git-tags", "", "git@git.example.com:team/ranged.git", "~1.0.0", "helm"},
	))
}

func TestRenovateFindsTheChartOfASample(t *testing.T) {
	g := NewWithT(t)
	const name = "config/samples/cert-manager.yaml"
	g.Expect(extract(g, name, string(must(fs.ReadFile(repository, name))))).To(ConsistOf(
		HaveField("DepName", HaveSuffix("cert-manager"))))
}
