package helmimport

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/model/customize"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// outline is a manifest without what two runs of Helm may write differently. Each value is an outline or a string.
type outline map[string]any

var (
	// word leaves out white space and punctuation, which differ with the order of a chart's keys and Helm's version.
	word = regexp.MustCompile(`[^\s,;"'=\[\]{}]+`)
	// checksum may be of a text that differs only so.
	checksum = regexp.MustCompile(`^[0-9a-f]{32,}$`)
)

// outlineOf sorts by kind and name the objects that Helm would keep in its manifest. It changes them into their normal
// form, which is that of a manifest that eject has written.
func outlineOf(namespace string, documents []manifest.Document) outline {
	kinds := manifest.Fields{}
	for _, document := range documents {
		fields := document.Fields
		if document.Origin.InCRDsDir() || render.HookOf(fields) != nil {
			continue
		}
		// What is wrong with an object is the same on both sides, and is for plan to report.
		_, _ = customize.DedupeEnv(fields)
		_, _ = manifest.Normalize(document, manifest.Context{Namespace: namespace, Namespaced: true})
		id := manifest.IDOf(fields)
		delete(manifest.Map(fields, "metadata"), "namespace")
		if id.Is(manifest.Secret) {
			for key, data := range manifest.DataOf(fields) {
				manifest.Map(fields, "data")[key] = string(data)
			}
		}
		manifest.EnsureMap(kinds, id.Kind)[cmp.Or(id.Namespace, namespace)+"/"+id.Name] = fields
	}
	return orEmpty(simplified(kinds))
}

// simplified returns nil for what is empty. The items of a list go by their names where they have any.
func simplified(value any) any {
	parts := outline{}
	switch value := value.(type) {
	case nil:
	case manifest.Fields:
		for key, item := range value {
			if !strings.HasPrefix(key, "helm.toolkit.fluxcd.io/") { // These are meant to go.
				parts[key] = simplified(item)
			}
		}
	case []any:
		for i, item := range value {
			fields, isMapping := item.(manifest.Fields)
			if !isMapping {
				return words(fmt.Sprint(value))
			}
			key := "[" + manifest.Text(fields, "name") + "]"
			if key == "[]" || parts[key] != nil {
				key = fmt.Sprintf("[%d]", i)
			}
			parts[key] = simplified(item)
		}
	default:
		return words(fmt.Sprint(value))
	}
	maps.DeleteFunc(parts, func(_ string, part any) bool { return part == nil })
	if len(parts) == 0 {
		return nil
	}
	return parts
}

// words returns the words of a text in order, or nil. Helm prints a large number from a file with an exponent.
func words(text string) any {
	found := word.FindAllString(text, -1)
	for i, w := range found {
		if checksum.MatchString(w) {
			found[i] = "checksum"
		} else if number, err := strconv.ParseFloat(w, 64); err == nil && strings.Contains(w, "e+") {
			found[i] = strconv.FormatFloat(number, 'f', -1, 64)
		}
	}
	if len(found) == 0 {
		return nil
	}
	slices.Sort(found)
	return strings.Join(found, " ")
}

// differences names the places where all renders agree with each other, and not with what runs. Where they disagree,
// the value is random or depends on circumstances.
func differences(path []string, running any, renders []any) (places []string) {
	if len(path) == 1 { // A kind that one side lacks is told by its objects.
		running, renders = orEmpty(running), slices.Clone(renders)
		for i := range renders {
			renders[i] = orEmpty(renders[i])
		}
	}
	parts, isOutline := running.(outline)
	var others []outline
	for _, rendered := range renders {
		if other, ok := rendered.(outline); ok {
			others = append(others, other)
		}
	}
	if !isOutline || len(others) == 0 {
		text := func(value any) string {
			if _, ok := value.(outline); ok {
				return "\n" // No words give this.
			}
			return fmt.Sprint(value)
		}
		varies := slices.ContainsFunc(renders, func(other any) bool { return text(other) != text(renders[0]) })
		if varies || text(running) == text(renders[0]) {
			return nil
		}
		return []string{placeOf(path)}
	}
	keys := sets.KeySet(others[0])
	// If the names vary, as of a Job that has the revision in its own, no name that runs is a surprise.
	namesVary := slices.ContainsFunc(others, func(other outline) bool { return !sets.KeySet(other).Equal(keys) })
	for _, key := range sets.List(keys.Union(sets.KeySet(parts))) {
		var rendered []any
		for _, other := range others {
			rendered = append(rendered, other[key])
		}
		at, isRendered := append(slices.Clip(path), key), func(part any) bool { return part != nil }
		if len(path) == 0 || !namesVary || slices.ContainsFunc(rendered, isRendered) {
			places = append(places, differences(at, parts[key], rendered)...)
		}
	}
	return places
}

func orEmpty(value any) outline {
	parts, _ := value.(outline)
	return parts
}

// placeOf joins a kind, a name and the keys of a field.
func placeOf(path []string) string {
	object := min(len(path), 2)
	field := strings.ReplaceAll(strings.Join(path[object:], "."), ".[", "[")
	return strings.TrimSpace(strings.Join(path[:object], " ") + " " + field)
}
