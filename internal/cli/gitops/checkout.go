package gitops

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/files"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

// namelessURL stands for a checkout whose URL nothing tells. It is never fetched, and never written to a bundle.
const namelessURL = "https://checkout.invalid/repository"

// checkout is the files that were named, and the repository around them.
type checkout struct {
	// documents have the real paths of their files as origins.
	documents []manifest.Document
	// folders are those that were named.
	folders []string
	// start is the first folder, or that of the first file.
	start string
	// root is that of the git repository, if there is one, and remotes are its URLs.
	root    string
	remotes []string
}

var remoteURL = regexp.MustCompile(`(?m)^\s*\[remote "[^\n]*\n(?:[^\[\n]*\n)*?\s*url\s*=\s*(\S+)`)

func readCheckout(options Options) (*checkout, error) {
	c := &checkout{documents: options.Documents}
	seen := map[string]bool{}
	for _, path := range options.Paths {
		names, err := c.list(path)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			data, err := os.ReadFile(name)
			if err != nil {
				return nil, err
			}
			found, err := files.Objects(name, data, ".toolkit.fluxcd.io/v", argoGroup+"/v")
			if err != nil {
				return nil, err
			}
			name = files.RealPath(name)
			for j := 0; j < len(found) && !seen[name]; j++ {
				found[j].Origin.File = name
				c.documents = append(c.documents, found[j])
			}
			seen[name] = true
		}
	}
	if c.start != "" {
		c.root = repositoryAround(c.start)
		c.remotes = remotesOf(c.root)
	}
	return c, nil
}

func remotesOf(root string) (remotes []string) {
	if root == "" {
		return nil
	}
	config, _ := os.ReadFile(filepath.Join(root, ".git", "config")) // Without it, no URL is known.
	for _, match := range remoteURL.FindAllStringSubmatch(string(config), -1) {
		address, _ := withoutPassword(match[1])
		if source.RepositoryName(address) != "" {
			remotes = append(remotes, address)
		}
	}
	return remotes
}

func (c *checkout) list(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	folder := files.RealPath(filepath.Dir(path))
	if info.IsDir() {
		folder = files.RealPath(path)
		c.folders = append(c.folders, folder)
	}
	if c.start == "" {
		c.start = folder
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	return files.Below(path)
}

// repositoryAround returns the root of the git repository that holds a folder, or "".
func repositoryAround(folder string) string {
	for ; !exists(filepath.Join(folder, ".git")); folder = filepath.Dir(folder) {
		if folder == filepath.Dir(folder) {
			return ""
		}
	}
	return folder
}

// rootWith returns the root of the checkout if it has a path, or "". Where that is not a git repository's, it is the
// folder that holds clusters, that from which the path leads to the start, the start itself, or its parent.
func (c *checkout) rootWith(path string) string {
	if c.start == "" {
		return ""
	}
	candidates, suffix := []string{c.root}, filepath.Clean("/"+path)
	for folder := c.start; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if filepath.Base(folder) == "clusters" {
			candidates = append(candidates, filepath.Dir(folder))
		}
		if strings.HasSuffix(folder, suffix) {
			candidates = append(candidates, strings.TrimSuffix(folder, suffix))
		}
	}
	for _, root := range append(candidates, c.start, filepath.Dir(c.start)) {
		if root != "" && exists(filepath.Join(root, suffix)) {
			return root
		}
	}
	return ""
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func (c *checkout) hasRemote(address string) bool {
	return slices.ContainsFunc(c.remotes, func(remote string) bool {
		return source.RepositoryName(remote) == source.RepositoryName(address)
	})
}

// useCheckout has a git source read from the checkout if that is its repository. Unless a remote says so, that is
// assumed where the checkout has the source's path, and that path is not just the root of someone else's repository.
func (i *importer) useCheckout(s v1alpha1.Source, mayBeRoot bool) {
	checkouts, c := i.Pipeline.Fetcher.Checkouts(), i.checkout
	if s.Git == nil || checkouts.Of(s) != "" || source.RepositoryName(s.Git.URL) == "" {
		return
	}
	name, root := source.RepositoryName(s.Git.URL), c.rootWith(s.Path)
	otherIsKnown := slices.ContainsFunc(c.remotes, func(remote string) bool {
		return checkouts[source.RepositoryName(remote)] != ""
	})
	switch {
	case c.hasRemote(s.Git.URL):
		checkouts[name] = c.root
	case root != "" && (s.Path != "" || mayBeRoot) && !otherIsKnown:
		checkouts[name] = root
		i.Notes = append(i.Notes, root+" is taken to be the checkout of "+name+"; if it is not, use --local URL=DIR")
	}
}

// ownSource returns a source for a path of the checkout, whose URL no object gives. ok is false if it has no such path.
func (i *importer) ownSource(path string) (s v1alpha1.Source, ok bool) {
	root, checkouts := i.checkout.rootWith(path), i.Pipeline.Fetcher.Checkouts()
	if root == "" {
		return s, false
	}
	s = v1alpha1.Source{Git: &v1alpha1.GitSource{URL: namelessURL}, Path: path}
	if len(i.checkout.remotes) > 0 {
		s.Git.URL = i.checkout.remotes[0]
	}
	for _, local := range i.Local {
		if address, dir, _ := strings.Cut(local, "="); files.RealPath(dir) == root {
			s.Git.URL = address
		}
	}
	checkouts[source.RepositoryName(s.Git.URL)] = root
	return s, true
}

var userinfo = regexp.MustCompile(`^((?:https?|oci)://)[^/@]*@|^(ssh://[^/@:]*):[^/@]*(@)`)

// withoutPassword takes the login out of a URL. A lone user's name may be a token.
func withoutPassword(address string) (clean string, had bool) {
	clean = userinfo.ReplaceAllString(address, "$1$2$3")
	return clean, clean != address
}
