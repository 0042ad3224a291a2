package render

import (
	"path"
	"strings"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/source"
)

func newJob(in Input, l limits) *job {
	j := &job{
		Files: in.Files, Dir: path.Clean(in.Dir), Release: in.Release, Values: in.Values, Capabilities: in.Capabilities,
		Replay: in.Replay, Limits: l,
	}
	if in.Earlier != nil {
		j.CRDs, j.Repeats = in.Earlier.crds, true
	} else if in.Known.Digest != "" {
		j.CRDs = in.Known.dir(in.Capabilities.ForeignCRDs)
	}
	if !j.isKustomization() {
		j.narrow()
	}
	return j
}

// narrow leaves the job the files in its folder. Only a kustomization reads others.
func (j *job) narrow() {
	if j.Dir == "." {
		return
	}
	var files []source.File
	for _, file := range j.Files {
		if name, inside := strings.CutPrefix(file.Name, j.Dir+"/"); inside {
			files = append(files, source.File{Name: name, Data: file.Data})
		}
	}
	j.Files, j.Dir = files, "."
}

func (j *job) isChart() bool { return j.Dir == "." && source.IsChart(j.Files) }

func (j *job) isKustomization() bool { return source.HasKustomization(j.Files, j.Dir) }

// isHarmless reports whether a job is so small that it needs no worker.
func (j *job) isHarmless() bool {
	return source.Harmless(j.Files...) && !j.isChart() && !j.isKustomization()
}

// execute renders the job. Whatever a source puts in them, the texts of the result are short.
func (j *job) execute(ask func(Query) []byte) *product {
	const longestName, longestMessage = 256, 8 << 10
	out := &product{}
	if err := j.fill(out, ask); err != nil {
		out.Fault, out.documents, out.Warnings = fault.From(err), nil, nil
		out.Fault.Message = fault.Clip(out.Fault.Message, longestMessage)
	}
	out.ChartName, out.ChartVersion = fault.Clip(out.ChartName, longestName), fault.Clip(out.ChartVersion, longestName)
	return out
}

func (j *job) fill(out *product, ask func(Query) []byte) error {
	if j.isChart() {
		return j.renderChartWithFittingNumbers(ask, out)
	}
	if values, err := parseValues(j.Values); err != nil || len(values) > 0 {
		out.Warnings = append(out.Warnings, "values have no effect, since the source is not a chart; remove them")
	}
	if j.isKustomization() {
		return kustomize(j.Files, j.Dir, out)
	}
	return readManifests(j.Files, out)
}

func totalSize(files []source.File) (size int) {
	for _, file := range files {
		size += len(file.Data)
	}
	return size
}
