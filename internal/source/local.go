package source

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/source/git"
)

// Checkouts holds the folders that are read in place of git repositories. Only the plugin has any.
type Checkouts map[string]string

// ParseCheckouts reads values of the form URL=DIR.
func ParseCheckouts(values []string) (Checkouts, error) {
	checkouts := Checkouts{}
	for _, value := range values {
		address, dir, _ := strings.Cut(value, "=")
		name := RepositoryName(address)
		if name == "" || dir == "" {
			return nil, fmt.Errorf("%q is not URL=DIR: give the git URL as a bundle has it, and its checkout",
				displayRaw(value))
		}
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("%s is not a folder: give the root of the checkout of %s", dir, name)
		}
		if other := checkouts[name]; other != "" && other != dir {
			return nil, fmt.Errorf("%s is given two checkouts, %s and %s: keep one", name, other, dir)
		}
		checkouts[name] = dir
	}
	return checkouts, nil
}

// RepositoryName returns what the HTTPS and SSH URLs of one git repository have in common, or "" for no URL.
func RepositoryName(raw string) string {
	address, err := parseLocation(raw)
	if err != nil {
		return ""
	}
	host := hostOf(address)
	if port := address.Port(); port != "" && port != defaultPorts[address.Scheme] {
		host += ":" + port
	}
	return host + strings.ToLower(strings.TrimSuffix(strings.TrimRight(address.Path, "/"), ".git"))
}

// Of returns the folder that stands in for a source, or "".
func (c Checkouts) Of(s v1alpha1.Source) string {
	if s.Git == nil || len(c) == 0 {
		return ""
	}
	return c[RepositoryName(s.Git.URL)]
}

// Pinned is as the function of that name, but a checkout may hold anything.
func (f *Fetcher) Pinned(s v1alpha1.Source) bool { return Pinned(s) && f.options.Checkouts.Of(s) == "" }

// Checkouts returns those of the Options.
func (f *Fetcher) Checkouts() Checkouts { return f.options.Checkouts }

func (r *Resolution) loadCheckout(ctx context.Context) (*content, error) {
	s := r.session
	dir := s.fetcher.options.Checkouts.Of(r.request.Source)
	return s.contents.once(ctx, digest.Of("checkout", dir), func(reserve) (*content, error) {
		checkout, err := git.ReadFolder(dir, git.Limits{UnpackedBytes: MaxUnpackedBytes, Files: maxArchiveFiles})
		if err != nil {
			return nil, invalidf("the checkout %s: %v", dir, err)
		}
		return contentOf("the checkout "+dir, checkout), nil
	})
}
