package source

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/model/digest"
)

const namesShown = 10

var (
	manifestExtensions = []string{".yaml", ".yml", ".json"}
	mergeLitter        = regexp.MustCompile(`_(?:BACKUP|BASE|LOCAL|REMOTE)_\d+\.\w+$`)
)

// selection is the file or folder of a delivery that is to be rendered.
type selection struct {
	*content
	// root is the delivery without its wrapping folder, and at is a name in it that passes through no link.
	root        tree
	wrapper, at string
	links       *follower
	// whole means that the delivery's own digest stands for the selection.
	whole bool
}

// choose finds wanted in the content: as it is written or, failing that, inside a wrapping folder.
func (c *content) choose(wanted string, open opener) (selection, error) {
	if slices.Contains(strings.Split(wanted, "/"), "..") {
		return selection{}, invalidf("path %q has \"..\", which may lead out of the source; "+
			"give it from the source's root", wanted)
	}
	wanted = path.Clean("/" + wanted)[1:]
	s := selection{content: c, root: c.files, links: newFollower(c), whole: wanted == "" && c.layout != checkedOut}
	var refusal error
	s.at, refusal = s.realPath(wanted)
	if c.layout == packed && refusal == nil && (wanted == "" && !c.hasLinkBesideWrapper() || !s.exists()) {
		s.wrapper = c.files.wrapper()
		s.root = c.files.below(s.wrapper)
		s.at, refusal = s.realPath(wanted)
	}
	if refusal != nil {
		return selection{}, at(c.place, refusal)
	}
	if !s.exists() {
		nearest := s.at
		for !s.root.hasFolder(nearest) {
			nearest = folderOf(nearest)
		}
		return selection{}, invalidf("%s has no path %q; correct path (%s has: %s)", c.place, s.at,
			cmp.Or(nearest, "its root"), few(s.root.below(nearest).list(), namesShown))
	}
	data, isFile := s.root.file(s.at)
	switch {
	case isFile && isArchive(data):
		inner, err := open(c.place+", "+s.at, s.at, data)
		if err != nil {
			return selection{}, err
		}
		return inner.choose("", open)
	case isFile && isEntryPoint(File{Name: s.at, Data: data}):
		s.at = folderOf(s.at)
	}
	return s, nil
}

func (s selection) exists() bool { return s.links.exists(path.Join(s.wrapper, s.at)) }

// hasLinkBesideWrapper reports whether the one folder that holds all files is not all that there is to render.
func (c *content) hasLinkBesideWrapper() bool {
	prefix := c.files.wrapper() + "/"
	return slices.ContainsFunc(c.omitted, func(o omission) bool {
		return !strings.HasPrefix(o.name, prefix) && !IsLitter(o.name)
	})
}

// realPath returns the name in root that a name leads to.
func (s selection) realPath(name string) (string, error) {
	found, err := s.links.resolve(path.Join(s.wrapper, name))
	if rest, inside := cutFolder(found, s.wrapper); inside && s.wrapper != "" {
		found = strings.TrimPrefix(rest, "/")
	}
	return found, err
}

// list returns what a folder of root holds, with its links followed where they are wanted.
func (s selection) list(folder string, wanted func(name string) bool) (listing, error) {
	return s.links.list(path.Join(s.wrapper, folder), wanted)
}

func folderOf(name string) string { return name[:max(strings.LastIndex(name, "/"), 0)] }

// isEntryPoint reports whether a file makes its folder a chart or a kustomization.
func isEntryPoint(file File) bool { return path.Base(file.Name) == ChartFile || isKustomization(file) }

func (s selection) holds(name string) bool { return s.hasFile(path.Join(s.at, name)) }

func (s selection) hasFile(name string) bool {
	found, err := s.realPath(name)
	return err == nil && s.root.hasFile(found)
}

// where names the selection in messages.
func (s selection) where() string {
	if s.at == "" {
		return s.place
	}
	return s.place + ", path " + s.at
}

func (s selection) artifact(files tree, dir string) *Artifact {
	if s.whole {
		return &Artifact{Digest: s.digest, Files: files, Dir: dir}
	}
	return &Artifact{Digest: digest.Of(files.digest(), dir), Files: files, Dir: dir}
}

// plain returns the artifact of a selection that is no chart.
func (s selection) plain() (*Artifact, error) {
	if data, isFile := s.root.file(s.at); isFile {
		return s.artifact(tree{{Name: s.at, Data: data}}, ""), nil
	}
	if HasKustomization(s.root, s.at) {
		files, err := s.kustomizationTree()
		if err != nil {
			return nil, at(s.place, err)
		}
		return s.artifact(files, s.at), nil
	}
	if s.layout == loose {
		if i := slices.IndexFunc(s.root, func(f File) bool { return isArchive(f.Data) }); i >= 0 {
			return nil, invalidf("key %s is an archive among other keys; "+
				"name it in path, or give it a ConfigMap of its own", s.root[i].Name)
		}
		return s.artifact(s.root, ""), nil
	}
	files, err := s.manifests()
	if err != nil {
		return nil, err
	}
	return s.artifact(files, ""), nil
}

// manifests returns the YAML and JSON files below a folder. Templates and patches look like manifests, and are not.
func (s selection) manifests() (tree, error) {
	all, err := s.links.listAll(path.Join(s.wrapper, s.at))
	if err != nil {
		return nil, at(s.place, err)
	}
	var files tree
	var programs []string
	for _, file := range all {
		name := path.Join(s.at, file.Name)
		switch {
		case IsLitter(file.Name):
		case isEntryPoint(file):
			programs = append(programs, folderOf(name))
		case slices.Contains(manifestExtensions, strings.ToLower(path.Ext(name))):
			files = append(files, File{Name: name, Data: file.Data})
		}
	}
	switch {
	case len(programs) > 0:
		return nil, invalidf("%s has charts or kustomizations in folders further down; "+
			"set path to one of them, or to a folder of plain manifests: %s",
			s.where(), few(slices.Compact(programs), namesShown))
	case len(files) == 0:
		return nil, invalidf("%s has no Chart.yaml, no kustomization and no .yaml, .yml or .json file; "+
			"check the source and path (it has: %s)",
			s.where(), few(all.list(), namesShown))
	}
	return files, nil
}

func isNoLitter(name string) bool { return !IsLitter(name) }

// IsLitter reports whether a file is hidden, or is the kind that editors and merge tools leave behind with the
// extension intact.
func IsLitter(name string) bool {
	base := path.Base(name)
	return strings.Contains("/"+name, "/.") || strings.HasPrefix(base, "#") || strings.HasPrefix(base, "~") ||
		mergeLitter.MatchString(base)
}
