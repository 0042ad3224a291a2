package report

import (
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/model/manifest"
)

func printed(preview *engine.Preview) string {
	var out strings.Builder
	Page{Out: &out}.Report(NewReport("b", preview, false))
	return out.String()
}

func changeOf(action decide.Verb, name string, before, after manifest.Fields) decide.Change {
	return decide.Change{Action: action, ID: manifest.NewID(manifest.ConfigMap, "ns", name), Before: before, After: after}
}

func configMap(mode string, labels manifest.Fields) manifest.Fields {
	return manifest.Fields{"metadata": manifest.Fields{"labels": labels}, "data": manifest.Fields{"mode": mode}}
}

func TestAPlanStartsWithWhatIsDeletedAndWhatRestarts(t *testing.T) {
	pruned, created := changeOf(decide.Delete, "old", nil, nil), changeOf(decide.Create, "new", nil, nil)
	restarted := changeOf(decide.Update, "web", nil, nil)
	restarted.Restarts = true
	for want, changes := range map[string][]decide.Change{
		"  Nothing is deleted, and nothing restarts.\n":                        {created},
		"  Deleted (1): ConfigMap ns/old\n  Nothing restarts.\n":               {created, pruned},
		"  Restarted (1): ConfigMap ns/web\n  Nothing is deleted.\n":           {restarted},
		"  Deleted (1): ConfigMap ns/old\n  Restarted (1): ConfigMap ns/web\n": {restarted, pruned},
	} {
		NewWithT(t).Expect(printed(&engine.Preview{Changes: changes})).To(
			HavePrefix("Plan for bundle b\n" + want + "\n"))
	}
}

func TestObjectsThatOnlyGainALabelShareOneLine(t *testing.T) {
	ours := manifest.Fields{v1alpha1.BundleLabel: "b"}
	changes := []decide.Change{changeOf(decide.Adopt, "edited", configMap("a", nil), configMap("b", ours))}
	for i := range 280 {
		changes = append(changes, changeOf(decide.Adopt, strconv.Itoa(i), configMap("a", nil), configMap("a", ours)))
	}
	g, text := NewWithT(t), printed(&engine.Preview{Changes: changes})
	g.Expect(text).To(And(ContainSubstring("280 objects that only gain"), ContainSubstring("+  mode: b")))
	g.Expect(strings.Count(text, "> adopt")).To(Equal(2))
}

func TestAPausedObjectShowsWhatUnpausingWouldUndo(t *testing.T) {
	paused := changeOf(decide.Update, "fixed", configMap("hot-fix", nil), configMap("a", nil))
	NewWithT(t).Expect(printed(&engine.Preview{Paused: []decide.Change{paused}, Unchanged: 1})).To(And(
		ContainSubstring("Once unpaused"), ContainSubstring("-  mode: hot-fix"), ContainSubstring("No changes to 1 object")))
}
