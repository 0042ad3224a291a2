package manifest_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestTheVersionsThatAMigrationLeavesBehind(t *testing.T) {
	g := NewWithT(t)
	live := &manifest.Definition{Versions: []string{"v1", "v2", "v3"}, Stored: []string{"v1", "v2"}}
	g.Expect(live.StoredBeside("v1")).To(HaveExactElements("v2"))
	g.Expect(live.DroppedBy(&manifest.Definition{Versions: []string{"v2", "v4"}})).To(HaveExactElements("v1", "v3"))
	g.Expect(live.DroppedBy(live)).To(BeEmpty())
	g.Expect(live).To(Equal(&manifest.Definition{Versions: []string{"v1", "v2", "v3"}, Stored: []string{"v1", "v2"}}))
}
