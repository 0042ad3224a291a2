package apiconvert

import (
	"reflect"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// junctors combine schemas. In v1 their branches may check values, but may not describe them.
var junctors = []string{"allOf", "anyOf", "oneOf", "not"}

// fitJunctors keeps each junctor that v1 can express, and drops the others whole: loosening one branch of a oneOf or
// a not could refuse values that were accepted.
func fitJunctors(n node) {
	if n.is(intOrString) {
		return // The old server demanded a structural schema of whoever used the marker.
	}
	for _, junctor := range junctors {
		switch {
		case n.choosesIntOrString(junctor):
			delete(n.keywords, junctor)
			delete(n.keywords, preserveUnknown)
			n.keywords[intOrString] = true
			n.keepNull()
		case !n.fitBranches(n.keywords, junctor):
			n.lose(junctor)
		}
	}
}

// choosesIntOrString recognises the one choice between types that v1 has a marker for.
func (n node) choosesIntOrString(junctor string) bool {
	integer, text := manifest.Fields{"type": "integer"}, manifest.Fields{"type": "string"}
	choice := n.keywords[junctor]
	return n.typeName() == "" && (junctor == "anyOf" || junctor == "oneOf") &&
		(reflect.DeepEqual(choice, []any{integer, text}) || reflect.DeepEqual(choice, []any{text, integer}))
}

// fitBranches rewrites the branches of a junctor in parent, which check the values that n describes. It reports
// whether they still mean the same.
func (n node) fitBranches(parent manifest.Fields, junctor string) bool {
	if junctor == "not" {
		return n.fitBranch(manifest.Map(parent, junctor))
	}
	misfits := func(branch manifest.Fields) bool { return !n.fitBranch(branch) }
	return !slices.ContainsFunc(manifest.Maps(parent, junctor), misfits)
}

func (n node) fitBranch(branch manifest.Fields) bool {
	dropUnknownKeywords(n.child("", branch))
	for _, keyword := range sortedKeys(branch) {
		if !n.fitBranchKeyword(branch, keyword) {
			return false
		}
	}
	return true
}

func (n node) fitBranchKeyword(branch manifest.Fields, keyword string) bool {
	switch value := branch[keyword]; {
	case isUnsupported(keyword, value):
		return false
	case keyword == "description", keyword == "title", keyword == "nullable", keyword == additional && value == true:
		delete(branch, keyword)
	case keyword == "type":
		return take(branch, keyword) == n.typeName() // The node's own type makes it redundant.
	case keyword == "items":
		return n.fitNested("[]", manifest.Map(branch, keyword), keyword)
	case keyword == "properties":
		return n.fitBranchProperties(manifest.Map(branch, keyword))
	case slices.Contains(junctors, keyword):
		return n.fitBranches(branch, keyword)
	case keyword == "default", keyword == additional, strings.HasPrefix(keyword, "x-kubernetes-"):
		return false
	}
	return true
}

func (n node) fitBranchProperties(properties manifest.Fields) bool {
	return !slices.ContainsFunc(sortedKeys(properties), func(name string) bool {
		fill(properties, manifest.Fields{}, name)
		return name == "metadata" || !n.fitNested("."+name, manifest.Map(properties, name), "properties", name)
	})
}

// fitNested fits the part of a branch that checks a child of n. v1 wants that child declared outside the junctor too.
// That cannot be done beside additionalProperties, and a schema that prunes was structural already.
func (n node) fitNested(step string, branch manifest.Fields, path ...string) bool {
	if n.keepUnknown && (n.keywords[additional] == nil || n.keywords[additional] == true) {
		fill(n.keywords, manifest.Fields{}, path...)
	}
	declared := manifest.Map(n.keywords, path...)
	return (declared != nil || !n.keepUnknown) && n.child(step, declared).fitBranch(branch)
}
