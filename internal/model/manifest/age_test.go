package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestWhichCRDIsOlder(t *testing.T) {
	// A CRD is written as its versions, separated by semicolons, each with its name and its properties.
	definition := func(text string) *manifest.Definition {
		var versions []string
		for version := range strings.SplitSeq(text, "; ") {
			name, properties, _ := strings.Cut(version, " ")
			versions = append(versions,
				fmt.Sprintf("{name: %s, served: true, schema: {openAPIV3Schema: {properties: {%s}}}}",
					name, properties))
		}
		return manifest.DefinitionOf(flow(t, "spec: {versions: ["+strings.Join(versions, ", ")+"]}"))
	}
	for _, c := range []struct {
		wanted, live string
		older        bool
	}{
		{"v1 a: {}", "v1 a: {description: new}", false},
		{"v1 a: {}", "v1 a: {}, b: {}", true},
		{"v1 a: {}, b: {}", "v1 a: {}", false},
		{"v1 a: {items: {}}", "v1 a: {items: {properties: {b: {}}}}", true},
		{"v1 a: {enum: [x]}", "v1 a: {enum: [x, z]}", true},
		{"v1 a: {}", "v1 b: {}", true},
		{"v1 a: {}, c: {}", "v1 b: {}", false},
		{"v1beta1 a: {}, b: {}", "v1 a: {}", true},
		{"v1 a: {}", "v1beta1 a: {}, b: {}", false},
		{"v1 a: {}", "v1 a: {}; v2alpha1 a: {}", true},
		{"v1 a: {}, b: {}, c: {}", "v1 a: {}; v1beta1 a: {}", false},
	} {
		if got := definition(c.wanted).OlderThan(definition(c.live)); got != c.older {
			t.Errorf("%q is older than %q: got %t", c.wanted, c.live, got)
		}
	}
}
