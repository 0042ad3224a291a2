package build

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// storedValues returns an item's values as its render keeps them. secrets returns all that the build has read.
func (it *item) storedValues(secrets func() *redact.Set) release.Values {
	if it.missing != nil && it.current != nil {
		return it.current.Values // It keeps that render for now.
	}
	stored := release.Values{Plain: cmp.Or(string(it.values), "{}")}
	if !it.component.ReadsSecrets {
		return stored
	}
	values, _ := manifest.Parse([]byte(stored.Plain)) // They have just been encoded.
	for _, file := range it.secretFiles {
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
	r := p.newRun(ctx, c, request)
	values = map[string]release.Values{}
	known := func() *redact.Set { return redact.Of(r.references.secretValues()...) }
	for _, it := range r.newItems() {
		if it.current == nil || r.gatherValues(ctx, it) != nil || len(r.concealLookedUp(ctx, it.current)) > 0 {
			continue
		}
		if it.current.Given == it.input(it.current.Content) {
			values[it.spec.Name] = it.storedValues(known)
		}
	}
	return values, r.references.secretValues()
}
