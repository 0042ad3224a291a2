package substitute

import (
	"strings"
	"testing"
)

func TestAClustersLabelsAreVariables(t *testing.T) {
	longest := strings.Repeat("a", 253) + "/" + strings.Repeat("b", 63)
	for _, key := range []string{"env", "topology.kubernetes.io/region", "cluster.x-k8s.io/Node_pool-1", longest} {
		name := "cluster.labels." + key
		for text, want := range map[string]any{
			"${" + name + "}": "3", "${" + name + ":int:=1}": int64(3), "${cluster.labels.a.io/b:-x/y}": "x/y",
		} {
			if got, err := fillText(Variables{name: {Value: "3"}}, text); err != nil || got != want {
				t.Errorf("%q: got %#v, %v; want %#v", text, got, err, want)
			}
		}
	}
	_, err := fillText(testVariables, "${a/x}")
	expectFault(t, err, "malformed")
}
