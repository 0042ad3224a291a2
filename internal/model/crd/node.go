package crd

import (
	"regexp"
	"strconv"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
)

// node is a place in an object, with its schema if it has one.
type node struct {
	path   string
	schema *structural.Structural
	// resource marks the root and embedded resources, whose apiVersion, kind and metadata the schema does not govern.
	resource bool
}

// top returns the root of an object. A nil Schema knows nothing about it.
func (s *Schema) top() node {
	if s == nil {
		return node{resource: true}
	}
	return node{schema: s.root, resource: true}
}

func (n node) field(key string) node {
	path := key
	if n.path != "" {
		path = n.path + "." + key
	}
	if n.schema == nil {
		return node{path: path}
	}
	if property, ok := n.schema.Properties[key]; ok {
		return nodeAt(path, &property)
	}
	return nodeAt(path, mapValues(n.schema))
}

func (n node) item(index int) node {
	path := n.path + "[" + strconv.Itoa(index) + "]"
	if n.schema == nil {
		return node{path: path}
	}
	return nodeAt(path, n.schema.Items)
}

func nodeAt(path string, schema *structural.Structural) node {
	return node{path: path, schema: schema, resource: schema != nil && schema.XEmbeddedResource}
}

// implicit reports whether a field is one that every resource has.
func (n node) implicit(key string) bool {
	return n.resource && (key == "apiVersion" || key == "kind" || key == "metadata")
}

func mapValues(schema *structural.Structural) *structural.Structural {
	if schema.AdditionalProperties == nil {
		return nil
	}
	return schema.AdditionalProperties.Structural
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// anyItem makes a path stand for all items of its lists, so that findings in different objects can be counted together.
func anyItem(path string) string { return listIndex.ReplaceAllString(path, "[*]") }
