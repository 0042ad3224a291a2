package keep

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// field is a scalar of an object. That of a Secret's key is decoded, and only a string can be set.
type field struct {
	object     manifest.ID
	apiVersion string
	// path is the same for the same field of another form of the object.
	path string
	text string
	set  func(string)
}

// address is the same for the same field of another form of an object.
type address struct {
	object manifest.ID
	path   string
}

func (f field) address() address { return address{object: f.object, path: f.path} }

const keyPrefix = "/data/"

// key returns the key of a Secret that the field is, or nothing.
func (f field) key() string {
	if key, found := strings.CutPrefix(f.path, keyPrefix); found && f.object.Is(manifest.Secret) {
		return key
	}
	return ""
}

// inPods reports whether the field is in a workload's pod template.
func (f field) inPods() bool {
	return manifest.IsWorkload(f.object) && strings.Contains(f.path, "/spec/template/")
}

// restartsPods reports whether the field is an annotation of a workload's pods. What is random there has no other use
// than to have them replaced.
func (f field) restartsPods() bool {
	return !f.object.Is(manifest.Secret) && strings.Contains(f.path, "/template/metadata/annotations/")
}

// fieldsOf lists the fields of an object, in a fixed order. Of a CRD it lists only what concerns its webhook.
func fieldsOf(id manifest.ID, object manifest.Fields) []field {
	w := walker{object: id, apiVersion: manifest.Text(object, "apiVersion")}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		switch {
		case name == "status":
		case name == "spec" && w.object.Is(manifest.CRD):
			w.walk("/spec/conversion", manifest.Map(object, "spec", "conversion"), nil)
		case w.object.Is(manifest.Secret) && (name == "data" || name == "stringData"):
			w.walkKeys(object, name)
		default:
			w.walk("/"+name, object[name], func(text string) { object[name] = text })
		}
	}
	return w.fields
}

type walker struct {
	object     manifest.ID
	apiVersion string
	fields     []field
}

func (w *walker) walk(path string, value any, set func(string)) {
	switch value := value.(type) {
	case string:
		found := field{object: w.object, apiVersion: w.apiVersion, path: path, text: value, set: set}
		w.fields = append(w.fields, found)
	case int64, bool:
		w.walk(path, fmt.Sprint(value), func(string) {})
	case manifest.Fields:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			w.walk(path+"/"+name, value[name], func(text string) { value[name] = text })
		}
	case []any:
		for i, item := range value {
			fields, _ := item.(manifest.Fields)
			name := cmp.Or(manifest.Text(fields, "name"), strconv.Itoa(i))
			w.walk(path+"/"+name, item, func(text string) { value[i] = text })
		}
	}
}

func (w *walker) walkKeys(secret manifest.Fields, section string) {
	keys := manifest.Map(secret, section)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		text, _ := keys[key].(string)
		decoded, err := base64.StdEncoding.DecodeString(text)
		switch {
		case section == "stringData":
			w.walk(keyPrefix+key, text, func(text string) { keys[key] = text })
		case err == nil && manifest.Map(secret, "stringData")[key] == nil:
			w.walk(keyPrefix+key, string(decoded), func(text string) { keys[key] = encode(text) })
		}
	}
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// texts holds the fields of some objects.
type texts map[manifest.ID]map[string]string

func textsOf(fields []field) texts {
	all := texts{}
	for _, f := range fields {
		if all[f.object] == nil {
			all[f.object] = map[string]string{}
		}
		all[f.object][f.path] = f.text
	}
	return all
}

// of returns the text of the same field, or nothing.
func (t texts) of(f field) string { return t[f.object][f.path] }

// KeysOf returns the decoded keys of a Secret, rendered or live.
func KeysOf(secret manifest.Fields) map[string]string {
	keys := map[string]string{}
	for _, f := range fieldsOf(manifest.IDOf(secret), secret) {
		if f.key() != "" {
			keys[f.key()] = f.text
		}
	}
	return keys
}
