package build

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// storedValues returns the values as a render keeps them. secrets returns all that the build has read.
func (in *inputs) storedValues(readsSecrets bool, secrets func() *redact.Set) release.Values {
	stored := release.Values{Plain: cmp.Or(string(in.values), "{}")}
	if !readsSecrets {
		return stored
	}
	values, _ := manifest.Parse([]byte(stored.Plain)) // They have just been encoded.
	for _, file := range in.secretFiles {
		maskKeys(values, file)
	}
	masked, _ := json.Marshal(maskTexts(values, secrets()))
	stored.Masked = string(masked)
	return stored
}

// maskKeys hides each value that a file has a key for, however short it is.
func maskKeys(values, file manifest.Fields) {
	for key := range file {
		switch below := manifest.Map(values, key); {
		case below != nil:
			maskKeys(below, manifest.Map(file, key))
		case values[key] != nil:
			values[key] = redact.Marker
		}
	}
}

// maskTexts hides the secrets that variables have brought in.
func maskTexts(value any, secrets *redact.Set) any {
	switch typed := value.(type) {
	case manifest.Fields:
		masked := make(manifest.Fields, len(typed))
		for key, item := range typed {
			masked[secrets.Text(key)] = maskTexts(item, secrets)
		}
		return masked
	case []any:
		for i, item := range typed {
			typed[i] = maskTexts(item, secrets)
		}
	case string:
		return secrets.Text(typed)
	case int64, float64:
		if text, _ := json.Marshal(typed); secrets.Has(string(text)) {
			return redact.Marker
		}
	}
	return value
}

// RecoverValues is for a render that was stored without its values, which is Request.Current. It returns, by component,
// those of the spec that the render was made from, and what their Secrets hold. It reads no source.
func (p *Pipeline) RecoverValues(
	ctx context.Context, c Cluster, request Request,
) (values map[string]release.Values, secrets []string) {
	references := newReferences(c, p.Reserved)
	reader := &valuesReader{spec: request.Spec, references: references}
	live := &liveReader{cluster: c, references: references}
	values = map[string]release.Values{}
	for _, it := range slices.Concat(newItems(request)...) {
		if it.past.current == nil {
			continue
		}
		in, err := reader.read(ctx, it.spec, &it.past)
		if err != nil {
			continue
		}
		unread := live.concealLookedUp(ctx, it.past.current)
		if len(unread) == 0 && in.gave(it.past.current) {
			values[it.spec.Name] = in.storedValues(it.component.ReadsSecrets, references.secretSet)
		}
	}
	return values, references.secretValues()
}
