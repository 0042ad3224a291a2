package git

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"
)

const (
	// maxPathBytes is Linux's limit. It bounds the depth of a walk too.
	maxPathBytes = 4096
	maxLinkHops  = 8

	modeMask      = 0o170000
	modeFolder    = 0o040000
	modeFile      = 0o100000
	modeLink      = 0o120000
	modeSubmodule = 0o160000
)

// walker lists a tree. It counts an object each time it is named, as a few trees can name each other without end.
type walker struct {
	objects  objects
	room     allowance
	maxFiles int

	fileCount, folderCount int
	files, links           map[string][]byte
	omitted                []Omission
}

func readTree(ctx context.Context, found objects, commit plumbing.Hash, limits Limits) (*Tree, error) {
	root, err := found.rootOf(commit)
	if err != nil {
		return nil, err
	}
	w := &walker{objects: found, room: allowance{limit: limits.UnpackedBytes}, maxFiles: limits.Files,
		files: map[string][]byte{}, links: map[string][]byte{}}
	if err := w.walk(ctx, "", root); err != nil {
		return nil, err
	}
	tree := &Tree{Omitted: w.omitted}
	for name, data := range w.files {
		tree.Files = append(tree.Files, File{Name: name, Data: data})
	}
	for _, name := range slices.Sorted(maps.Keys(w.links)) {
		data, ok := w.follow(name)
		if ok {
			// A link that does not fit is left out, as it may be of no interest to the caller.
			ok = w.room.spend(int64(len(data))) == nil
		}
		if ok {
			tree.Files = append(tree.Files, File{Name: name, Data: data})
		} else {
			tree.Omitted = append(tree.Omitted, Omission{Name: name, Kind: Link, Target: w.targetOf(name)})
		}
	}
	slices.SortFunc(tree.Files, func(a, b File) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(tree.Omitted, func(a, b Omission) int { return cmp.Compare(a.Name, b.Name) })
	return tree, nil
}

// rootOf returns the tree that a commit names in its first line.
func (o objects) rootOf(commit plumbing.Hash) (plumbing.Hash, error) {
	found, ok := o[commit]
	if !ok {
		return plumbing.ZeroHash, errDamaged
	}
	if found.kind != plumbing.CommitObject {
		return plumbing.ZeroHash, invalidf("%s is a %s and not a commit; name a commit", commit, found.kind)
	}
	line, _, _ := bytes.Cut(found.data[:min(len(found.data), 64)], []byte("\n"))
	id, ok := strings.CutPrefix(string(line), "tree ")
	if !ok || !plumbing.IsHash(id) {
		return plumbing.ZeroHash, errDamaged
	}
	return plumbing.NewHash(id), nil
}

// walk visits the entries of a tree, each of which is an octal mode, a space, a name, a zero byte and a hash.
func (w *walker) walk(ctx context.Context, prefix string, id plumbing.Hash) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	tree := w.objects[id]
	if tree.kind != plumbing.TreeObject {
		return errDamaged
	}
	seen := map[string]bool{}
	for data := tree.data; len(data) > 0; {
		heading, rest, _ := bytes.Cut(data, []byte{0})
		octal, rawName, _ := bytes.Cut(heading, []byte(" "))
		if len(rest) < len(id) || len(octal) > 8 {
			return errDamaged
		}
		mode, err := strconv.ParseUint(string(octal), 8, 32)
		if err != nil {
			return errDamaged
		}
		if len(prefix)+len(rawName) > maxPathBytes {
			return invalidf("a path in the repository is longer than the limit of %d bytes; shorten it", maxPathBytes)
		}
		name := string(rawName)
		if seen[name] || name == "" || name == "." || name == ".." || strings.Contains(name, "/") ||
			strings.EqualFold(name, ".git") {
			return invalidf("the repository has the path %s, which git does not allow; remove it", quote(prefix+name))
		}
		seen[name] = true
		if err := w.visit(ctx, prefix+name, mode&modeMask, plumbing.Hash(rest)); err != nil {
			return err
		}
		data = rest[len(id):]
	}
	return nil
}

