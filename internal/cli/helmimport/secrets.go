package helmimport

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

var (
	secretKey = regexp.MustCompile(
		`(?i)(password|passwd|passphrase|secret|token|credentials?|(api|access|private|secret|license)_?key)$`)
	secretValue = regexp.MustCompile(`PRIVATE KEY-----|://[^/@\s:]+:[^/@\s]+@`)
)

// warnOfValues warns whenever there are values, since no rule finds every secret. It names paths, never values.
func warnOfValues(releases []*release, result *Result) {
	if slices.ContainsFunc(releases, (*release).hasValues) {
		result.warn("values are copied as Helm has them, and may hold secrets. " +
			"Read them before you commit or apply the bundle")
	}
	for _, r := range releases {
		values, _ := manifest.Parse(r.Values) // They were encoded a moment ago.
		if paths := Suspects(values); len(paths) > 0 {
			result.warn("%s has values that look secret: %s. Move them to a Secret in valuesFrom",
				r, fault.Few(paths, 5, ", "))
		}
	}
}

// Suspects returns the paths of the values that look secret, sorted.
func Suspects(values manifest.Fields) []string {
	return slices.Sorted(slices.Values(suspects("", values)))
}

func suspects(path string, value any) (paths []string) {
	switch value := value.(type) {
	case manifest.Fields:
		for key, item := range value {
			paths = append(paths, suspects(strings.TrimPrefix(path+"."+key, "."), item)...)
		}
	case []any:
		for i, item := range value {
			paths = append(paths, suspects(fmt.Sprintf("%s[%d]", path, i), item)...)
		}
	case string:
		if value != "" && secretKey.MatchString(path) && !strings.HasSuffix(path, "existingSecret") ||
			secretValue.MatchString(value) {
			return []string{path}
		}
	}
	return paths
}
