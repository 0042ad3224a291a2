package git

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
