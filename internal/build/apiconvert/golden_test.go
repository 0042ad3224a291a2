package apiconvert

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/internal/model/manifest"
)

var update = flag.Bool("update", false, "rewrite testdata/converted")

// The golden files hold each converted fixture below its differences.
func TestOutputMatchesGoldenFiles(t *testing.T) {
	for _, file := range fixtureFiles(t) {
		t.Run(file, func(t *testing.T) {
			g := NewWithT(t)
			var out strings.Builder
			for _, object := range read(t, "testdata", "old", file) {
				out.WriteString("---\n")
				for _, difference := range mustConvert(t, object) {
					fmt.Fprintf(&out, "# %s\n", difference)
				}
				data, err := yaml.Marshal(object)
				g.Expect(err).NotTo(HaveOccurred())
				out.Write(data)
			}
			golden := filepath.Join("testdata", "converted", file)
			if *update {
				g.Expect(os.WriteFile(golden, []byte(out.String()), 0o644)).To(Succeed())
			}
			want, err := os.ReadFile(golden)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(out.String()).To(BeComparableTo(string(want)))
		})
	}
}

func TestEveryRemovedAPIHasAFixture(t *testing.T) {
	covered := map[schema.GroupVersionKind]bool{}
	for _, object := range fixtures(t) {
		covered[manifest.KindOf(object)] = true
	}
	for kind := range successors {
		if !covered[kind] {
			t.Errorf("testdata/old has no %s", kind)
		}
	}
}
