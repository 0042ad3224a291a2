package manifest

import (
	"bytes"
	"errors"
	"regexp"
	"slices"

	yamlv2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"
)

// MaxAliasWeight bounds what aliases add to YAML that is parsed outside a worker. No object that the API server takes
// is larger.
const MaxAliasWeight = 4 << 20

// AliasWeight estimates the bytes that the aliases in a YAML text add, and stops counting above limit. It expands
// none: the decoder limits only how many nodes aliases repeat, and works through a long scalar again for each.
func AliasWeight(text []byte, limit int) int {
	if !mayHaveAlias(text) {
		return 0
	}
	s := scale{limit: limit, anchors: map[*yaml.Node]int{}}
	// Only version 3 of the library gives nodes, and version 2 does the decoding.
	nodes, decoder := yaml.NewDecoder(bytes.NewReader(text)), yamlv2.NewDecoder(bytes.NewReader(text))
	for s.added <= limit {
		// A type error is about a scalar that looks like null. After any other, nothing more would be decoded.
		err := decoder.Decode(new(skipped))
		if _, mistyped := errors.AsType[*yamlv2.TypeError](err); err != nil && !mistyped {
			break
		}
		var document yaml.Node
		if nodes.Decode(&document) != nil {
			return limit + 1 // What cannot be weighed is not safe to decode.
		}
		s.weigh(&document)
	}
	return s.added
}

var anchorName, aliasName = regexp.MustCompile(`&[\w-]+`), regexp.MustCompile(`\*[\w-]+`)

// mayHaveAlias looks for one name after both signs. The signs alone are in most CRDs, in their rules and patterns.
func mayHaveAlias(text []byte) bool {
	const enough = 1000
	anchors, aliases := anchorName.FindAll(text, enough), aliasName.FindAll(text, enough)
	if len(anchors) == 0 || len(aliases) == 0 {
		return false
	}
	return max(len(anchors), len(aliases)) == enough || slices.ContainsFunc(aliases, func(alias []byte) bool {
		return slices.ContainsFunc(anchors, func(anchor []byte) bool { return bytes.Equal(alias[1:], anchor[1:]) })
	})
}

// skipped has a document parsed and not decoded.
type skipped struct{}

func (*skipped) UnmarshalYAML(func(any) error) error { return nil }

type scale struct {
	limit, added int
	anchors      map[*yaml.Node]int
}

func (s *scale) weigh(node *yaml.Node) int {
	const overhead = 16
	if node.Kind == yaml.AliasNode {
		// An alias within its own anchor weighs nothing here. The decoder refuses it.
		s.added = min(s.added+s.anchors[node.Alias], s.limit+1)
		return s.anchors[node.Alias]
	}
	weight := overhead + len(node.Value)
	for _, child := range node.Content {
		weight = min(weight+s.weigh(child), s.limit+1)
	}
	if node.Anchor != "" {
		s.anchors[node] = weight
	}
	return weight
}
