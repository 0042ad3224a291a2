// Apidocs writes the API reference, and the JSON schemas for editors, from the CRDs that its arguments name. Run it as
// `make generate`.
package main

import (
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

// props is a node of a CRD's schema.
type props = apiextensionsv1.JSONSchemaProps

// api is the one version of a CRD.
type api struct {
	apiVersion, kind string
	root             props
}

func main() {
	reference := flag.String("reference", "", "the Markdown file to write")
	schemas := flag.String("schemas", "", "the folder to write the JSON schemas to")
	flag.Parse()
	if err := run(flag.Args(), *reference, *schemas); err != nil {
		fmt.Fprintln(os.Stderr, "apidocs:", err)
		os.Exit(1)
	}
}

func run(crdFiles []string, referenceFile, schemaDir string) error {
	var apis []api
	for _, file := range crdFiles {
		a, err := readAPI(file)
		if err != nil {
			return err
		}
		schema, err := a.jsonSchema()
		if err != nil {
			return err
		}
		name := strings.ToLower(a.kind) + "-" + path.Base(a.apiVersion) + ".json"
		if err := os.WriteFile(filepath.Join(schemaDir, name), schema, 0o644); err != nil {
			return err
		}
		apis = append(apis, a)
	}
	return os.WriteFile(referenceFile, []byte(referenceOf(apis)), 0o644)
}

func readAPI(file string) (api, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return api{}, err
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.UnmarshalStrict(data, &crd); err != nil {
		return api{}, fmt.Errorf("reading %s: %w", file, err)
	}
	versions := crd.Spec.Versions
	if len(versions) != 1 || versions[0].Schema == nil {
		return api{}, fmt.Errorf("%s must have exactly one version, with a schema", file)
	}
	return api{apiVersion: crd.Spec.Group + "/" + versions[0].Name, kind: crd.Spec.Names.Kind, root: *versions[0].Schema.OpenAPIV3Schema}, nil
}