func (w *walker) visit(ctx context.Context, name string, mode uint64, id plumbing.Hash) error {
	count, what := &w.fileCount, "files"
	if mode == modeFolder {
		count, what = &w.folderCount, "folders"
	}
	*count++
	if *count > w.maxFiles {
		return invalidf("the repository has more than the limit of %d %s; use a smaller one", w.maxFiles, what)
	}
	if err := w.room.spend(int64(len(name))); err != nil {
		return err
	}
	blob := w.objects[id]
	switch {
	case isOdd(path.Base(name)):
		w.omitted = append(w.omitted, Omission{Name: name, Kind: OddName})
	case mode == modeSubmodule:
		w.omitted = append(w.omitted, Omission{Name: name, Kind: Submodule})
	case mode == modeFolder:
		return w.walk(ctx, name+"/", id)
	case mode == modeLink && blob.kind == plumbing.BlobObject:
		w.links[name] = blob.data
	case mode == modeFile && blob.kind == plumbing.BlobObject:
		w.files[name] = blob.data
		return w.room.spend(int64(len(blob.data)))
	default:
		return errDamaged
	}
	return nil
}

// isOdd reports a name that git allows, and that other programs may read as something else.
func isOdd(name string) bool {
	return !utf8.ValidString(name) ||
		strings.ContainsFunc(name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) })
}

// targetOf returns "" for a link that is too long to be one, or to keep.
func (w *walker) targetOf(link string) string {
	target := w.links[link]
	if len(target) > maxPathBytes {
		return ""
	}
	if err := w.room.spend(int64(len(target))); err != nil {
		return ""
	}
	return string(target)
}

// follow returns the content of the file that a link leads to.
func (w *walker) follow(name string) ([]byte, bool) {
	for range maxLinkHops {
		raw, ok := w.links[name]
		if !ok || len(raw) > maxPathBytes {
			break
		}
		// In a clean target ".." comes only at the start, where it climbs real folders and joining is exact.
		target := strings.TrimPrefix(string(raw), "./")
		if path.IsAbs(target) || path.Clean(target) != target {
			break
		}
		name = path.Join(path.Dir(name), target)
		if data, ok := w.files[name]; ok {
			return data, true
		}
	}
	return nil, false
}

// Tree is the content of a commit.
type Tree struct {
	// Files are sorted by name. A symbolic link to a file of the tree is here with that file's content.
	Files []File
	// Omitted are the entries that are not in Files, sorted by name.
	Omitted []Omission
}

// File is a file of a tree. Its name is a clean relative path with forward slashes. Files may share their data.
type File struct {
	Name string
	Data []byte
}

// Omission is an entry of a tree that was not read.
type Omission struct {
	Name string
	Kind OmissionKind
	// Target is where a Link leads, from its folder. It may be a folder, or lie outside the tree.
	Target string
}

// OmissionKind says why an entry was not read.
type OmissionKind int

const (
	// Link is a symbolic link that does not lead straight to a file of the tree.
	Link OmissionKind = iota
	// Submodule is a commit of another repository.
	Submodule
	// OddName is a file or folder whose name has a backslash or a control character, or is not UTF-8.
	OddName
)

// Fault returns the refusal of a source that needs the entry.
func (o Omission) Fault() error {
	switch o.Kind {
	case Submodule:
		return invalidf("%s is a git submodule, which is not fetched; give its repository a component of its own, "+
			"or set path to a folder without it", quote(o.Name))
	case OddName:
		return invalidf("the name %s has a backslash or a control character, or is not UTF-8; rename it", quote(o.Name))
	default:
		return invalidf("%s is a symbolic link that does not lead to a file or folder of the repository; "+
			"replace it with a copy of what it stands for", quote(o.Name))
	}
}
