package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	hookAnnotation       = "helm.sh/hook"
	hookWeightAnnotation = "helm.sh/hook-weight"
	hookPolicyAnnotation = "helm.sh/hook-delete-policy"
	defaultHookPolicy    = "before-hook-creation"
)

var (
	installEvents = []string{"pre-install", "post-install", "pre-upgrade", "post-upgrade"}
	removalEvents = []string{"pre-delete", "post-delete", "pre-rollback", "post-rollback"}
	testEvents    = []string{"test", "test-success", "test-failure"}
	knownEvents   = slices.Concat(installEvents, removalEvents, testEvents)
)

// Hook says when Helm would create an object, and delete it again.
type Hook struct {
	// Events are in Helm's words, such as pre-install.
	Events []string
	// Weight orders the hooks of an event, the lowest first.
	Weight int
	// Policies are delete policies in Helm's words. The default is before-hook-creation.
	Policies []string
}

// HookOf reads an object's hook annotations as Helm does. It returns nil for an ordinary object.
func HookOf(object manifest.Fields) *Hook {
	annotations := manifest.TextMap(object, "metadata", "annotations")
	events, isHook := annotations[hookAnnotation]
	if !isHook {
		return nil
	}
	hook := &Hook{Events: words(events), Policies: words(cmp.Or(annotations[hookPolicyAnnotation], defaultHookPolicy))}
	if weight, err := strconv.Atoi(annotations[hookWeightAnnotation]); err == nil {
		hook.Weight = weight
	}
	return hook
}

func words(list string) []string {
	items := strings.Split(strings.ToLower(list), ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return items
}

func (h *Hook) runsAt(events []string) bool {
	return h != nil && slices.ContainsFunc(h.Events, func(event string) bool { return slices.Contains(events, event) })
}

// unknown is true of a hook that Helm drops: one unknown event is enough, whatever the others are.
func (h *Hook) unknown() bool {
	return slices.ContainsFunc(h.Events, func(event string) bool { return !slices.Contains(knownEvents, event) })
}

// skippedOutsideCharts is true of a hook that must not run at install, such as a Job that cleans up.
func (h *Hook) skippedOutsideCharts() bool {
	return !h.runsAt(installEvents) && (h.runsAt(removalEvents) || h.runsAt(testEvents))
}

// hookFilter sees the objects of one release's templates in order, and readies the hooks among them.
type hookFilter struct {
	release Release
	out     *product
	// unknown describes the hooks that were dropped for an unknown event.
	unknown []string
	// unnamed counts the hooks that were given a name, by their description.
	unnamed map[string]int
}

// skip reports whether a document is a hook that never runs. It names one that runs and has only a generateName.
func (f *hookFilter) skip(document manifest.Document) bool {
	hook := HookOf(document.Fields)
	switch {
	case hook == nil:
		return false
	case hook.unknown():
		f.unknown = append(f.unknown, describe(document))
		f.out.skipHook(document)
		return true
	case !hook.runsAt(installEvents) && !hook.runsAt(removalEvents):
		f.out.skipHook(document)
		return true
	}
	f.name(document)
	return false
}

// name stands in for the server's random suffix, so that a hook can be found again after a restart. The name does not
// depend on the hook's content, and fits in the label that a Job gives its pods.
func (f *hookFilter) name(document manifest.Document) {
	const longestName, suffixLength = 63, 8
	metadata := manifest.Map(document.Fields, "metadata")
	prefix := manifest.Text(metadata, "generateName")
	if prefix == "" || metadata["name"] != nil && metadata["name"] != "" {
		return
	}
	key := describe(document)
	f.unnamed[key]++
	suffix := digest.Short(fmt.Appendf(nil, "%s/%s %s %d", f.release.Namespace, f.release.Name, key, f.unnamed[key]))
	metadata["name"] = prefix[:min(len(prefix), longestName-suffixLength)] + suffix[:suffixLength]
	delete(metadata, "generateName")
}

// describe names a hook's object, which need not have a name of its own, and its file.
func describe(document manifest.Document) string {
	metadata := manifest.Map(document.Fields, "metadata")
	name := cmp.Or(manifest.Text(metadata, "name"), manifest.Text(metadata, "generateName"))
	return fmt.Sprintf("%s %s (%s)", manifest.Text(document.Fields, "kind"), name, document.Origin.File)
}

// InstallOrder ranks a kind as Helm does when it installs, the lowest first. Kinds that Helm does not list share the
// last rank.
func InstallOrder(kind string) int {
	if rank := slices.Index(releaseutil.InstallOrder, kind); rank >= 0 {
		return rank
	}
	return len(releaseutil.InstallOrder)
}

// These keep a result within maxReplyBytes.
const (
	maxSkippedHooks = 256
	maxIDLength     = 512
)

// skipHook notes a hook that never runs, such as a test.
func (p *product) skipHook(document manifest.Document) {
	id := manifest.IDOf(document.Fields)
	if len(p.SkippedHooks) < maxSkippedHooks && len(id.Group+id.Kind+id.Namespace+id.Name) <= maxIDLength {
		p.SkippedHooks = append(p.SkippedHooks, id)
	}
}
