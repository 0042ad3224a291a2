package crd

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// Validator checks custom resources against their CRD. It is safe for concurrent use.
type Validator struct {
	served map[string]func() *Schema
}

// NewValidator is cheap: a version's schema is built when it is first needed, so definition must not change afterwards.
func NewValidator(definition manifest.Fields) *Validator {
	v := &Validator{served: map[string]func() *Schema{}}
	for _, name := range manifest.DefinitionOf(definition).Served {
		v.served[name] = sync.OnceValue(func() *Schema { return SchemaOf(definition, name) })
	}
	return v
}

// Validate returns what a server-side apply that creates the object would be refused for, admission aside. Each finding
// is "path: why" and quotes no value of the object; they are sorted. What is uncertain is left to the server, as is
// everything when the schema cannot be built or the version is not served.
func (v *Validator) Validate(object manifest.Fields) []string {
	s := v.schemaFor(object)
	if s == nil {
		return nil
	}
	created := s.coerced(object)
	if s.statusSubresource {
		delete(created, "status")
	}
	return tidy(slices.Concat(s.unknownFields(object), s.metadataFindings(created), s.findings(created)))
}

// Stored returns a copy of an object as the server would store it: pruned, and with its defaults. It returns the object
// itself if its version is not served.
func (v *Validator) Stored(object manifest.Fields) manifest.Fields {
	if s := v.schemaFor(object); s != nil {
		return s.coerced(object)
	}
	return object
}

func (v *Validator) schemaFor(object manifest.Fields) *Schema {
	if build := v.served[manifest.KindOf(object).Version]; build != nil {
		return build()
	}
	return nil
}

// findings validates a coerced object.
func (s *Schema) findings(object manifest.Fields) []string {
	ctx := context.Background() // Rules are bounded by their cost.
	errs := slices.Concat(
		validation.ValidateCustomResource(nil, object, s.values),
		objectmeta.Validate(ctx, nil, object, s.root, false),
		listtype.ValidateListSetsAndMaps(nil, s.root, object),
	)
	found := describeAll(errs, describe)
	if !slices.ContainsFunc(errs, blocksRules) && s.rules() != nil {
		broken, _ := s.rules().Validate(ctx, nil, s.root, object, nil, celconfig.RuntimeCELCostBudget)
		found = append(found, describeAll(broken, describeRule)...)
	}
	return found
}

// blocksRules: rules assume an object of the right shape and size, and the server runs none on any other.
func blocksRules(err *field.Error) bool {
	return slices.Contains([]field.ErrorType{
		field.ErrorTypeNotSupported, field.ErrorTypeRequired,
		field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid,
	}, err.Type)
}

// metadataFindings checks the metadata of a coerced object and of the resources that it embeds, and coerces it too.
func (s *Schema) metadataFindings(object manifest.Fields) []string {
	malformed, unknown := objectmeta.CoerceWithOptions(nil, object, s.root,
		true, objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
	if malformed != nil {
		return []string{malformed.Field + ": " + undecodable}
	}
	var found []string
	for _, path := range unknown {
		found = append(found, path+": "+unknownField)
	}
	if meta, ok, err := objectmeta.GetObjectMeta(object, false); ok && err == nil {
		errs := metavalidation.ValidateObjectMeta(meta, meta.Namespace != "",
			metavalidation.NameIsDNSSubdomain, field.NewPath("metadata"))
		found = append(found, describeAll(errs, describe)...)
	}
	return found
}

func tidy(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}
