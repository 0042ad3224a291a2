package helmrelease

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// exemption names fields that are not inherited. They keep their value and have no owner, until an apply declares them.
type exemption struct {
	applies func(object manifest.Fields) bool
	// shapes matches the shape of a field's path.
	shapes *regexp.Regexp
}

func exempt(applies func(manifest.Fields) bool, shapes string) exemption {
	return exemption{applies: applies, shapes: regexp.MustCompile(shapes)}
}

// neverInherited holds for every installer.
var neverInherited = []exemption{
	exempt(anyKind, `^\.status($|[.\[])`),
	// Removing a finalizer would skip somebody's clean-up.
	exempt(anyKind, `^\.metadata\.finalizers`),
	// These stamps are in no manifest, and a pod template that loses one restarts its pods.
	exempt(isWorkload,
		`\.template\.metadata\.(labels\.kapp\.k14s\.io/|annotations\.kubectl\.kubernetes\.io/restartedAt$)`),
}

// notInheritedFromUpdates holds for an Update entry, which also lists what the server filled in, and under the name
// before-first-apply what anyone wrote. Most defaults come back as they were when an apply removes them. These do not.
var notInheritedFromUpdates = []exemption{
	// The default follows the tag that the image had at first.
	exempt(isWorkload, `\[\]\.imagePullPolicy$`),
	// Before Kubernetes 1.28 it was a default in the template.
	exempt(usesHostNetwork, `\.ports\[\]\.hostPort$`),
	// The count may be an autoscaler's, and the default is one.
	exempt(isWorkload, `^\.spec\.replicas$`),
	// These are generated once, and cannot change.
	exempt(is(manifest.Job),
		`^\.spec\.(selector$|template\.metadata\.labels\.(batch\.kubernetes\.io/)?(controller-uid|job-name)$)`),
	// Admission and the scheduler fill in much of it, and next to nothing can be removed.
	exempt(is(manifest.BarePod), `^\.spec($|\.)`),
	// These bind a claim to its data.
	exempt(is(manifest.VolumeClaim), `^\.spec\.(volumeName|storageClassName)$`),
	exempt(is(manifest.Volume), `^\.spec\.claimRef($|\.)`),
	// An injector may not write it again, and a webhook without it refuses every request.
	exempt(isBuiltIn, `^\.(spec|webhooks\[\]\.clientConfig|spec\.conversion\.webhook\.clientConfig)\.caBundle$`),
	// Until the controller wrote them again, the role would grant nothing.
	exempt(isAggregatedRole, `^\.rules$`),
}

func anyKind(manifest.Fields) bool { return true }

func is(kind schema.GroupKind) func(manifest.Fields) bool {
	return func(object manifest.Fields) bool { return manifest.IDOf(object).Is(kind) }
}

func isBuiltIn(object manifest.Fields) bool { return manifest.BuiltIn(manifest.IDOf(object).Group) }

func isWorkload(object manifest.Fields) bool { return manifest.IsWorkload(manifest.IDOf(object)) }

func usesHostNetwork(object manifest.Fields) bool {
	return manifest.Get[bool](manifest.PodTemplate(object), "spec", "hostNetwork")
}

func isAggregatedRole(object manifest.Fields) bool {
	return is(manifest.ClusterRole)(object) && object["aggregationRule"] != nil
}

// heritable returns those of an installer's fields that an apply may remove.
func heritable(object manifest.Fields, fields *fieldpath.Set, applied bool) *fieldpath.Set {
	exemptions := slices.Clone(neverInherited)
	if !applied {
		exemptions = append(exemptions, notInheritedFromUpdates...)
	}
	exemptions = slices.DeleteFunc(exemptions, func(e exemption) bool { return !e.applies(object) })
	inherited, parents, isSecret := fieldpath.NewSet(), fieldpath.NewSet(), is(manifest.Secret)(object)
	for path := range fields.All() {
		text := shape(path)
		switch {
		case slices.ContainsFunc(exemptions, func(e exemption) bool { return e.shapes.MatchString(text) }):
			addParents(parents, path)
		case isSecret && strings.HasPrefix(text, ".stringData"):
			// The server stores these keys under data, where an apply that set them owns nothing.
			inherited.Insert(append(fieldpath.MakePathOrDie("data"), path[1:]...))
		default:
			inherited.Insert(path)
		}
	}
	return inherited.Difference(parents)
}

// addParents collects the maps around an exempt field: an apply that removed one would take the field with it. Items of
// lists are left out, so that a whole container or webhook can still go.
func addParents(parents *fieldpath.Set, path fieldpath.Path) {
	for i := range len(path) - 1 {
		if path[i].FieldName != nil {
			parents.Insert(path[:i+1])
		}
	}
}

// shape writes a path without the keys of its lists: .spec.containers[].image.
func shape(path fieldpath.Path) string {
	var text strings.Builder
	for _, element := range path {
		if element.FieldName != nil {
			text.WriteString("." + *element.FieldName)
		} else {
			text.WriteString("[]")
		}
	}
	return text.String()
}
