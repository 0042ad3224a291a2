package git

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// folderReader lists a working tree.
type folderReader struct {
	dir string
	// tracked holds the files and folders of git's index. It is nil for a folder that is no repository.
	tracked map[string]bool
	ignored []gitignore.Pattern
	room    allowance
	limits  Limits
	tree    Tree
}

// ReadFolder returns the tree that committing all of a working tree would give: what git ignores is left out.
func ReadFolder(dir string, limits Limits) (*Tree, error) {
	r := &folderReader{dir: dir, tracked: trackedIn(dir), room: allowance{limit: limits.UnpackedBytes}, limits: limits}
	if err := fs.WalkDir(os.DirFS(dir), ".", r.visit); err != nil {
		return nil, err
	}
	return &r.tree, nil
}

func trackedIn(dir string) map[string]bool {
	gitDir := filepath.Join(dir, ".git")
	if pointer, err := os.ReadFile(gitDir); err == nil { // A linked working tree.
		gitDir = strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir:"))
		if !filepath.IsAbs(gitDir) {
			gitDir = filepath.Join(dir, gitDir)
		}
	}
	file, err := os.Open(filepath.Join(gitDir, "index"))
	if err != nil {
		return nil
	}
	defer file.Close()
	var entries index.Index
	if index.NewDecoder(file).Decode(&entries) != nil {
		return nil
	}
	tracked := map[string]bool{}
	for _, entry := range entries.Entries {
		for name := entry.Name; name != "." && !tracked[name]; name = path.Dir(name) {
			tracked[name] = true
		}
	}
	return tracked
}

func (r *folderReader) visit(name string, entry fs.DirEntry, err error) error {
	if err != nil {
		return err
	}
	onDisk := filepath.Join(r.dir, filepath.FromSlash(name))
	switch {
	case name != "." && r.passesOver(name, entry.IsDir()):
	case isOdd(entry.Name()):
		r.tree.Omitted = append(r.tree.Omitted, Omission{Name: name, Kind: OddName})
	case entry.IsDir() && name != "." && exists(filepath.Join(onDisk, ".git")):
		r.tree.Omitted = append(r.tree.Omitted, Omission{Name: name, Kind: Submodule})
	case entry.IsDir():
		r.readIgnored(name, onDisk)
		return nil
	case entry.Type() == fs.ModeSymlink:
		target, err := os.Readlink(onDisk)
		r.tree.Omitted = append(r.tree.Omitted, Omission{Name: name, Kind: Link, Target: filepath.ToSlash(target)})
		return err
	case entry.Type().IsRegular():
		return r.readFile(name, onDisk, entry)
	}
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

func (r *folderReader) passesOver(name string, isFolder bool) bool {
	untracked := r.tracked != nil && !r.tracked[name]
	return path.Base(name) == ".git" ||
		untracked && gitignore.NewMatcher(r.ignored).Match(strings.Split(name, "/"), isFolder)
}

func (r *folderReader) readIgnored(name, onDisk string) {
	var domain []string
	if name != "." {
		domain = strings.Split(name, "/")
	}
	text, _ := os.ReadFile(filepath.Join(onDisk, ".gitignore")) // Most folders have none.
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			r.ignored = append(r.ignored, gitignore.ParsePattern(line, domain))
		}
	}
}

func (r *folderReader) readFile(name, onDisk string, entry fs.DirEntry) error {
	if len(r.tree.Files) == r.limits.Files {
		return invalidf("the repository has more than the limit of %d files; use a smaller one", r.limits.Files)
	}
	info, err := entry.Info()
	if err != nil {
		return err
	}
	if err := r.room.spend(info.Size()); err != nil {
		return err
	}
	data, err := os.ReadFile(onDisk)
	r.tree.Files = append(r.tree.Files, File{Name: name, Data: data})
	return err
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
