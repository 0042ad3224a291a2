package offline

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fleet/content"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// standIn is the name of a cluster that does not exist, and the value of each label that it is found to need.
const standIn = "example"

// Member is a cluster that does not exist, and that a fleet would select.
type Member struct {
	Labels map[string]string
	// Overrides are the indexes of those that apply to it.
	Overrides []int
}

// MembersOf returns a member that the fleet's selector alone describes, and one for each override that the members
// before it do not stand for. All have the given labels, unless the override asks for others.
func MembersOf(fleet *v1alpha1.PlatformFleet, given map[string]string) []Member {
	written := content.Unpinned(fleet)
	common := labelled(nil, fleet.Spec.Clusters.Selector)
	maps.Copy(common, given)
	members := []Member{{Labels: common, Overrides: written.OverridesFor(common)}}
	for i, override := range fleet.Spec.Overrides {
		labels := labelled(common, override.Selector)
		overrides := slices.Compact(slices.Sorted(slices.Values(append(written.OverridesFor(labels), i))))
		if !slices.ContainsFunc(members, func(m Member) bool { return slices.Equal(m.Overrides, overrides) }) {
			members = append(members, Member{Labels: labels, Overrides: overrides})
		}
	}
	return members
}

// labelled returns labels with the changes that make a selector match them.
func labelled(labels map[string]string, selector *metav1.LabelSelector) map[string]string {
	changed := map[string]string{}
	maps.Copy(changed, labels)
	if selector == nil {
		return changed
	}
	maps.Copy(changed, selector.MatchLabels)
	for _, wanted := range selector.MatchExpressions {
		one := &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{wanted}}
		switch {
		case content.Matches(one, changed):
		case wanted.Operator == metav1.LabelSelectorOpIn && len(wanted.Values) > 0:
			changed[wanted.Key] = wanted.Values[0]
		case wanted.Operator == metav1.LabelSelectorOpExists:
			changed[wanted.Key] = standIn
		default:
			delete(changed, wanted.Key)
		}
	}
	return changed
}

// Copies returns the documents that a fleet copies, as its members have them.
func Copies(fleet *v1alpha1.PlatformFleet, documents []manifest.Document) (copies []manifest.Document) {
	for _, wanted := range fleet.Spec.Copy {
		from, to := content.Ends(&fleet.Spec, wanted)
		i := slices.IndexFunc(documents, func(d manifest.Document) bool { return manifest.IDOf(d.Fields) == from })
		if i < 0 {
			continue
		}
		copied := documents[i]
		copied.Fields = maps.Clone(copied.Fields)
		copied.Fields["metadata"] = manifest.Fields{"namespace": to.Namespace, "name": to.Name}
		copies = append(copies, copied)
	}
	return copies
}

// CheckMember builds a fleet's bundle for a member. The vars that only a real member's labels would settle are given
// stand-ins, which the result names as unchecked.
func (c *Checker) CheckMember(ctx context.Context, fleet *v1alpha1.PlatformFleet, member Member) (*Result, error) {
	spec, err := content.Unpinned(fleet).With(member.Overrides, standIn, member.Labels)
	if err != nil {
		result := &Result{}
		result.Faults = []*fault.Fault{fault.From(err)}
		return result, nil
	}
	own := Checker{Pipeline: c.Pipeline, Options: c.Options, Bundles: map[string]*v1alpha1.PlatformBundleSpec{}}
	own.Options.Objects = slices.Concat(c.Options.Objects, Copies(fleet, c.Options.Objects))
	maps.Copy(own.Bundles, c.Bundles)
	own.Bundles[fleet.Name] = spec
	var unchecked []string
	for {
		result, err := own.Check(ctx, fleet.Name)
		if err != nil {
			return nil, err
		}
		known := len(unchecked)
		for _, name := range result.Undefined {
			value, doubt := standInFor(fleet, name)
			if doubt != "" && !slices.Contains(unchecked, doubt) {
				spec.Vars[name], unchecked = value, append(unchecked, doubt)
			}
		}
		if len(unchecked) == known {
			result.Unchecked = append(result.Unchecked, unchecked...)
			return result, nil
		}
		delete(own.results, fleet.Name)
	}
}

// standInFor returns a value for a var that some members have, and what that leaves in doubt. For any other var it
// returns nothing.
func standInFor(fleet *v1alpha1.PlatformFleet, name string) (value, doubt string) {
	if key, isLabel := strings.CutPrefix(name, content.LabelVarPrefix); isLabel {
		return labelStandIn(fleet, name), fmt.Sprintf("a cluster without the label %s would stall, and a stand-in "+
			"was checked: give a value with --labels %[1]s=VALUE", key)
	}
	for i, override := range fleet.Spec.Overrides {
		if value, set := override.Vars[name]; set {
			return value, fmt.Sprintf("only overrides set the var %s, so a cluster that none of them selects would "+
				"stall, and the value of spec.overrides[%d] was checked: give it a default in spec.bundle.vars",
				name, i)
		}
	}
	return "", ""
}

// labelStandIn suits the conversion that the fleet's own text asks of a label.
func labelStandIn(fleet *v1alpha1.PlatformFleet, name string) string {
	text, _ := json.Marshal(fleet.Spec) // It was decoded from JSON.
	converts := func(to string) bool { return bytes.Contains(text, []byte("${"+name+":"+to)) }
	switch {
	case converts("int"), converts("float"):
		return "1"
	case converts("bool"):
		return "true"
	}
	return standIn
}
