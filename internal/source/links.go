package source

import (
	"path"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/fault"
)

const (
	// maxLinkHops is Linux's limit on the links in one path.
	maxLinkHops = 40
	// maxLinkSteps bounds the names that all links of a selection may pass through.
	maxLinkSteps = 500_000
)

var errLinkedSize = invalidf("with its links followed the source is past the limit of %d MiB or %d files; "+
	"use fewer links", MaxUnpackedBytes>>20, maxArchiveFiles)

// follower follows the links of a delivery as a file system would, and never out of it.
type follower struct {
	files tree
	// omitted holds the links, and whatever else is not a file. Their names are also in omittedNames.
	omitted      map[string]omission
	omittedNames tree
	// spent counts what links have added, since a few of them can name each other's folders almost without end.
	spent budget
	steps int
}

func newFollower(c *content) *follower {
	f := &follower{files: c.files, omitted: map[string]omission{}}
	for _, o := range c.omitted {
		f.omitted[o.name], f.omittedNames = o, append(f.omittedNames, File{Name: o.name})
	}
	f.omittedNames = newTree(f.omittedNames)
	return f
}

func (f *follower) exists(name string) bool {
	return f.files.hasFile(name) || f.files.hasFolder(name) || f.omittedNames.hasFolder(name)
}

// resolve returns where a clean name leads, free of links. The name need not exist, but a link's target must.
func (f *follower) resolve(name string) (string, error) {
	hops := 0
	return f.walk("", name, &hops, func() error { return invalidf("the path leads out of the source; correct it") })
}

// walk goes from a folder along a relative path. It returns the error of refusal if that climbs above the root.
func (f *follower) walk(at, relative string, hops *int, refusal func() error) (string, error) {
	for step := range strings.SplitSeq(relative, "/") {
		f.steps++
		if f.steps > maxLinkSteps {
			return "", errLinkedSize
		}
		switch step {
		case "", ".":
			continue
		case "..":
			if at == "" {
				return "", refusal()
			}
			at = folderOf(at)
			continue
		}
		at = strings.TrimPrefix(at+"/"+step, "/")
		link, omitted := f.omitted[at]
		if !omitted {
			continue
		}
		*hops++
		if link.target == "" || path.IsAbs(link.target) || *hops > maxLinkHops {
			return "", link.refusal()
		}
		var err error
		if at, err = f.walk(folderOf(at), link.target, hops, link.refusal); err != nil {
			return "", err
		}
		if !f.exists(at) {
			return "", link.refusal()
		}
	}
	return at, nil
}

// listing is what a folder holds once its links are followed, with names relative to it.
type listing struct {
	files tree
	// refused are the links that lead nowhere, and the entries that were not delivered.
	refused omissions
	// copies gives, for each file in a linked folder, its real name.
	copies map[string]string
}

// list follows the links in a folder whose names are wanted, and passes over the others.
func (f *follower) list(folder string, wanted func(name string) bool) (listing, error) {
	own := f.files.below(folder)
	l := &lister{follower: f, wanted: wanted, listing: listing{copies: map[string]string{}}}
	if err := l.addLinks(folder, "", nil); err != nil {
		return listing{}, err
	}
	if len(l.listing.files) > 0 {
		own = newTree(append(l.listing.files, own...))
	}
	l.listing.files = own
	return l.listing, nil
}

// listAll returns the files of a folder, in which no link but litter may lead nowhere.
func (f *follower) listAll(folder string) (tree, error) {
	listed, err := f.list(folder, isNoLitter)
	if err != nil {
		return nil, err
	}
	return listed.files, listed.refused.refusal()
}

type lister struct {
	*follower
	wanted  func(name string) bool
	listing listing
}

// addLinks lists the links below a real folder under the name as. Through holds the links that led to the folder.
func (l *lister) addLinks(folder, as string, through []string) error {
	for _, entry := range l.omittedNames.below(folder) {
		link, name := path.Join(folder, entry.Name), path.Join(as, entry.Name)
		if len(through) > 0 {
			if err := l.spend(name, nil); err != nil {
				return err
			}
		}
		if !l.wanted(name) {
			continue
		}
		if err := l.addLink(link, name, append(slices.Clip(through), link)); err != nil {
			return err
		}
	}
	return nil
}

func (l *lister) addLink(link, name string, through []string) error {
	target, refusal := l.resolve(link)
	if l.steps > maxLinkSteps {
		return errLinkedSize
	}
	if refusal == nil && slices.ContainsFunc(through, func(passed string) bool { return liesIn(passed, target) }) {
		refusal = invalidf("%q is a link to a folder that leads back to it; remove the link", fault.Clip(link, 200))
	}
	if refusal != nil {
		l.listing.refused = append(l.listing.refused, omission{name: name, refusal: func() error { return refusal }})
		return nil //nolint:nilerr // It is reported only if the link is among the files that are used.
	}
	if data, isFile := l.files.file(target); isFile {
		return l.addFile(name, data)
	}
	for _, file := range l.files.below(target) {
		l.listing.copies[path.Join(name, file.Name)] = path.Join(target, file.Name)
		if err := l.addFile(path.Join(name, file.Name), file.Data); err != nil {
			return err
		}
	}
	return l.addLinks(target, name, through)
}

func (l *lister) addFile(name string, data []byte) error {
	l.listing.files = append(l.listing.files, File{Name: name, Data: data})
	return l.spend(name, data)
}

func (l *lister) spend(name string, data []byte) error {
	if err := l.spent.spend(int64(len(name) + len(data))); err != nil {
		return errLinkedSize
	}
	return nil
}

func liesIn(name, folder string) bool { return folder == "" || strings.HasPrefix(name, folder+"/") }

// omission is an entry of a delivery that is not among its files, such as a link or a submodule. It is followed or
// refused only where it matters, since the repositories of real projects have some in folders that nobody installs.
type omission struct {
	name string
	// target is where a link leads, from its folder. It is empty for anything else.
	target  string
	refusal func() error
}

type omissions []omission

// refusal returns that of the first omission, or nil if there is none.
func (all omissions) refusal() error {
	if len(all) == 0 {
		return nil
	}
	return all[0].refusal()
}

func (all omissions) size() (size int) {
	const overhead = 64
	for _, o := range all {
		size += overhead + len(o.name) + len(o.target)
	}
	return size
}
