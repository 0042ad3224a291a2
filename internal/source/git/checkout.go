package git

import (
	"context"
	"errors"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/platformbundle/operator/internal/fault"
)

// recentCommits is how far back each branch and tag is searched before all of history is.
const recentCommits = 50

// errNotServed means that a server hands out only the commits that its refs name.
var errNotServed = errors.New("the server does not serve a commit by its hash")

// Checkout returns the tree of a revision. It downloads that commit alone. From a server that does not allow this it
// downloads recent history and then all of it, within the same limits. Each object is found by the hash of its
// content, so a server cannot pass off other files as the commit's.
func Checkout(ctx context.Context, remote Remote, revision Revision, limits Limits) (*Tree, error) {
	var tree *Tree
	err := talk(ctx, remote, limits.DownloadBytes, func(ctx context.Context, e *exchange) error {
		commit, err := parseCommit(revision.Commit)
		if err != nil {
			return err
		}
		found, err := e.fetchCommit(ctx, commit, limits)
		if errors.Is(err, errNotServed) {
			found, err = e.searchHistory(ctx, commit, limits)
		}
		if err != nil {
			return err
		}
		e.silence.Stop()
		tree, err = readTree(ctx, found, commit, limits)
		return err
	})
	return tree, err
}

func (e *exchange) fetchCommit(ctx context.Context, commit plumbing.Hash, limits Limits) (objects, error) {
	s, err := e.open(ctx)
	if err != nil {
		return nil, err
	}
	defer s.transport.close()
	want, doubtful := commit, false
	if !s.version2 {
		tip, listed := s.advertised.tipOf(commit)
		switch {
		case listed:
			want = tip
		case s.can("allow-reachable-sha1-in-want"):
		case s.can("allow-tip-sha1-in-want"): // a hidden ref may name it, and some such servers serve any commit
			doubtful = true
		default:
			return nil, errNotServed
		}
	}
	found, err := s.fetch(ctx, []plumbing.Hash{want}, 1, limits)
	if doubtful && err != nil && classify(ctx, err).Class != fault.Invalid {
		return nil, errNotServed // not every server says why it hangs up
	}
	if said, ok := errors.AsType[refusal](err); ok {
		switch {
		case s.version2 && strings.Contains(string(said), "not our ref"): // git, which would have served it
			return nil, noSuchCommit(commit)
		case strings.Contains(string(said), commit.String()): // the server may have it all the same
			return nil, errNotServed
		}
	}
	return found, err
}

func (e *exchange) searchHistory(ctx context.Context, commit plumbing.Hash, limits Limits) (objects, error) {
	for _, depth := range []int{recentCommits, 0} {
		found, err := e.fetchHistory(ctx, depth, limits)
		if known, ok := errors.AsType[*fault.Fault](err); ok && known.Class == fault.Invalid {
			return nil, known.At("the server does not serve commit " + commit.String() +
				" alone (tag it, or set uploadpack.allowReachableSHA1InWant), so history was searched")
		}
		if err != nil {
			return nil, err
		}
		if _, ok := found[commit]; ok {
			return found, nil
		}
	}
	return nil, noSuchCommit(commit)
}

func (e *exchange) fetchHistory(ctx context.Context, depth int, limits Limits) (objects, error) {
	s, err := e.open(ctx)
	if err != nil {
		return nil, err
	}
	defer s.transport.close()
	found, err := s.list(branchPrefix, tagPrefix)
	if err != nil || len(found.byName) == 0 {
		return nil, err
	}
	return s.fetch(ctx, found.tips(), depth, limits)
}

func noSuchCommit(commit plumbing.Hash) error {
	return blockedf("there is no commit %s; correct the hash, or push the commit", commit)
}
