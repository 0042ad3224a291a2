package keep

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/sets"
)

// renames pairs the keys that are new in a render with those that leave it.
type renames struct {
	arriving, leaving []field
	// known holds the fields of the former render.
	known texts
	// symbols has, for each key in which a value was found, the symbols that its values can have.
	symbols texts
	// members are the words by which the user's values name the members of lists and maps.
	members sets.Set[string]
}

// formerKeys returns, for each renamed key and each key of a renamed Secret, the key that it was.
func (j *job) formerKeys(fields []field) map[address]field {
	var former []field
	for id, secret := range j.Former {
		former = append(former, fieldsOf(id, secret)...)
	}
	r := renames{known: textsOf(former), symbols: texts{}, members: sets.New[string]()}
	r.arriving, r.leaving = keysNotIn(fields, r.known), keysNotIn(former, textsOf(fields))
	if len(r.arriving) == 0 || len(r.leaving) == 0 {
		return nil
	}
	for _, p := range j.places {
		if r.symbols[p.object] == nil {
			r.symbols[p.object] = map[string]string{}
		}
		for _, index := range p.indexes() {
			r.symbols[p.object][p.path] += j.first.Values[index].Symbols
		}
	}
	var values any
	_ = json.Unmarshal(j.Input.Values, &values) // The render has read them, and there may be none.
	r.addMembers(values, false)
	return r.pairs()
}

func keysNotIn(fields []field, others texts) []field {
	return slices.DeleteFunc(slices.Clone(fields), func(f field) bool {
		_, found := others[f.object][f.path]
		return found || f.key() == ""
	})
}

func (r renames) addMembers(value any, listed bool) {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			r.members.Insert(wordsOfName(name)...)
			r.addMembers(member, listed)
		}
	case []any:
		for _, member := range value {
			r.addMembers(member, true)
		}
	case string:
		if listed {
			r.members.Insert(wordsOfName(value)...)
		}
	}
}

// pairs tries the surest rule first. A rule pairs two keys only if it gives neither of them another partner.
func (r renames) pairs() map[address]field {
	generated := func(f field) bool {
		_, found := r.symbols[f.object][f.path]
		return found
	}
	rules := []func(is, was field) bool{
		r.inRenamedSecret(2), r.inRenamedSecret(1), r.inRenamedSecret(0),
		func(is, was field) bool { return generated(is) && r.hasKindredKey(is, was) },
		func(is, was field) bool { return generated(is) && r.looksAlike(is, was) },
		r.hasKindredKey,
	}
	pairs, arriving, leaving := map[address]field{}, r.arriving, r.leaving
	for _, rule := range rules {
		partners, claims := map[address][]field{}, map[address]int{}
		for _, is := range arriving {
			for _, was := range leaving {
				if rule(is, was) {
					partners[is.address()] = append(partners[is.address()], was)
					claims[was.address()]++
				}
			}
		}
		for is, found := range partners {
			if len(found) == 1 && claims[found[0].address()] == 1 {
				pairs[is] = found[0]
			}
		}
		arriving = slices.DeleteFunc(arriving, func(f field) bool { return partners[f.address()] != nil })
		leaving = slices.DeleteFunc(leaving, func(f field) bool { return claims[f.address()] > 0 })
	}
	return pairs
}

// inRenamedSecret is the rule for the same key of a new Secret, whose name ends in so many of the old one's words.
func (r renames) inRenamedSecret(words int) func(is, was field) bool {
	return func(is, was field) bool {
		if is.path != was.path || is.object.Namespace != was.object.Namespace || r.known[is.object] != nil {
			return false
		}
		ours, theirs := wordsOfName(is.object.Name), wordsOfName(was.object.Name)
		return slices.Equal(ours[max(len(ours)-words, 0):], theirs[max(len(theirs)-words, 0):]) &&
			!r.namesAnother(is.object.Name, was.object.Name)
	}
}

// hasKindredKey is the rule for keys of one Secret, one of whose names ends in the other.
func (r renames) hasKindredKey(is, was field) bool {
	ours, theirs := strings.Join(wordsOfName(is.key()), ""), strings.Join(wordsOfName(was.key()), "")
	kindred := strings.HasSuffix(ours, theirs) || strings.HasSuffix(theirs, ours)
	return is.object == was.object && kindred && !r.namesAnother(is.key(), was.key())
}

// looksAlike is the rule for other keys of one Secret. It keeps a setting that leaves from becoming a password.
func (r renames) looksAlike(is, was field) bool {
	fits := len(is.text) == len(was.text) && madeOf(was.text, r.symbols.of(is)+is.text)
	ours, theirs := wordsOfName(is.key()), wordsOfName(was.key())
	sameRole := len(ours) > 0 && len(theirs) > 0 && ours[len(ours)-1] == theirs[len(theirs)-1]
	return is.object == was.object && (fits || sameRole) && !r.namesAnother(is.key(), was.key())
}

// namesAnother reports whether a word of a name has given way to one from a list or map of the user's. A user who takes
// another's place there must not get that one's password.
func (r renames) namesAnother(is, was string) bool {
	ours, theirs := sets.New(wordsOfName(is)...), sets.New(wordsOfName(was)...)
	return !ours.IsSuperset(theirs) && r.members.HasAny(ours.Difference(theirs).UnsortedList()...)
}

func wordsOfName(name string) []string {
	parts := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.FieldsFunc(strings.ToLower(name), parts)
}
