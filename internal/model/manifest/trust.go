package manifest

import (
	"encoding/base64"
	"encoding/json"
	"slices"

	"github.com/platformbundle/operator/internal/model/digest"
)

// The names of the trust fields.
const (
	CABundle      = "caBundle"
	FailurePolicy = "failurePolicy"
)

// TrustField is a place for a caBundle or a failurePolicy: the fields that a webhook's own server may set.
type TrustField struct {
	// Key tells the field from the object's other trust fields, and ends in its name.
	Key string
	// Path leads to the field through a managedFields entry.
	Path []string

	parent Fields
	name   string
}

// TrustFields lists the places in an object that can hold a trust field, whether they are filled or not.
func TrustFields(object Fields) []TrustField {
	var found []TrustField
	add := func(owner string, prefix []string, root Fields, path ...string) {
		last := len(path) - 1
		field := TrustField{Key: owner + "/" + path[last], Path: slices.Clone(prefix), parent: root, name: path[last]}
		for _, key := range path {
			field.Path = append(field.Path, "f:"+key)
		}
		if last > 0 {
			field.parent = Map(root, path[:last]...)
		}
		if field.parent != nil {
			found = append(found, field)
		}
	}
	switch KindOf(object).GroupKind() {
	case APIService:
		add("", nil, object, "spec", CABundle)
	case CRD:
		add("", nil, object, "spec", "conversion", "webhook", "clientConfig", CABundle)
	case MutatingWebhooks, ValidatingWebhooks:
		for _, webhook := range Maps(object, "webhooks") {
			name := Text(webhook, "name")
			prefix := WebhookPath(name)
			add(name, prefix, webhook, "clientConfig", CABundle)
			add(name, prefix, webhook, FailurePolicy)
		}
	}
	return found
}

// WebhookPath leads to one webhook of a configuration through a managedFields entry.
func WebhookPath(name string) []string {
	key, _ := json.Marshal(map[string]string{"name": name}) // Strings always encode.
	return []string{"f:webhooks", "k:" + string(key)}
}

// Text returns the field as it is written.
func (f TrustField) Text() string { return Text(f.parent, f.name) }

// Value returns a failurePolicy, or the digest of a caBundle. It is empty for an empty field.
func (f TrustField) Value() string {
	text := f.Text()
	if f.name == CABundle && text != "" {
		return digest.Short([]byte(text))
	}
	return text
}

// Remove takes the field out of its object.
func (f TrustField) Remove() { delete(f.parent, f.name) }

// Set gives the field a value.
func (f TrustField) Set(value string) { f.parent[f.name] = value }

// CABundleValue returns the Value of a caBundle that holds the given PEM.
func CABundleValue(roots []byte) string {
	return digest.Short([]byte(base64.StdEncoding.EncodeToString(roots)))
}
