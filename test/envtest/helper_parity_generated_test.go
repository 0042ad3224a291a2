package envtest_test

import (
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// generatedFields are those that differ between two of Helm's own renders: random values, the time, and checksums of
// them. Each is named "Kind name /path".
type generatedFields map[string]bool

func findGenerated(first, second []string) generatedFields {
	GinkgoHelper()
	Expect(second).To(HaveLen(len(first)))
	generated := generatedFields{}
	for i := range first {
		if first[i] == second[i] {
			continue
		}
		again := stringFields(parseObject("%s", second[i]).manifest)
		for field, value := range stringFields(parseObject("%s", first[i]).manifest) {
			if again[field] != value {
				generated[strings.Replace(field, " /stringData/", " /data/", 1)] = true
			}
		}
	}
	return generated
}

// mask is the allowance for generated fields: no two installers agree on their values, so each must only have one.
func (g generatedFields) mask(c census) census {
	masked := maps.Clone(c)
	for path, o := range g.holders(c) {
		masked[path] = o.DeepCopy()
		replaceStrings(masked[path].Object, fieldPrefix(o), func(field, value string) string {
			if g[field] && value != "" {
				return "generated"
			}
			return value
		})
	}
	return masked
}

func (g generatedFields) holders(c census) census {
	return c.where(func(_ string, o *unstructured.Unstructured) bool {
		for field := range g {
			if strings.HasPrefix(field, fieldPrefix(o)+"/") {
				return true
			}
		}
		return false
	})
}

func (g generatedFields) valuesIn(c census) map[string]string {
	values := map[string]string{}
	for _, o := range g.holders(c) {
		maps.Copy(values, stringFields(o))
	}
	maps.DeleteFunc(values, func(field, _ string) bool { return !g[field] })
	return values
}

// expectKept expects the upgrade to keep each generated password, and whatever else Helm's upgrade keeps in a Secret.
func (g generatedFields) expectKept(ours, helms lifecycle) {
	GinkgoHelper()
	before, after := g.valuesIn(ours.installed), g.valuesIn(ours.upgraded)
	helmsBefore, helmsAfter := g.valuesIn(helms.installed), g.valuesIn(helms.upgraded)
	var changed []string
	for field, value := range before {
		keptByHelm := helmsBefore[field] == helmsAfter[field]
		mustHold := strings.HasPrefix(field, "Secret ") && (isPassword(value) || keptByHelm)
		if mustHold && after[field] != value {
			changed = append(changed, field)
		}
	}
	Expect(changed).To(BeEmpty(), "generated values that the upgrade changed")
}

// isPassword tells a value that others have learnt from a certificate or key, which may be renewed, and from a bcrypt
// hash, which matches the same password whatever its salt.
func isPassword(encoded string) bool {
	value, _ := base64.StdEncoding.DecodeString(encoded)
	return !strings.Contains(string(value), "-----BEGIN ") && !strings.Contains(string(value), "$2a$")
}

// expectCertificatesToFit expects each generated certificate to go with its key and its ca.crt, and each generated
// caBundle to trust one of them.
func (g generatedFields) expectCertificatesToFit(c census) {
	GinkgoHelper()
	var chains []string
	for _, secret := range g.holders(c).ofKind("Secret") {
		data := dataOf(secret.manifest)
		if data["tls.crt"] == "" {
			continue
		}
		roots, hasRoots := data["ca.crt"]
		if !hasRoots {
			roots = data["tls.crt"]
		}
		Expect(data.verify("tls.crt", "tls.key", roots)).To(Succeed(), "%s", secret)
		chains = append(chains, data["tls.crt"])
	}
	servers := slices.DeleteFunc(chains, func(chain string) bool { return parseCertificates(chain)[0].IsCA })
	for field, value := range g.valuesIn(c) {
		if strings.HasSuffix(field, "/caBundle") {
			roots := string(must(base64.StdEncoding.DecodeString(value)))
			trusted := slices.ContainsFunc(servers, func(chain string) bool { return verifyChain(chain, roots) == nil })
			Expect(trusted).To(BeTrue(), "%s trusts a generated certificate", field)
		}
	}
}

func fieldPrefix(o *unstructured.Unstructured) string { return o.GetKind() + " " + o.GetName() + " " }

// stringFields returns every string of an object, by the name of its field.
func stringFields(o *unstructured.Unstructured) map[string]string {
	fields := map[string]string{}
	replaceStrings(o.Object, fieldPrefix(o), func(field, value string) string {
		fields[field] = value
		return value
	})
	return fields
}

// replaceStrings changes a JSON value in place, and returns it.
func replaceStrings(node any, field string, replace func(field, value string) string) any {
	switch node := node.(type) {
	case string:
		return replace(field, node)
	case map[string]any:
		for key, child := range node {
			node[key] = replaceStrings(child, field+"/"+key, replace)
		}
	case []any:
		for i, child := range node {
			node[i] = replaceStrings(child, field+"/"+strconv.Itoa(i), replace)
		}
	}
	return node
}
