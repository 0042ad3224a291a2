// Package crd reasons about CustomResourceDefinitions and their objects without a cluster. Every CRD is at v1, and no
// input is changed.
package crd

import (
	"encoding/json"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/version"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// oldestFormats limits the string formats that are checked to those that every server knows. A server ignores the rest.
var oldestFormats = version.MajorMinor(1, 30)

// Schema is one version of a CRD, as the API server applies it. It is safe for concurrent use.
type Schema struct {
	// Version is the version's name.
	Version string

	root   *structural.Structural
	values validation.SchemaValidator
	// rules is compiled on first use, which can take a second. It returns nil if there are none.
	rules func() *cel.Validator
	// unpruned is spec.preserveUnknownFields, which survives in CRDs that were created at v1beta1.
	unpruned          bool
	statusSubresource bool
}

// SchemaOf returns a version's schema. It returns nil if there is no such version, or its schema is not structural.
func SchemaOf(definition manifest.Fields, name string) *Schema {
	entry := versionNamed(definition, name)
	props := decodeProps(manifest.Map(entry, "schema", "openAPIV3Schema"))
	if props == nil {
		return nil
	}
	keepCertain(props)
	root, err := structural.NewStructural(props)
	if err != nil || len(structural.ValidateStructural(nil, root)) > 0 {
		return nil
	}
	values, _, err := validation.NewSchemaValidatorForVersion(props, oldestFormats)
	if err != nil {
		return nil
	}
	return &Schema{
		Version: name, root: root, values: values,
		rules: sync.OnceValue(func() *cel.Validator {
			return cel.NewValidator(root, true, celconfig.PerCallLimit)
		}),
		unpruned:          manifest.Get[bool](definition, "spec", "preserveUnknownFields"),
		statusSubresource: manifest.Map(entry, "subresources", "status") != nil,
	}
}

func decodeProps(schema manifest.Fields) *apiextensions.JSONSchemaProps {
	var external apiextensionsv1.JSONSchemaProps
	var props apiextensions.JSONSchemaProps
	data, err := json.Marshal(schema)
	if schema == nil || err != nil || kjson.Unmarshal(data, &external) != nil ||
		apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &props, nil) != nil {
		return nil
	}
	return &props
}

// keepCertain removes from a schema what cannot be judged offline, or not without quoting a value.
func keepCertain(props *apiextensions.JSONSchemaProps) {
	if props == nil {
		return
	}
	props.Description = ""
	if props.Type == "integer" || props.Type == "number" {
		props.Format = "" // Whether a server holds numbers to their format depends on its version.
	}
	// A rule with an optional oldSelf may refuse to create what it allows to exist.
	props.XValidations = slices.DeleteFunc(props.XValidations, func(rule apiextensions.ValidationRule) bool {
		return rule.OptionalOldSelf != nil && *rule.OptionalOldSelf
	})
	for i := range props.XValidations {
		props.XValidations[i].MessageExpression = ""
	}
	eachChild(props, keepCertain)
}

func eachChild(props *apiextensions.JSONSchemaProps, visit func(*apiextensions.JSONSchemaProps)) {
	for name, child := range props.Properties {
		visit(&child)
		props.Properties[name] = child
	}
	for _, branches := range [][]apiextensions.JSONSchemaProps{props.AllOf, props.AnyOf, props.OneOf} {
		for i := range branches {
			visit(&branches[i])
		}
	}
	if props.Items != nil {
		visit(props.Items.Schema)
	}
	if props.AdditionalProperties != nil {
		visit(props.AdditionalProperties.Schema)
	}
}

// coerced returns a copy of an object as the server would decode it: pruned, then defaulted.
func (s *Schema) coerced(object manifest.Fields) manifest.Fields {
	object = runtime.DeepCopyJSON(object)
	if !s.unpruned {
		pruning.Prune(object, s.root, true)
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(object, s.root)
	defaulting.Default(object, s.root)
	return object
}
