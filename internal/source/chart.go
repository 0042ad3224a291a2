package source

import (
	"bytes"
	"context"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/ignore"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// assembly puts a chart together from its folder and its dependencies.
type assembly struct {
	session *Session
	request Request
	selection
	spent     budget
	subcharts subchartCheck
	// sifted counts the work of .helmignore: the bytes of rules times the files that they were tried on.
	sifted int64
	// downloaded are the dependencies that came from a repository.
	downloaded []v1alpha1.ChartDependency
}

func (s *Session) chart(ctx context.Context, request Request, chosen selection) (*Artifact, error) {
	if chosen.layout == loose {
		return nil, invalidf("%s: %s is only a part of a chart; use the archive that helm package makes",
			chosen.place, ChartFile)
	}
	a := &assembly{session: s, request: request, selection: chosen}
	files, err := a.chartAt(ctx, chosen.at, nil)
	if err != nil {
		return nil, at(chosen.where(), err)
	}
	artifact := a.artifact(files, "")
	artifact.dependencies = a.downloaded
	return artifact, nil
}

// chartAt returns the chart in a folder, with its dependencies. Parents are the folders of the charts that need it.
func (a *assembly) chartAt(ctx context.Context, folder string, parents []string) (tree, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	files, err := a.ownFiles(folder)
	if err != nil {
		return nil, err
	}
	if err := a.admit(files); err != nil {
		return nil, err
	}
	missing, err := missingDependencies(files)
	if err != nil || len(missing) == 0 {
		return files, err
	}
	files = slices.Clone(files)
	for i, wanted := range missing {
		found, err := a.dependency(ctx, wanted, append(slices.Clip(parents), folder))
		if err != nil {
			return nil, at("dependency "+wanted.Name, err)
		}
		// Helm goes by the name in Chart.yaml, and one chart may be needed at two versions.
		home := wanted.Name
		if slices.ContainsFunc(missing[:i], func(d dependency) bool { return d.Name == wanted.Name }) {
			home += "-" + strconv.Itoa(i)
		}
		for _, file := range found {
			files = append(files, File{Name: path.Join("charts", home, file.Name), Data: file.Data})
		}
	}
	a.whole = false
	return newTree(files), nil
}

// ownFiles returns the files of the chart in a folder that helm package would take.
func (a *assembly) ownFiles(folder string) (tree, error) {
	listed, err := a.list(folder, isNoLitter)
	if err != nil {
		return nil, err
	}
	if a.whole && folder == "" { // What Helm packaged has been through .helmignore already.
		return listed.files, listed.refused.refusal()
	}
	ignored, err := a.ignoreRules(listed)
	if err != nil {
		return nil, err
	}
	refused := slices.DeleteFunc(listed.refused, func(o omission) bool {
		return ignored(o.name, false) || ignored(o.name, true)
	})
	files := slices.DeleteFunc(slices.Clone(listed.files), func(file File) bool {
		return file.Name != ChartFile && ignored(file.Name, false)
	})
	return files, refused.refusal()
}

// admit counts files against the limits, and refuses those that stand in for what the chart needs.
func (a *assembly) admit(files tree) error {
	for _, file := range files {
		if err := a.spent.spend(int64(len(file.Data))); err != nil {
			return invalidf("with its dependencies the chart is past the limit of %d MiB or %d files; use fewer",
				MaxUnpackedBytes>>20, maxArchiveFiles)
		}
		top, _, _ := strings.Cut(file.Name, "/")
		subchart := top == "charts" && path.Ext(file.Name) == ".tgz"
		rendered := subchart || top == "templates" || top == "crds" || top == "values.yaml"
		if rendered && manifest.ImpostorIn(file.Data) == manifest.LFSPointer {
			return invalidf("%s is a Git LFS pointer; commit the file that it points to", file.Name)
		}
		if a.subcharts.isCut(file, 0) {
			return invalidf("%s: %v", file.Name, errCutArchive)
		}
	}
	return nil
}

// ignoreRules returns a test for what a chart's .helmignore leaves out.
func (a *assembly) ignoreRules(chart listing) (func(name string, folder bool) bool, error) {
	const limit, maxSifted = 16 << 10, 100_000_000
	text, _ := chart.files.file(ignore.HelmIgnore)
	if len(text) > limit {
		return nil, invalidf("%s is larger than the limit of %d KiB; shorten it", ignore.HelmIgnore, limit>>10)
	}
	a.sifted += int64(len(text)) * int64(len(chart.files)+len(chart.refused))
	if a.sifted > maxSifted {
		return nil, invalidf("%s has too many rules for so many files; shorten it, or move the files out of the chart",
			ignore.HelmIgnore)
	}
	rules, err := ignore.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, invalidf("%s: %v; correct it", ignore.HelmIgnore, err)
	}
	rules.AddDefaults()
	ignoredFolders := map[string]bool{"": false}
	var ignoresFolder func(string) bool
	ignoresFolder = func(folder string) bool {
		ignored, known := ignoredFolders[folder]
		if !known {
			ignored = ignoresFolder(folderOf(folder)) || rules.Ignore(folder, fileKind{folder: true})
			ignoredFolders[folder] = ignored
		}
		return ignored
	}
	return func(name string, folder bool) bool {
		return ignoresFolder(folderOf(name)) || rules.Ignore(name, fileKind{folder: folder})
	}, nil
}

// fileKind is as much of a file's description as Helm's rules ask for.
type fileKind struct {
	fs.FileInfo
	folder bool
}

func (k fileKind) IsDir() bool { return k.folder }
