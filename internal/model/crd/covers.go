package crd

import (
	"cmp"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
)

// Covers reports whether s is sure to keep and accept whatever old does, so that no object needs looking at. It says
// no when in doubt, and when either is nil.
func (s *Schema) Covers(old *Schema) bool {
	return s != nil && old != nil && (s.unpruned || !old.unpruned) && covers(s.root, old.root)
}

func covers(s, old *structural.Structural) bool {
	if s == nil || old == nil {
		return s == old
	}
	return coversShape(s, old) && coversProperties(s, old) &&
		covers(s.Items, old.Items) && covers(mapValues(s), mapValues(old)) &&
		coversRules(s.XValidations, old.XValidations) && coversValues(s.ValueValidation, old.ValueValidation)
}

func coversShape(s, old *structural.Structural) bool {
	anyList := s.XListType == nil || *s.XListType == "atomic"
	return s.Type == old.Type && s.XIntOrString == old.XIntOrString && s.XEmbeddedResource == old.XEmbeddedResource &&
		(s.Nullable || !old.Nullable) && (s.XPreserveUnknownFields || !old.XPreserveUnknownFields) &&
		(s.AdditionalProperties == nil) == (old.AdditionalProperties == nil) &&
		(anyList || reflect.DeepEqual(s.XListType, old.XListType) && slices.Equal(s.XListMapKeys, old.XListMapKeys))
}

func coversProperties(s, old *structural.Structural) bool {
	for name, before := range old.Properties {
		if after, ok := s.Properties[name]; !ok || !covers(&after, &before) {
			return false
		}
	}
	// Where unknown fields were kept, a new property may meet a value of any type.
	return len(s.Properties) == len(old.Properties) || !old.XPreserveUnknownFields && old.AdditionalProperties == nil
}

func coversRules(rules, old apiextensionsv1.ValidationRules) bool {
	return subset(rules, old, func(a, b apiextensionsv1.ValidationRule) bool { return a.Rule == b.Rule })
}

func coversValues(s, old *structural.ValueValidation) bool {
	if s == nil {
		return true
	}
	old = cmp.Or(old, &structural.ValueValidation{})
	sameJSON := func(a, b structural.JSON) bool { return reflect.DeepEqual(a, b) }
	return coversBounds(s, old) &&
		subset(s.Required, old.Required, func(a, b string) bool { return a == b }) &&
		(len(s.Enum) == 0 || len(old.Enum) > 0 && subset(old.Enum, s.Enum, sameJSON)) &&
		unsetOrSame(s.Format, old.Format) && unsetOrSame(s.Pattern, old.Pattern) &&
		unsetOrSame(s.MultipleOf, old.MultipleOf) && unsetOrSame(s.UniqueItems, old.UniqueItems) &&
		unsetOrSame(s.AllOf, old.AllOf) && unsetOrSame(s.AnyOf, old.AnyOf) &&
		unsetOrSame(s.OneOf, old.OneOf) && unsetOrSame(s.Not, old.Not)
}

func coversBounds(s, old *structural.ValueValidation) bool {
	return noLower(s.Maximum, old.Maximum) && noHigher(s.Minimum, old.Minimum) &&
		unsetOrSame(s.ExclusiveMaximum, old.ExclusiveMaximum) &&
		unsetOrSame(s.ExclusiveMinimum, old.ExclusiveMinimum) &&
		noLower(s.MaxLength, old.MaxLength) && noHigher(s.MinLength, old.MinLength) &&
		noLower(s.MaxItems, old.MaxItems) && noHigher(s.MinItems, old.MinItems) &&
		noLower(s.MaxProperties, old.MaxProperties) && noHigher(s.MinProperties, old.MinProperties)
}

func noLower[T cmp.Ordered](bound, old *T) bool { return bound == nil || old != nil && *bound >= *old }

func noHigher[T cmp.Ordered](bound, old *T) bool { return bound == nil || old != nil && *bound <= *old }

func unsetOrSame[T any](constraint, old T) bool {
	return reflect.ValueOf(constraint).IsZero() || reflect.DeepEqual(constraint, old)
}

func subset[T any](some, all []T, same func(a, b T) bool) bool {
	return !slices.ContainsFunc(some, func(a T) bool {
		return !slices.ContainsFunc(all, func(b T) bool { return same(a, b) })
	})
}
