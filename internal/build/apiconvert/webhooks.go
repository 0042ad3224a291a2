package apiconvert

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// keepWebhookDefaults matters most for failurePolicy, where v1 would refuse requests while the webhook is down.
func keepWebhookDefaults(c *conversion) {
	for _, webhook := range manifest.Maps(c.object, "webhooks") {
		fill(webhook, "Ignore", "failurePolicy")
		fill(webhook, "Exact", "matchPolicy")
		fill(webhook, int64(30), "timeoutSeconds")
		fill(webhook, []any{"v1beta1"}, "admissionReviewVersions")
	}
}

// declareSideEffects replaces the two classes that v1 refuses with the nearest that it has.
func declareSideEffects(c *conversion) {
	for i, webhook := range entries(c.object, "webhooks") {
		fill(webhook, "Unknown", "sideEffects")
		if class := manifest.Text(webhook, "sideEffects"); class == "Unknown" || class == "Some" {
			webhook["sideEffects"] = "NoneOnDryRun"
			c.differs("webhooks[%d].sideEffects is NoneOnDryRun in place of %s, "+
				"so dry runs call the webhook where they were refused", i, class)
		}
	}
}

// renameDuplicateWebhooks numbers the later webhooks of one name, as v1 keys the list by it.
func renameDuplicateWebhooks(c *conversion) {
	taken, seen := sets.New[string](), sets.New[string]()
	for _, webhook := range manifest.Maps(c.object, "webhooks") {
		taken.Insert(manifest.Text(webhook, "name"))
	}
	for i, webhook := range entries(c.object, "webhooks") {
		name := manifest.Text(webhook, "name")
		if name != "" && seen.Has(name) {
			renamed := numbered(name, taken)
			taken.Insert(renamed)
			webhook["name"] = renamed
			c.differs("webhooks[%d].name is %s, as an earlier webhook is named %s", i, renamed, name)
		}
		seen.Insert(name)
	}
}

// numbered returns a free name in the same domain.
func numbered(name string, taken sets.Set[string]) string {
	host, _, _ := strings.Cut(name, ".")
	for n := 2; ; n++ {
		if candidate := fmt.Sprintf("%s-%d%s", host, n, name[len(host):]); !taken.Has(candidate) {
			return candidate
		}
	}
}

// reportUnmatchedRules finds resources that a webhook guards only in a removed version, and so guards no longer. The
// rules are not widened, since the webhook's server may not understand the successor.
func reportUnmatchedRules(c *conversion) {
	for i, webhook := range entries(c.object, "webhooks") {
		missed := sets.New[string]()
		for from := range successors {
			if to, moved := successor(from, c.served); moved && guards(webhook, from) && !guards(webhook, to) {
				missed.Insert(to.Kind)
			}
		}
		if len(missed) > 0 {
			c.differs("webhooks[%d].rules match %s only in removed versions, so the webhook is not called for them",
				i, strings.Join(sets.List(missed), ", "))
		}
	}
}

func guards(webhook manifest.Fields, kind schema.GroupVersionKind) bool {
	resource, _ := meta.UnsafeGuessKindToResource(kind) // The guess is right for every kind in removals.
	return slices.ContainsFunc(manifest.Maps(webhook, "rules"), func(match manifest.Fields) bool {
		covers := func(key, value string) bool { return lists(match, key, value) || lists(match, key, "*") }
		return covers("apiGroups", kind.Group) && covers("apiVersions", kind.Version) &&
			(covers("resources", resource.Resource) || lists(match, "resources", "*/*"))
	})
}
