package gitops

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/cli/files"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

// startInCheckout finds where Flux would start: at the Kustomization that holds itself, as after a bootstrap. Without
// one it starts at those that no other holds and, if there are none, at the folders that were named.
func (f *flux) startInCheckout() error {
	all := slices.DeleteFunc(slices.Clone(f.checkout.documents), func(d manifest.Document) bool {
		return !manifest.IDOf(d.Fields).Is(kustomizationKind) || manifest.Map(d.Fields, "spec", "sourceRef") == nil
	})
	roots := slices.DeleteFunc(slices.Clone(all), func(d manifest.Document) bool { return !f.holds(d, d) })
	if len(roots) == 0 && (len(all) == 0 || slices.ContainsFunc(f.checkout.folders, hasKustomization)) {
		return f.startAtFolders()
	}
	if len(roots) == 0 {
		roots = f.outermost(all)
	}
	for j, root := range roots {
		id := idIn(fluxNamespace, root.Fields)
		for _, other := range roots[:j] {
			if idIn(fluxNamespace, other.Fields) == id {
				return severalClusters(id, other.Origin.File, root.Origin.File)
			}
		}
		f.catalog.written[id] = root.Fields
		f.enqueue(id)
	}
	return nil
}

func severalClusters(id manifest.ID, first, second string) error {
	return fmt.Errorf("%s is in both %s and %s, as if for two clusters; name one cluster's folder with -f",
		id, first, second)
}

// holds reports whether a document's file lies in a Kustomization's path.
func (f *flux) holds(kustomization, document manifest.Document) bool {
	path := cleanPath(manifest.Text(kustomization.Fields, "spec", "path"))
	root := f.checkout.rootWith(path)
	if path == "" && manifest.IDOf(kustomization.Fields).Name != fluxNamespace || root == "" {
		return false
	}
	return liesIn(filepath.ToSlash(document.Origin.File), filepath.ToSlash(filepath.Join(root, path)))
}

// outermost leaves out the Kustomizations that another holds, and those of bases and overlays if there are others.
func (f *flux) outermost(all []manifest.Document) []manifest.Document {
	outer := slices.DeleteFunc(slices.Clone(all), func(d manifest.Document) bool {
		return slices.ContainsFunc(all, func(other manifest.Document) bool { return f.holds(other, d) })
	})
	plain := slices.DeleteFunc(slices.Clone(outer), func(d manifest.Document) bool {
		return f.isKustomized(d) && !strings.Contains(filepath.ToSlash(d.Origin.File), "/clusters/")
	})
	if len(plain) > 0 {
		return plain
	}
	return outer
}

// isKustomized reports whether a folder above a document, within those that were named, has a kustomization.
func (f *flux) isKustomized(d manifest.Document) bool {
	for _, named := range f.checkout.folders {
		for dir := filepath.Dir(d.Origin.File); liesIn(filepath.ToSlash(dir), filepath.ToSlash(named)); {
			if hasKustomization(dir) {
				return true
			} else if dir == named {
				break
			}
			dir = filepath.Dir(dir)
		}
	}
	return false
}

func hasKustomization(folder string) bool {
	t := tree{}
	for _, name := range kustomizationNames {
		if data, err := os.ReadFile(filepath.Join(folder, name)); err == nil {
			t[name] = data
		}
	}
	return t.kustomization("") != ""
}

// startAtFolders builds each folder as a Kustomization with that path would.
func (f *flux) startAtFolders() error {
	for _, named := range f.checkout.folders {
		if !slices.ContainsFunc(f.checkout.documents, isFluxObject) && !hasKustomization(named) {
			continue
		}
		if f.checkout.root == "" {
			f.checkout.root = widestFolder(named)
		}
		path, _ := filepath.Rel(f.checkout.root, named) // Both are absolute.
		s, ok := f.ownSource(cleanPath(filepath.ToSlash(path)))
		if !ok || !filepath.IsLocal(path) {
			return fmt.Errorf("%s is not in the checkout %s; import one repository at a time", named, f.checkout.root)
		}
		n := &node{id: manifest.ID{Kind: "folder", Name: cmp.Or(s.Path, ".")}}
		f.nodes = append(f.nodes, n)
		model := unit{owner: n}
		model.Name, model.Adopt, model.Source = "manifests", true, s
		if err := f.build(&folder{model: model}, ""); err != nil {
			return fmt.Errorf("%s cannot be built as a whole; if it serves several clusters, "+
				"name one cluster's folder with -f: %w", named, err)
		}
	}
	return f.failure
}

// widestFolder returns the folder that holds all that a kustomization outside a repository may name.
func widestFolder(folder string) string {
	data, _ := os.ReadFile(filepath.Join(folder, source.KustomizationFile)) // Without one, nothing is named.
	for up := "../"; strings.Contains(string(data), up); up += "../" {
		folder = filepath.Dir(folder)
	}
	return files.RealPath(folder)
}

func isFluxObject(d manifest.Document) bool { return isFluxKind(manifest.IDOf(d.Fields).GroupKind()) }

// takeUnreached imports the HelmReleases that stand alone in their files, and lists what else no build has reached.
func (f *flux) takeUnreached() {
	bootstrapped := slices.ContainsFunc(f.nodes, func(n *node) bool { return f.catalog.built[n.id].by == n })
	var others []string
	for _, d := range f.checkout.documents {
		id := manifest.IDOf(d.Fields)
		switch isLive := f.catalog.live[id] != nil; {
		case f.reached[manifest.ID{Kind: id.Kind, Name: id.Name}] && !isLive:
		case f.node(idIn(fluxNamespace, d.Fields)) != nil:
		case id.Is(helmReleaseKind) && (isLive || !bootstrapped && !f.isKustomized(d)):
			f.enqueue(idIn("default", d.Fields))
		case id.Group != fluxSources && !id.Is(generatorKind) && !id.Is(manifest.ConfigMap) && !id.Is(manifest.Secret):
			others = append(others, id.String())
		}
	}
	if len(others) > 0 {
		f.Notes = append(f.Notes, "no Kustomization reaches these, so they are left out: "+fault.Few(others, 20, ", "))
	}
}
