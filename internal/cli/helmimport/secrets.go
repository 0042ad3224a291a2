package helmimport

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
)

var (
	secretKey = regexp.MustCompile(`(?i)(password|passwd|passphrase|(\b|_)pass|pwd|secret|token|credentials?|` +
		`(api|access|private|secret|license|encryption)[_-]?key)$`)
	// secretName matches the keys that name a Secret, or a key of one.
	secretName  = regexp.MustCompile(`(?i)existing\w*$`)
	secretValue = regexp.MustCompile(
		`PRIVATE KEY-----|://[^/@\s:]*:[^/@\s]+@|(?i:password|passwd|token)"?[ \t]*[:=][ \t]*["']?[^\s"'${]`)
)

const (
	// importedFromAnnotation names the release whose values a Secret holds. No other Secret is overwritten.
	importedFromAnnotation = "platformbundle.io/imported-from"
	// shortestEmbedded is the length below which a value turns up in a Secret's text by chance.
	shortestEmbedded = 8
	// maxValuesFrom is the API's limit.
	maxValuesFrom = 16
)

// Suspects returns the paths of the values that look secret, sorted.
func Suspects(values manifest.Fields) []string {
	return slices.Sorted(slices.Values(suspects("", values, func(string) bool { return false })))
}

// suspects judges a value by its path and its text, and by whether it is known to be secret.
func suspects(path string, value any, known func(text string) bool) (paths []string) {
	switch value := value.(type) {
	case manifest.Fields:
		if isSecretKey(manifest.Text(value, "name")) && manifest.Text(value, "value") != "" {
			return []string{path} // An environment variable.
		}
		for key, item := range value {
			paths = append(paths, suspects(below(path, key), item, known)...)
		}
	case []any:
		for i, item := range value {
			paths = append(paths, suspects(fmt.Sprintf("%s[%d]", path, i), item, known)...)
		}
	case string:
		if value != "" && (isSecretKey(path) || secretValue.MatchString(value) || known(value)) {
			return []string{path}
		}
	case int64, float64:
		if isSecretKey(path) {
			return []string{path}
		}
	}
	return paths
}

func isSecretKey(key string) bool { return secretKey.MatchString(key) && !secretName.MatchString(key) }

func below(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }

// onlyInSecrets returns a test for the texts that a release has put in a Secret, and in no other object.
func (r *release) onlyInSecrets() func(text string) bool {
	var hidden, open []string
	var objects []manifest.Fields
	for _, object := range r.objects {
		objects = append(objects, object.Fields())
	}
	for _, text := range r.Extras {
		hooks, _ := manifest.Decode("", text) // What cannot be read proves nothing.
		for _, hook := range hooks {
			objects = append(objects, hook.Fields)
		}
	}
	for _, fields := range objects {
		if manifest.IDOf(fields).Is(manifest.Secret) {
			for _, data := range manifest.DataOf(fields) {
				hidden = append(hidden, string(data))
			}
			for _, key := range []string{"data", "stringData"} {
				hidden = slices.AppendSeq(hidden, manifest.Texts(manifest.Map(fields, key)))
			}
			fields = manifest.Map(fields, "metadata")
		}
		open = slices.AppendSeq(open, manifest.Texts(fields))
	}
	return func(text string) bool {
		text = strings.TrimSpace(text)
		has := func(other string) bool {
			return other == text || len(text) >= shortestEmbedded && strings.Contains(other, text)
		}
		return slices.ContainsFunc(hidden, has) && !slices.ContainsFunc(open, has)
	}
}

// splitValues returns two mappings that merge into a release's values, and the paths of what is secret. A list that
// holds a secret goes whole, since lists do not merge.
func (r *release) splitValues() (plain, secret manifest.Fields, paths []string) {
	known := r.onlyInSecrets()
	var take func(path string, from manifest.Fields) manifest.Fields
	take = func(path string, from manifest.Fields) manifest.Fields {
		taken := manifest.Fields{}
		for _, key := range slices.Sorted(maps.Keys(from)) {
			at := below(path, key)
			found := suspects(at, from[key], known)
			inner, isMapping := from[key].(manifest.Fields)
			switch {
			case len(found) == 0:
				continue
			case isMapping && found[0] != at:
				taken[key] = take(at, inner)
				if len(inner) > 0 {
					continue
				}
			default:
				taken[key], paths = from[key], append(paths, at)
			}
			delete(from, key)
		}
		return taken
	}
	plain, _ = manifest.Parse(r.Values) // They were encoded a moment ago.
	secret = take("", plain)
	return plain, secret, paths
}

// valuesSecret is the entry of valuesFrom for a release's secret values.
func (r *release) valuesSecret() v1alpha1.ValuesReference {
	return v1alpha1.ValuesReference{
		Kind:            manifest.Secret.Kind,
		ObjectReference: v1alpha1.ObjectReference{Namespace: r.namespace, Name: r.name + "-imported-values"},
	}
}

// storeSecrets writes the Secrets that the releases' components name. It tells of paths, never of values. It
// fails where a component would get other values than its release's.
func storeSecrets(ctx context.Context, c *kube.Cluster, releases []*release, dryRun bool, result *Result) error {
	if slices.ContainsFunc(releases, (*release).hasValues) {
		result.warn("the values in the bundle do not look secret, but may hold secrets. " +
			"Read them before you commit or apply it")
	}
	for _, r := range releases {
		_, values, paths := r.splitValues()
		if len(paths) == 0 {
			continue
		}
		id, what := manifest.NewID(manifest.Secret, r.namespace, r.valuesSecret().Name), fault.Few(paths, 5, ", ")
		exists, err := false, errors.New("import again without --dry-run")
		if !dryRun {
			exists, err = r.storeSecret(ctx, c, id, values)
		}
		if err == nil {
			result.Stored = append(result.Stored, fmt.Sprintf("%s holds values of %s: %s", id, r, what))
			continue
		}
		err = fmt.Errorf("%s needs %s for %s, and that is not written: %w", r, id, what, err)
		if exists {
			return err
		}
		result.Gaps = append(result.Gaps, err.Error())
	}
	return nil
}

func (r *release) storeSecret(
	ctx context.Context, c *kube.Cluster, id manifest.ID, values manifest.Fields,
) (existed bool, _ error) {
	text, err := exactYAML(values, values)
	if err != nil {
		return false, err
	}
	ref := r.valuesSecret()
	body, _ := json.Marshal(manifest.Fields{ // Strings always encode.
		"apiVersion": "v1", "kind": id.Kind, "stringData": manifest.Fields{ref.GetKey(): string(text)},
		"metadata": manifest.Fields{
			"name": id.Name, "annotations": manifest.Fields{importedFromAnnotation: r.String()},
		},
	})
	existing, err := c.Get(ctx, kube.DataRef(id))
	switch {
	case err != nil:
	case existing == nil:
		_, err = c.Create(ctx, kube.DataRef(id), body)
	case manifest.Text(existing, "metadata", "annotations", importedFromAnnotation) != r.String():
		err = errors.New("another Secret has its name; rename that one, and import again")
	default:
		_, err = c.Patch(ctx, kube.DataRef(id), types.MergePatchType, body)
	}
	return existing != nil, err
}
