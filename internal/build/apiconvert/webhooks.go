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

// refuseUnmatchedRules finds resources that a webhook guards only in a removed version, and so would guard no longer:
// even matchPolicy Equivalent knows only the versions that are served. The rules are not widened, since a server that
// is sent a version which it does not understand may pass everything, or nothing.
func refuseUnmatchedRules(c *conversion) {
	for i, webhook := range entries(c.object, "webhooks") {
		missed := sets.New[string]()
		for from := range successors {
			to, moved := successor(from, c.served)
			if moved && guards(webhook, from) && !guards(webhook, to) && !namesResource(c.object, to) {
				missed.Insert(resourceOf(to) + " of " + to.GroupVersion().String())
			}
		}
		if len(missed) > 0 {
			c.refuse("webhooks[%d].rules match only removed versions, so it would never be called for %s: "+
				"patch in a rule for that version if its server understands it, or else patch the old rule out",
				i, strings.Join(sets.List(missed), ", "))
		}
	}
}

// namesResource reports whether some webhook of a configuration is meant for a kind, as where each version has its own.
func namesResource(configuration manifest.Fields, kind schema.GroupVersionKind) bool {
	return slices.ContainsFunc(manifest.Maps(configuration, "webhooks"), func(webhook manifest.Fields) bool {
		return slices.ContainsFunc(manifest.Maps(webhook, "rules"), func(match manifest.Fields) bool {
			return lists(match, "resources", resourceOf(kind)) && matches(match, kind)
		})
	})
}

func guards(webhook manifest.Fields, kind schema.GroupVersionKind) bool {
	return slices.ContainsFunc(manifest.Maps(webhook, "rules"), func(match manifest.Fields) bool {
		return matches(match, kind)
	})
}

func matches(match manifest.Fields, kind schema.GroupVersionKind) bool {
	covers := func(key, value string) bool { return lists(match, key, value) || lists(match, key, "*") }
	return covers("apiGroups", kind.Group) && covers("apiVersions", kind.Version) &&
		(covers("resources", resourceOf(kind)) || lists(match, "resources", "*/*"))
}

func resourceOf(kind schema.GroupVersionKind) string {
	resource, _ := meta.UnsafeGuessKindToResource(kind) // The guess is right for every kind in removals.
	return resource.Resource
}
