package report

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/report/terminal"
)

// summaryNames is how many objects a line of the summary names.
const summaryNames = 10

// Remark is a line about a plan. Its style says how grave it is.
type Remark struct {
	Style terminal.Style
	Text  string
}

// Consequences is what a person has to know before a plan is applied.
func (r *Report) Consequences() (remarks []Remark) {
	if len(r.Faults) > 0 || !r.Changed {
		return nil
	}
	deleted := r.names(func(c Change) bool { return c.Action == decide.Delete })
	recreated := r.names(func(c Change) bool { return c.Action == decide.Recreate })
	restarted := r.names(func(c Change) bool { return c.Restarts })
	line := func(color terminal.Style, title string, names []string) {
		if len(names) > 0 {
			text := fmt.Sprintf("%s (%d): %s", title, len(names), fault.Few(names, summaryNames, ", "))
			remarks = append(remarks, Remark{color, text})
		}
	}
	line(terminal.Red, "Deleted", deleted)
	line(terminal.Red, "Deleted and created again", recreated)
	line(terminal.Yellow, "Restarted", restarted)
	line(terminal.Yellow, "Secrets whose values change", r.names(func(c Change) bool { return c.SecretValueChanges }))
	switch deletes := len(deleted)+len(recreated) > 0; {
	case !deletes && restarted == nil:
		remarks = append(remarks, Remark{terminal.Green, "Nothing is deleted, and nothing restarts."})
	case !deletes:
		remarks = append(remarks, Remark{terminal.Green, "Nothing is deleted."})
	case restarted == nil:
		remarks = append(remarks, Remark{terminal.Green, "Nothing restarts."})
	}
	return remarks
}

func (r *Report) names(matches func(Change) bool) (names []string) {
	for _, c := range r.Changes {
		if matches(c) {
			names = append(names, c.String())
		}
	}
	return names
}

// ownerMarks are the labels and annotations that say who has installed an object.
var ownerMarks = map[string][]string{
	"labels":      {v1alpha1.BundleLabel, "app.kubernetes.io/managed-by"},
	"annotations": {"meta.helm.sh/release-name", "meta.helm.sh/release-namespace", corev1.LastAppliedConfigAnnotation},
}

// onlyChangesOwner reports whether an adoption changes nothing but those.
func onlyChangesOwner(c decide.Change) bool {
	return c.Action == decide.Adopt && c.Before != nil && reflect.DeepEqual(unmarked(c.Before), unmarked(c.After))
}

func unmarked(object manifest.Fields) manifest.Fields {
	object, metadata := maps.Clone(object), maps.Clone(manifest.Map(object, "metadata"))
	for section, keys := range ownerMarks {
		rest := maps.Clone(manifest.Map(metadata, section))
		maps.DeleteFunc(rest, func(key string, _ any) bool { return slices.Contains(keys, key) })
		delete(metadata, section)
		if len(rest) > 0 {
			metadata[section] = rest
		}
	}
	object["metadata"] = metadata
	return object
}
