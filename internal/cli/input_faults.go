package cli

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/offline"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// admit checks a bundle against the CRD. It looks the lines of faults up in file, the text that holds document.
func admit(document manifest.Document, file []byte) candidate {
	c := candidate{Document: document, name: manifest.IDOf(document.Fields).Name}
	findings := wrongType(bundleKind)
	if manifest.KindOf(document.Fields) == v1alpha1.GroupVersion.WithKind(bundleKind) {
		c.bundle, findings = offline.Admit(document.Fields)
	}
	c.faults = locateFindings(document, file, findings)
	return c
}

func wrongType(kind string) (findings []string) {
	return []string{fmt.Sprintf("apiVersion: write `apiVersion: %s` and `kind: %s`", v1alpha1.GroupVersion, kind)}
}

// locateFindings makes a fault, with its line, of each of the CRD's findings.
func locateFindings(document manifest.Document, file []byte, findings []string) (faults []*fault.Fault) {
	for _, finding := range findings {
		place := locateFinding(document, file, finding)
		for _, w := range findingWordings {
			finding = w.pattern.ReplaceAllString(finding, w.wording)
		}
		faults = append(faults, fault.Invalidf(v1alpha1.ReasonManifestInvalid, "%s: %s", place, finding))
	}
	return faults
}

// locateFinding is given a text that starts with a field's path.
func locateFinding(document manifest.Document, file []byte, finding string) manifest.Origin {
	path, _, _ := strings.Cut(finding, ": ")
	place := locate(document.Origin, file, path)
	if place == document.Origin { // A field that is missing is looked for in its parent.
		place = locate(place, file, path[:max(strings.LastIndex(path, "."), 0)])
	}
	return place
}

// findingWordings give a remedy to the usual slips in YAML.
var findingWordings = []struct {
	pattern *regexp.Regexp
	wording string
}{
	{regexp.MustCompile(`: unknown field$`), "$0: remove it, or correct its spelling or indentation"},
	{regexp.MustCompile(`must be of type string$`), "must be text: put its value in quotes"},
	{regexp.MustCompile(`must be of type boolean$`), "must be true or false, without quotes"},
	{regexp.MustCompile(`must be of type integer$`), "must be a whole number, without quotes"},
	{regexp.MustCompile(`must be of type array$`), "must be a list: start each item with a dash"},
	{regexp.MustCompile(`must be of type object$`), "must be a mapping of keys to values"},
	{regexp.MustCompile(`should match .*\(ms\|s\|m\|h\).*`), "is not a duration: write one such as 90s, 10m or 48h"},
	{regexp.MustCompile(`, regex used for validation is .*`), ")"},
}

var pathStep = regexp.MustCompile(`[^.\[\]]+`)

// locate returns the place of a field of the document at origin, or origin if it cannot be found.
func locate(origin manifest.Origin, file []byte, path string) manifest.Origin {
	for decoder := yaml.NewDecoder(bytes.NewReader(file)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return origin
		}
		if len(document.Content) > 0 && document.Content[0].Line == origin.Line {
			if line := lineOf(document.Content[0], origin.Line, pathStep.FindAllString(path, -1)); line > 0 {
				origin.Line = line
			}
			return origin
		}
	}
}

// lineOf follows steps from a node whose key is on keyLine. It returns 0 if they lead nowhere.
func lineOf(node *yaml.Node, keyLine int, steps []string) int {
	if len(steps) == 0 {
		return keyLine
	}
	for i, child := range node.Content {
		switch {
		case node.Kind == yaml.MappingNode && i%2 == 0 && child.Value == steps[0]:
			return lineOf(node.Content[i+1], child.Line, steps[1:])
		case node.Kind == yaml.SequenceNode && steps[0] == strconv.Itoa(i):
			return lineOf(child, child.Line, steps[1:])
		}
	}
	return 0
}
