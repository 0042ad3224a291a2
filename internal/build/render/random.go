package render

import (
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/platformbundle/operator/internal/build/render/random"
)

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
