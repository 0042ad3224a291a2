package source

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/internal/source/git"
)

func (r *Resolution) resolveCommit(ctx context.Context, credentials *secret) error {
	source, s := *r.request.Source.Git, r.session
	if s.fetcher.options.Checkouts.Of(r.request.Source) != "" {
		r.load = r.loadCheckout
		return nil
	}
	e, err := s.endpoint(takeUser(source.URL, credentials))
	if err != nil {
		return err
	}
	remote := git.Remote{
		URL: e.text, Client: s.fetcher.client(e), Dial: s.fetcher.guard.dialer().DialContext,
		PrivateKey: []byte(e.login.identity), Passphrase: []byte(e.login.password),
		KnownHosts: []byte(e.login.knownHosts),
	}
	key := e.key(source.Branch, source.Tag, source.Semver, source.Commit)
	found, err := s.commits.do(ctx, key, func() (git.Revision, error) {
		return git.Resolve(ctx, remote, source)
	})
	if err != nil {
		return e.gitFailure(err)
	}
	r.Revision, r.Version = found.Commit, found.Version
	r.load = func(ctx context.Context) (*content, error) {
		return s.contents.once(ctx, e.key("commit", found.Commit), func(room reserve) (*content, error) {
			return s.checkOut(ctx, e, remote, found, room)
		})
	}
	return nil
}

func (s *Session) checkOut(
	ctx context.Context, e endpoint, from git.Remote, r git.Revision, room reserve,
) (*content, error) {
	// A pack cannot be measured beforehand, and several may be arriving.
	inFlight := reservation{allowance: s.contents.allowance, reserve: room}
	defer inFlight.release()
	checkout, err := git.Checkout(ctx, from, r, git.Limits{
		DownloadBytes: maxDownloadBytes, UnpackedBytes: MaxUnpackedBytes, Files: maxArchiveFiles,
		Reserve: inFlight.grow,
	})
	if err != nil {
		return nil, cmp.Or(inFlight.refusal, e.gitFailure(err))
	}
	return contentOf(e.place, checkout), nil
}

func contentOf(place string, checkout *git.Tree) *content {
	c := &content{place: place, layout: checkedOut, files: make(tree, len(checkout.Files))}
	for i, file := range checkout.Files {
		c.files[i] = File(file)
	}
	for _, entry := range checkout.Omitted {
		c.omitted = append(c.omitted, omission{name: entry.Name, target: entry.Target, refusal: entry.Fault})
	}
	c.files = newTree(c.files)
	return c
}

// takeUser takes the user's name out of an http or https URL, as Azure DevOps and Bitbucket write it. It completes a
// Secret that has only a password or a token. With neither, the repository is asked with no login, as git first does.
func takeUser(raw string, credentials *secret) (string, *secret) {
	address, err := url.Parse(raw)
	if err != nil || !isHTTP(address) || address.User == nil {
		return raw, credentials
	}
	if _, hasPassword := address.User.Password(); hasPassword {
		return raw, credentials // It is refused.
	}
	user := address.User.Username()
	address.User = nil
	if credentials == nil {
		return address.String(), nil
	}
	has := func(key string) bool { return len(credentials.keys[key]) > 0 }
	keys := maps.Clone(credentials.keys)
	if !has("username") && (has("password") || has("token")) && !has("identity") && !has("ssh-privatekey") {
		keys["username"] = []byte(user)
	}
	return address.String(), &secret{name: credentials.name, keys: keys}
}

// gitFailure blanks the login out of a fault, which may quote the server.
func (e endpoint) gitFailure(err error) error {
	known, ok := errors.AsType[*fault.Fault](err)
	if !ok {
		return err
	}
	message := redact.Of(e.login.secrets()...).Text(known.Message)
	redacted := &fault.Fault{Class: known.Class, Reason: known.Reason, Message: message}
	if e.mirror != nil {
		return redacted.At(e.place)
	}
	return redacted
}
