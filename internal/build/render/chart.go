package render

import (
	"maps"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/platformbundle/operator/internal/build/render/random"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

// renderChart renders the job's chart as helm install would. It runs in a worker.
func (j *job) renderChart(ask func(Query) []byte, out *product) error {
	loaded, err := loadChart(j.Files, out)
	if err != nil {
		return err
	}
	out.ChartName, out.ChartVersion = loaded.Name(), loaded.Metadata.Version
	scope, err := j.scope(loaded, out)
	if err != nil {
		return failedf("chart %s: %v", loaded.Name(), err)
	}
	crds := crdFiles(loaded)
	if totalSize(crds) > j.Limits.OutputBytes {
		return j.Limits.tooMuchOutput()
	}
	faults := j.readCRDs(crds, out)
	out.APIs = j.offerAPIs(loaded, scope, out.CRDs.APIs)

	secrets := map[Query][]byte{}
	rendered, err := j.runTemplates(loaded, scope, out, lookupProvider(func(q Query) []byte {
		const longestQuery = 4 << 10 // No object has such a name.
		if len(q.APIVersion)+len(q.Kind)+len(q.Namespace)+len(q.Name) > longestQuery {
			return nil
		}
		found := ask(q)
		if q.Kind == "Secret" && len(found) > 0 {
			secrets[q] = found
		}
		return found
	}))
	if err != nil {
		hidden := secretsOfChart(j.Values, slices.Collect(maps.Values(secrets)))
		return explainTemplateError(err.Error(), append(hidden, j.replayed()...))
	}
	size := totalSize(crds)
	for _, text := range rendered {
		size += len(text)
	}
	if size > j.Limits.OutputBytes {
		return j.Limits.tooMuchOutput()
	}
	hooks := &hookFilter{release: j.Release, out: out, unnamed: map[string]int{}}
	decoder := manifest.Decoder{Usage: &out.Usage, TemplateOutput: true, Skip: hooks.skip}
	faults = append(faults, out.decodeFiles(decoder, templateFiles(rendered))...)
	if len(faults) > 0 {
		return fault.Join(faults)
	}
	out.warn("skipped hooks for events that Helm 3 does not have", hooks.unknown)
	return refusePointers(loaded, out.documents)
}

func (p *product) decodeFiles(decoder manifest.Decoder, files []source.File) (faults []*fault.Fault) {
	for _, file := range files {
		if p.Usage.Excess() != "" {
			break
		}
		decoded, err := decoder.Decode(file.Name, file.Data)
		if err != nil {
			faults = append(faults, fault.From(err))
		}
		p.documents = append(p.documents, decoded...)
	}
	return faults
}

// runTemplates runs Helm's engine with the job's replay, and logs the chart's random values in out.
func (j *job) runTemplates(
	c *chart.Chart, scope chartutil.Values, out *product, lookup lookupProvider,
) (files map[string]string, err error) {
	files, out.Random, err = random.Record(j.Replay, func() (map[string]string, error) {
		return engine.RenderWithClientProvider(c, scope, lookup)
	})
	return files, err
}

// replayed lists the texts of the job's replay, which come from Secrets.
func (j *job) replayed() (texts []string) {
	for _, given := range j.Replay.Given {
		texts = append(texts, given.Text)
	}
	return texts
}
