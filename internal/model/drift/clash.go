package drift

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// Validator says whether the server takes an object and, if not, which fields it blames.
type Validator func(manifest.Fields) (accepted bool, blamed []string)

// Resolution is what has to give way for an apply to be accepted.
type Resolution struct {
	// Accepted is false if others' fields are not what is wrong.
	Accepted bool
	// Remove holds others' fields that clash with ours. Omit holds ours that clash with what an ignore rule keeps.
	Remove, Omit []Part
}

// HasAdditions reports whether others have added anything that could clash.
func (m Merge) HasAdditions() bool { return len(m.added) > 0 }

// Resolve finds the fewest fields that have to give way. Only the server knows which fields exclude each other, so it
// is asked.
func (m Merge) Resolve(validate Validator) Resolution {
	accepted, blamed := validate(m.result)
	if accepted {
		return Resolution{Accepted: true}
	}
	acceptedWithout := func(parts []Part) bool {
		accepted, _ := validate(Without(m.result, parts))
		return accepted
	}
	ceded := func(part Part) bool { return part.ceded }
	removable := slices.DeleteFunc(slices.Clone(m.added), ceded)
	if clashing := culprits(removable, blamed, acceptedWithout); clashing != nil {
		return Resolution{Accepted: true, Remove: clashing}
	}
	if len(removable) == len(m.added) {
		return Resolution{}
	}
	clashing := culprits(m.added, blamed, acceptedWithout)
	displaced := slices.DeleteFunc(slices.Clone(m.missing), func(ours Part) bool {
		return !slices.ContainsFunc(clashing, func(theirs Part) bool { return theirs.ceded && siblings(ours, theirs) })
	})
	remove := slices.DeleteFunc(clashing, ceded)
	omit := culprits(displaced, nil, func(parts []Part) bool { return acceptedWithout(slices.Concat(remove, parts)) })
	if omit == nil {
		return Resolution{}
	}
	return Resolution{Accepted: true, Remove: remove, Omit: omit}
}

func siblings(a, b Part) bool {
	return slices.Equal(a.Trail[:len(a.Trail)-1], b.Trail[:len(b.Trail)-1])
}

// culprits returns suspects that it is enough to remove and of which none can be spared, or nil.
// Those nearest to a blamed field are tried first, and then ever more.
func culprits(suspects []Part, blamed []string, acceptedWithout func([]Part) bool) []Part {
	var levels []int
	for _, part := range suspects {
		levels = append(levels, nearness(part, blamed))
	}
	slices.Sort(levels)
	for _, level := range slices.Backward(slices.Compact(levels)) {
		near := slices.DeleteFunc(slices.Clone(suspects), func(p Part) bool { return nearness(p, blamed) < level })
		if acceptedWithout(near) {
			return fewest(near, acceptedWithout)
		}
	}
	return nil
}

// fewest starts over after each part that it spares, since another may have rested on it, as a mount on its volume.
func fewest(parts []Part, acceptedWithout func([]Part) bool) []Part {
	for i := range parts {
		if rest := slices.Delete(slices.Clone(parts), i, i+1); len(rest) > 0 && acceptedWithout(rest) {
			return fewest(rest, acceptedWithout)
		}
	}
	return parts
}

var subscript = regexp.MustCompile(`\[[^]]*]`)

// nearness counts the field names that a part's path shares with the nearest of the blamed ones.
func nearness(part Part, blamed []string) (most int) {
	names := func(path string) []string {
		return strings.Split(strings.TrimPrefix(subscript.ReplaceAllString(path, ""), "."), ".")
	}
	own := names(part.Field)
	for _, path := range blamed {
		other, shared := names(path), 0
		for shared < min(len(own), len(other)) && own[shared] == other[shared] {
			shared++
		}
		most = max(most, shared)
	}
	return most
}

// Without returns a copy of an object that lacks the parts.
func Without(object manifest.Fields, parts []Part) manifest.Fields {
	object = runtime.DeepCopyJSON(object)
	for _, part := range parts {
		part.Trail.removeFrom(object)
	}
	return object
}

// Trails returns where the parts are.
func Trails(parts []Part) []Trail {
	trails := make([]Trail, len(parts))
	for i, part := range parts {
		trails[i] = part.Trail
	}
	return trails
}
