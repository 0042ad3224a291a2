package render

import (
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/platformbundle/operator/internal/source"
)

// treeRoot is where kustomize sees the source. It is not /, since a path that climbs above / would quietly stay there.
const treeRoot = "/source"

// tree is a source's files as kustomize reads them. kustomize's own file system in memory refuses names with spaces,
// copies every file, and takes quadratic time in a large folder.
type tree struct {
	// FileSystem is empty, and answers the calls that a build does not make.
	filesys.FileSystem
	files map[string][]byte
	// folders holds the names of each folder's kustomization files, if it has any. The root is ".".
	folders map[string][]string
	// rewritten holds what kustomize is given in place of a file.
	rewritten map[string][]byte
}

func newTree(files []source.File) *tree {
	t := &tree{
		FileSystem: filesys.MakeFsInMemory(),
		files:      make(map[string][]byte, len(files)),
		folders:    map[string][]string{".": nil},
		rewritten:  map[string][]byte{},
	}
	for _, file := range files {
		t.files[file.Name] = file.Data
		for dir := path.Dir(file.Name); !t.isFolder(dir); dir = path.Dir(dir) {
			t.folders[dir] = nil
		}
		if dir := path.Dir(file.Name); source.HasKustomizationName(file.Name) {
			t.folders[dir] = append(t.folders[dir], file.Name)
		}
	}
	return t
}

func (t *tree) isFolder(name string) bool {
	_, found := t.folders[name]
	return found
}

// present has kustomize find a kustomization file, whose name may differ in case from those that it looks for.
func (t *tree) present(name string, text []byte) {
	delete(t.files, name)
	standard := path.Join(path.Dir(name), source.KustomizationFile)
	t.files[standard], t.rewritten[standard] = text, text
}

// nameOf turns one of kustomize's paths into the name of a file or folder. It returns "" outside the tree.
func nameOf(absolute string) string {
	name, inside := strings.CutPrefix(path.Clean(filepath.ToSlash(absolute))+"/", treeRoot+"/")
	if !inside {
		return ""
	}
	return path.Clean(name)
}

func pathOf(name string) string { return filepath.FromSlash(path.Join(treeRoot, name)) }

func (t *tree) ReadFile(absolute string) ([]byte, error) {
	for _, files := range []map[string][]byte{t.rewritten, t.files} {
		if data, found := files[nameOf(absolute)]; found {
			return data, nil
		}
	}
	return nil, &fs.PathError{Op: "read", Path: absolute, Err: fs.ErrNotExist}
}

func (t *tree) CleanedAbs(absolute string) (filesys.ConfirmedDir, string, error) {
	name := nameOf(absolute)
	if _, isFile := t.files[name]; isFile {
		return filesys.ConfirmedDir(pathOf(path.Dir(name))), path.Base(name), nil
	}
	if t.isFolder(name) {
		return filesys.ConfirmedDir(pathOf(name)), "", nil
	}
	return "", "", &fs.PathError{Op: "open", Path: absolute, Err: fs.ErrNotExist}
}
