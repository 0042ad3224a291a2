package git

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/Masterminds/semver/v3"
	"github.com/go-git/go-git/v5/plumbing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// maxListingBytes limits a list of refs, which in protocol 0 has a line for each pull request.
const maxListingBytes = 64 << 20

// Revision is the commit that a source stands for.
type Revision struct {
	// Commit is the full hash in lower case.
	Commit string
	// Version is for status: a tag, a branch with the start of its commit as in main@0123456789ab, or a pinned commit.
	Version string
}

// Resolve finds the commit that source asks for in the remote's list of refs, and downloads no objects. A pinned
// commit needs no request at all: Checkout finds out whether it exists. The URL in source is not read.
func Resolve(ctx context.Context, remote Remote, source v1alpha1.GitSource) (Revision, error) {
	var revision Revision
	err := talk(ctx, remote, maxListingBytes, func(ctx context.Context, e *exchange) error {
		if source.Commit != "" {
			commit, err := parseCommit(source.Commit)
			revision = Revision{Commit: commit.String(), Version: commit.String()}
			return err
		}
		rule, err := ruleFor(source)
		if err != nil {
			return err
		}
		s, err := e.open(ctx)
		if err != nil {
			return err
		}
		defer s.transport.close()
		found, err := s.list(rule.prefix)
		if err != nil {
			return err
		}
		revision, err = rule.choose(found)
		if err == nil || rule.wider == "" {
			return err
		}
		found, err = s.list(rule.wider)
		if err != nil {
			return err
		}
		revision, err = rule.choose(found)
		return err
	})
	if err != nil {
		return Revision{}, err
	}
	return revision, nil
}

func parseCommit(text string) (plumbing.Hash, error) {
	if !plumbing.IsHash(text) {
		return plumbing.ZeroHash, invalidf("%s is not a commit; give its full hash of 40 digits", quote(text))
	}
	return plumbing.NewHash(text), nil
}

// refRule picks a source's revision among the refs that start with prefix.
type refRule struct {
	choose func(*refs) (Revision, error)
	prefix string
	// wider is a prefix that is listed only to say what there is, if the choice fails.
	wider string
}

func ruleFor(source v1alpha1.GitSource) (refRule, error) {
	name := cmp.Or(source.Branch, source.Tag)
	if strings.ContainsFunc(name, unicode.IsControl) {
		return refRule{}, invalidf("%s cannot be the name of a branch or tag; correct it", quote(name))
	}
	switch {
	case source.Branch != "":
		name = strings.TrimPrefix(name, branchPrefix)
		choose := func(r *refs) (Revision, error) { return r.branch(name) }
		return refRule{choose: choose, prefix: branchPrefix + name, wider: branchPrefix}, nil
	case source.Tag != "":
		name = strings.TrimPrefix(name, tagPrefix)
		choose := func(r *refs) (Revision, error) { return r.tag(name) }
		return refRule{choose: choose, prefix: tagPrefix + name, wider: tagPrefix}, nil
	case source.Semver != "":
		within, err := semver.NewConstraint(source.Semver)
		if err != nil {
			return refRule{}, invalidf("%s is not a version range; write one such as 1.30.x", quote(source.Semver))
		}
		choose := func(r *refs) (Revision, error) { return r.highest(within, source.Semver) }
		return refRule{choose: choose, prefix: tagPrefix}, nil
	default:
		return refRule{choose: (*refs).defaultBranch, prefix: headRef, wider: branchPrefix}, nil
	}
}

func (r *refs) defaultBranch() (Revision, error) {
	found, ok := r.byName[headRef]
	if !ok {
		return Revision{}, blockedf("the repository has no default branch (%s); set branch, or push to the default one",
			some("branches", r.names(branchPrefix)))
	}
	return onBranch(cmp.Or(strings.TrimPrefix(r.headTarget, branchPrefix), headRef), found), nil
}

func (r *refs) branch(name string) (Revision, error) {
	found, ok := r.byName[branchPrefix+name]
	if !ok {
		return Revision{}, blockedf("there is no branch %s (%s); correct the name, or push the branch",
			quote(name), some("branches", r.names(branchPrefix)))
	}
	return onBranch(name, found), nil
}

func onBranch(name string, found ref) Revision {
	commit := found.commit.String()
	return Revision{Commit: commit, Version: versionName(name) + "@" + commit[:12]}
}

func (r *refs) tag(name string) (Revision, error) {
	found, ok := r.byName[tagPrefix+name]
	if !ok {
		return Revision{}, blockedf("there is no tag %s (%s); correct the name, or push the tag",
			quote(name), some("tags", r.tagsByVersion()))
	}
	return Revision{Commit: found.commit.String(), Version: versionName(name)}, nil
}

func (r *refs) highest(within *semver.Constraints, text string) (Revision, error) {
	tags := r.tagsByVersion()
	for _, tag := range tags {
		if version := tagVersion(tag); version != nil && within.Check(version) {
			return r.tag(tag)
		}
	}
	return Revision{}, blockedf("no tag is within %s (%s); change the range, or push such a tag",
		quote(text), some("tags", tags))
}

// tagsByVersion returns the tags that are versions, highest first, and then the others. Equals go by name.
func (r *refs) tagsByVersion() []string {
	var versioned, others []string
	versions := map[string]*semver.Version{}
	for _, tag := range r.names(tagPrefix) {
		if version := tagVersion(tag); version != nil {
			versions[tag], versioned = version, append(versioned, tag)
		} else {
			others = append(others, tag)
		}
	}
	slices.SortStableFunc(versioned, func(a, b string) int { return versions[b].Compare(versions[a]) })
	return append(versioned, others...)
}

// tagVersion wants all three numbers, or a tag such as 20240131 or v1 would pass for a release.
func tagVersion(tag string) *semver.Version {
	version, err := semver.StrictNewVersion(strings.TrimPrefix(tag, "v"))
	if err != nil {
		return nil
	}
	return version
}

// versionName bounds a name that a server may have chosen.
func versionName(name string) string { return fault.Clip(strings.ToValidUTF8(name, "?"), 100) }

// some names a few. It gives no count, which would change the message with each push.
func some(what string, names []string) string {
	const shown = 5
	if len(names) == 0 {
		return "it has no " + what
	}
	var quoted []string
	for _, name := range names[:min(shown, len(names))] {
		quoted = append(quoted, quote(versionName(name)))
	}
	return "among its " + what + " are " + strings.Join(quoted, ", ")
}
