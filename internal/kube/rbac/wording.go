package rbac

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

var verbOrder = []string{"get", "list", "watch", "create", "patch", "delete", "escalate", "bind"}

// String words the needs as the rules that would meet them, by namespace.
func (needs Needs) String() string {
	verbs := map[string]map[string][]string{}
	for _, need := range needs {
		if verbs[need.Namespace] == nil {
			verbs[need.Namespace] = map[string][]string{}
		}
		resource := need.Resource.String()
		verbs[need.Namespace][resource] = append(verbs[need.Namespace][resource], need.Verb)
	}
	var places []string
	for _, namespace := range slices.Sorted(maps.Keys(verbs)) {
		place := "in namespace " + namespace
		if namespace == "" {
			place = "cluster-wide"
		}
		places = append(places, place+": "+rulesFor(verbs[namespace]))
	}
	text := strings.Join(places, "; ")
	if slices.ContainsFunc(needs, func(n Need) bool { return n.Unless != nil }) {
		text += " (in place of escalate and bind, it may hold all that the roles grant)"
	}
	return text
}

// rulesFor joins the resources that need the same verbs.
func rulesFor(verbs map[string][]string) string {
	resources := map[string][]string{}
	for _, resource := range slices.Sorted(maps.Keys(verbs)) {
		sorted := slices.SortedFunc(slices.Values(verbs[resource]), func(a, b string) int {
			return cmp.Compare(slices.Index(verbOrder, a), slices.Index(verbOrder, b))
		})
		key := strings.Join(slices.Compact(sorted), ",")
		resources[key] = append(resources[key], resource)
	}
	var rules []string
	for _, key := range slices.Sorted(maps.Keys(resources)) {
		rules = append(rules, key+" on "+strings.Join(resources[key], ", "))
	}
	return strings.Join(rules, " and ")
}
