package customize

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	yamlstream "go.yaml.in/yaml/v2"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// edit is a parsed patch.
type edit interface {
	// apply returns a changed copy of object, or nil to drop it. Its warnings complete a sentence that starts with the
	// object's name. Its error gives the remedy. Neither quotes a value of the object.
	apply(object manifest.Fields) (patched manifest.Fields, warnings []string, err error)
}

// Patch applies patches in order, each to the result of those before it, and changes none of its arguments. Scopes are
// not known yet, so a target sees any object that names no namespace as in defaultNamespace.
func Patch(
	documents []manifest.Document, patches []v1alpha1.Patch, defaultNamespace string,
) (kept []manifest.Document, warnings []string, faults []*fault.Fault) {
	p := patcher{documents: slices.Clone(documents), namespace: defaultNamespace}
	for i, patch := range patches {
		p.run(fmt.Sprintf("patches[%d]", i), patch)
	}
	return p.documents, p.warnings, p.faults
}

type patcher struct {
	documents []manifest.Document
	namespace string
	warnings  []string
	faults    []*fault.Fault
}

func (p *patcher) run(place string, patch v1alpha1.Patch) {
	change, err := parse(patch.Patch)
	err = cmp.Or(CheckTarget(patch.Target), err)
	if err != nil {
		p.faults = append(p.faults, invalidf("%s: %v", place, err))
		return
	}
	matched := false
	for i := range p.documents {
		if p.selects(patch.Target, p.documents[i].Fields) {
			matched = true
			p.change(place, change, &p.documents[i])
		}
	}
	if !matched {
		p.warnings = append(p.warnings, place+" matches no object; correct its target, or remove it")
	}
	p.documents = slices.DeleteFunc(p.documents, func(d manifest.Document) bool { return d.Fields == nil })
}

func (p *patcher) selects(target v1alpha1.Target, object manifest.Fields) bool {
	id := manifest.IDOf(object)
	id.Namespace = cmp.Or(id.Namespace, p.namespace)
	if _, pattern := GeneratedName(id); pattern != "" && pattern == target.Name {
		id.Name = pattern
	}
	return Matches(target, id, manifest.TextMap(object, "metadata", "labels"))
}

// change leaves the document as it is if the edit fails.
func (p *patcher) change(place string, change edit, document *manifest.Document) {
	id := manifest.IDOf(document.Fields)
	patched, warnings, err := change.apply(document.Fields)
	if err != nil {
		p.faults = append(p.faults, invalidf("%s cannot be applied to %s: %v", place, id, err))
		return
	}
	document.Fields = patched
	for _, warning := range warnings {
		p.warnings = append(p.warnings, id.String()+" "+warning)
	}
}

// parse tells the kind of a patch by its shape.
func parse(text string) (edit, error) {
	data, err := yaml.YAMLToJSONStrict([]byte(text))
	switch {
	case err != nil:
		return nil, fmt.Errorf("the patch is not valid YAML (%s); correct it",
			fault.Clip(strings.Join(strings.Fields(err.Error()), " "), 200))
	case goesOn(text):
		return nil, errors.New("the patch has more than one YAML document; give each an entry of its own in patches")
	case bytes.HasPrefix(data, []byte("[")):
		return parseOperations(data)
	case bytes.HasPrefix(data, []byte("{")):
		return parseMerge(data)
	}
	return nil, errors.New("the patch is neither a list nor a map; " +
		"write a list of JSON patch operations, or a part of the object")
}

// goesOn reports whether anything follows the first document, which the conversion to JSON would ignore.
func goesOn(text string) bool {
	decoder := yamlstream.NewDecoder(strings.NewReader(text))
	for first := true; ; first = false {
		var document any
		if err := decoder.Decode(&document); err != nil {
			return !errors.Is(err, io.EOF)
		}
		if !first && document != nil {
			return true
		}
	}
}
