package source

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// tree is a set of files, sorted by name. A folder is named without a final slash, and the root is "".
type tree []File

// newTree sorts files in place. Of two with the same name the later stays, as it would on a disk.
func newTree(files []File) tree {
	slices.Reverse(files)
	slices.SortStableFunc(files, byName)
	return slices.CompactFunc(files, func(a, b File) bool { return a.Name == b.Name })
}

func (t tree) search(name string) (int, bool) {
	return slices.BinarySearchFunc(t, File{Name: name}, byName)
}

func byName(a, b File) int { return strings.Compare(a.Name, b.Name) }

func (t tree) file(name string) ([]byte, bool) {
	if i, found := t.search(name); found {
		return t[i].Data, true
	}
	return nil, false
}

func (t tree) hasFile(name string) bool {
	_, found := t.search(name)
	return found
}

func (t tree) hasFolder(folder string) bool {
	i, _ := t.search(folder + "/")
	return folder == "" || i < len(t) && strings.HasPrefix(t[i].Name, folder+"/")
}

// below returns what a folder holds, with names relative to it.
func (t tree) below(folder string) tree {
	if folder == "" {
		return t
	}
	var files tree
	start, _ := t.search(folder + "/")
	for _, file := range t[start:] {
		name, inside := strings.CutPrefix(file.Name, folder+"/")
		if !inside {
			break
		}
		files = append(files, File{Name: name, Data: file.Data})
	}
	return files
}

// list returns the names at the root. Those of folders end in a slash.
func (t tree) list() []string {
	var names []string
	for _, file := range t {
		names = append(names, strings.SplitAfterN(file.Name, "/", 2)[0])
	}
	return slices.Compact(names)
}

// wrapper returns the folder that holds everything, as in the archives of Helm and GitHub, or "" if there is none.
func (t tree) wrapper() string {
	if names := t.list(); len(names) == 1 && strings.HasSuffix(names[0], "/") {
		return strings.TrimSuffix(names[0], "/")
	}
	return ""
}

// digest is stored, so its method may never change.
func (t tree) digest() string {
	hash := sha256.New()
	for _, file := range t {
		hash.Write(fmt.Appendf(nil, "%q %d\n", file.Name, len(file.Data)))
		hash.Write(file.Data)
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// fileOverhead is what a File takes beside its name and data.
const fileOverhead = 48

func (t tree) size() (size int) {
	for _, file := range t {
		size += fileOverhead + len(file.Name) + cap(file.Data)
	}
	return size
}
