package release

import (
	"maps"
	"slices"

	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// SecretValues returns, in order, what is worth hiding of the Secrets that the release has among its objects and hooks,
// but for ordinary words.
func (r *Release) SecretValues() []string {
	var values []string
	for id, data := range r.eachSecret {
		secrets, _ := redact.Rendered(id.Namespace, id.Name, data)
		values = append(values, secrets...)
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// Conceal enters in a set the Secrets that the release has among its objects and hooks.
func (r *Release) Conceal(set *redact.Set) {
	for id, data := range r.eachSecret {
		set.AddSecret(id.Namespace, id.Name, data)
	}
}

func (r *Release) eachSecret(yield func(manifest.ID, map[string][]byte) bool) {
	for _, c := range r.Components() {
		for _, object := range c.withHooks() {
			if object.ID.Is(manifest.Secret) && !yield(object.ID, manifest.DataOf(object.Fields())) {
				return
			}
		}
	}
}

// SecretData returns every value of the Secrets that the release has among its objects and hooks.
func (r *Release) SecretData() []string {
	var values []string
	for _, c := range r.Components() {
		for _, secret := range c.Secrets() {
			for _, value := range manifest.DataOf(secret.Fields()) {
				values = append(values, string(value))
			}
		}
	}
	return values
}

// Holding returns, in order, those of some secrets that the release has in an object or a hook, in any spelling.
func (r *Release) Holding(secrets []string) []string {
	if len(secrets) == 0 {
		return nil
	}
	set, found := redact.Of(secrets...), map[string]bool{}
	for _, c := range r.Components() {
		for _, object := range c.withHooks() {
			if object.ID.Is(manifest.CRD) { // They are most of a release's bytes, and take no values.
				continue
			}
			for text := range manifest.Texts(object.Fields()) {
				for _, secret := range set.Find(text) {
					found[secret] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// withHooks returns the component's hooks, and then its objects.
func (c *Component) withHooks() (all []*manifest.Object) {
	for _, hook := range c.Hooks {
		all = append(all, hook.Object)
	}
	return append(all, c.Objects...)
}

// Secrets returns the Secrets among a component's objects and hooks. A nil Component has none.
func (c *Component) Secrets() map[manifest.ID]*manifest.Object {
	if c == nil {
		return nil
	}
	secrets := map[manifest.ID]*manifest.Object{}
	for _, object := range c.withHooks() {
		if object.ID.Is(manifest.Secret) {
			secrets[object.ID] = object
		}
	}
	return secrets
}
