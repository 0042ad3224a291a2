package git

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

const (
	headRef      = "HEAD"
	branchPrefix = "refs/heads/"
	tagPrefix    = "refs/tags/"
	maxRefs      = 250_000
)

// ref is a branch or a tag. Only for an annotated tag does its object differ from its commit.
type ref struct{ object, commit plumbing.Hash }

// refs are a repository's HEAD, branches and tags.
type refs struct {
	byName map[string]ref
	// headTarget is the full name of the default branch, if the server told it.
	headTarget string
}

func newRefs() *refs { return &refs{byName: map[string]ref{}} }

// add takes one line of a listing, in either protocol.
func (r *refs) add(line string) error {
	id, rest, _ := strings.Cut(line, " ")
	if id == "shallow" {
		return nil // the server's own copy lacks history
	}
	name, attributes, _ := strings.Cut(rest, " ")
	name, peeled := strings.CutSuffix(name, "^{}")
	switch {
	case !plumbing.IsHash(id) || name == "":
		return errProtocol
	case name != headRef && !strings.HasPrefix(name, branchPrefix) && !strings.HasPrefix(name, tagPrefix):
		return nil
	case len(r.byName) == maxRefs:
		return invalidf("the repository has more than the limit of %d branches and tags; delete some", maxRefs)
	}
	found := ref{object: plumbing.NewHash(id), commit: plumbing.NewHash(id)}
	if tag, ok := r.byName[name]; ok && peeled {
		found.object = tag.object
	}
	for attribute := range strings.FieldsSeq(attributes) {
		key, value, _ := strings.Cut(attribute, ":")
		switch {
		case key == "peeled" && plumbing.IsHash(value):
			found.commit = plumbing.NewHash(value)
		case key == "symref-target" && name == headRef:
			r.headTarget = value
		}
	}
	r.byName[name] = found
	return nil
}

// names returns the sorted short names under a prefix.
func (r *refs) names(prefix string) []string {
	var names []string
	for name := range r.byName {
		if short, ok := strings.CutPrefix(name, prefix); ok {
			names = append(names, short)
		}
	}
	slices.Sort(names)
	return names
}

// tips returns each object that a ref names, once.
func (r *refs) tips() []plumbing.Hash {
	tips := map[plumbing.Hash]bool{}
	for _, found := range r.byName {
		tips[found.object] = true
	}
	return slices.Collect(maps.Keys(tips))
}

// tipOf returns an object that a ref names and that is the commit, or a tag of it.
func (r *refs) tipOf(commit plumbing.Hash) (plumbing.Hash, bool) {
	for _, found := range r.byName {
		if found.commit == commit {
			return found.object, true
		}
	}
	return plumbing.ZeroHash, false
}
