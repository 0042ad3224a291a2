package simulation

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// migration holds the editions from which the CRD stores v2, and from which it lacks v1. They are 0 if it never does.
type migration struct{ storesV2, dropsV1 int }

// versions lists the CRD's versions at a stamp. The bundle and the user write the first, and the last is stored.
func (m migration) versions(stamp int) []string {
	switch {
	case m.storesV2 == 0 || stamp < m.storesV2:
		return []string{"v1"}
	case m.dropsV1 == 0 || stamp < m.dropsV1:
		return []string{"v1", "v2"}
	}
	return []string{"v2"}
}

// defineVersions makes the CRD's versions from the one in its form.
func (m migration) defineVersions(crd *unstructured.Unstructured, stamp int) {
	spec, names := crd.Object["spec"].(map[string]any), m.versions(stamp)
	var versions []any
	for i, name := range names {
		version := crd.DeepCopy().Object["spec"].(map[string]any)["versions"].([]any)[0].(map[string]any)
		version["name"], version["storage"] = name, i == len(names)-1
		versions = append(versions, version)
	}
	spec["versions"] = versions
}

func versionsOf(crd *unstructured.Unstructured) (names []string) {
	versions, _, _ := unstructured.NestedSlice(crd.Object, "spec", "versions")
	for _, version := range versions {
		names = append(names, fmt.Sprint(version.(map[string]any)["name"]))
	}
	return names
}

// checkVersions finds the moments at which a custom resource was stored in a version that its CRD lacked, and so could
// not be read, or at which the user's own had lost a field.
func (s *script) checkVersions(events []event) (problems []string) {
	now, definition := snapshot{}, s.definition()
	for _, e := range events {
		now.apply(e)
		if e.id() != definition && e.id().kind != widgetKind || now[definition] == nil {
			continue
		}
		for object, u := range now {
			_, version, _ := strings.Cut(u.GetAPIVersion(), "/")
			if object.kind == widgetKind && !slices.Contains(versionsOf(now[definition]), version) {
				problems = append(problems, fmt.Sprintf("at %d, %s was stored in the dropped %s", e.revision, object, version))
			}
		}
		if e.id() == userWidget && !contains(e.object.Object["spec"], s.manifest(userWidget, 0).Object["spec"]) {
			problems = append(problems, fmt.Sprintf("at %d, %s lost its content", e.revision, userWidget))
		}
	}
	return problems
}

// checkMigrated says how a CRD at rest falls short of its stamp.
func (s *script) checkMigrated(crd *unstructured.Unstructured) []string {
	want := s.versions(stampOf(crd))
	stored, _, _ := unstructured.NestedStringSlice(crd.Object, "status", "storedVersions")
	if !slices.Equal(versionsOf(crd), want) || !slices.Equal(stored, want[len(want)-1:]) {
		return []string{fmt.Sprintf("the CRD is not migrated: it has %v and stores %v", versionsOf(crd), stored)}
	}
	return nil
}
