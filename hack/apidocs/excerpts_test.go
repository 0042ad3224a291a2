package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// notAnExcerpt matches a whole object, its metadata, and an example whose first line says where else it belongs.
var notAnExcerpt = regexp.MustCompile(`\A(#|apiVersion:|metadata:)`)

// surroundings are the specs of which an excerpt may be a part: each is completed by the excerpt's fields.
var surroundings = []string{
	`{phases: [{name: a, components: [{name: a, source: {inline: a}}]}], %s}`,
	`{phases: [{name: a, components: [{name: a, source: {inline: a}, %s}]}]}`,
	`{phases: [{name: a, components: [{name: a, %s}]}]}`,
	`{phases: [{name: a, components: [{%s}]}]}`,
	`{phases: [{name: a, components: [{name: a, source: {inline: a}}]}],
	  certificates: [{name: a, namespace: a, secretName: a, %s}]}`,
}

// fleetSurroundings are to a fleet what surroundings are to a bundle.
var fleetSurroundings = []string{
	`{clusters: {namespace: a}, bundle: {phases: [{name: a, components: [{name: a, source: {inline: a}}]}]}, %s}`,
	`{bundle: {phases: [{name: a, components: [{name: a, source: {inline: a}}]}]}, %s}`,
	`{clusters: {namespace: a}, %s}`,
}

// checkExcerpt passes fields that are valid in a spec, a component or a certificate.
func checkExcerpt(validate func(string) error, excerpt string) error {
	data, err := yaml.YAMLToJSONStrict([]byte(excerpt))
	if err != nil {
		return err
	}
	object := strings.Trim(string(data), "[]")
	if spec, ok := strings.CutPrefix(object, `{"spec":`); ok {
		object = spec[:len(spec)-1]
	}
	const whole = `{apiVersion: platformbundle.io/v1alpha1, kind: %s, metadata: {name: a}, spec: %s}`
	var refusals []error
	for kind, specs := range map[string][]string{"PlatformBundle": surroundings, "PlatformFleet": fleetSurroundings} {
		for _, spec := range specs {
			err := validate(fmt.Sprintf(whole, kind, fmt.Sprintf(spec, object[1:len(object)-1])))
			if err == nil {
				return nil
			}
			refusals = append(refusals, err)
		}
	}
	return errors.Join(refusals...)
}

func TestExcerptsPassTheSchema(t *testing.T) {
	validate := newValidator(t)
	if checkExcerpt(validate, "ignore: [{manager: [tuner]}]") == nil {
		t.Error("a misspelt field passes")
	}
	checked := 0
	for _, page := range must(filepath.Glob(root + "/docs/*.md")) {
		for _, match := range exampleBlock.FindAllStringSubmatch(string(must(os.ReadFile(page))), -1) {
			if match[2] == "" || notAnExcerpt.MatchString(strings.TrimSpace(match[2])) {
				continue
			}
			checked++
			if err := checkExcerpt(validate, match[2]); err != nil {
				t.Errorf("%s:\n%s%v", page, match[2], err)
			}
		}
	}
	if checked == 0 {
		t.Error("the docs have no excerpt")
	}
}
