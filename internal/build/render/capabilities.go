package render

import (
	"regexp"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// The bounds of what is noted, and then stored, of a chart's questions.
const (
	maxQuestions      = 512
	maxQuestionLength = 400
)

// answers is where the render under way notes its questions. A template may copy its dot, which would lose any
// unexported field, and a worker renders one chart at a time.
var answers release.Answers

// apiList is .Capabilities.APIVersions.
type apiList []string

// Has is called by templates.
func (l apiList) Has(api string) bool {
	l.note(api)
	return slices.Contains(l, api)
}

func (l apiList) note(api string) {
	if len(answers) < maxQuestions && len(api) <= maxQuestionLength {
		answers[api] = manifest.HasAPI(l, api)
	}
}

// notingCapabilities is Helm's .Capabilities, with a list that notes what it is asked.
type notingCapabilities struct {
	*chartutil.Capabilities
	APIVersions apiList
}

// offerAPIs has a chart see its own crds/, which Helm installs before it renders. The answers that it returns are
// filled in as the templates run.
func (j *job) offerAPIs(c *chart.Chart, scope chartutil.Values, own []string) release.Answers {
	apis := apiList(slices.Concat(j.Capabilities.APIVersions, own))
	slices.Sort(apis)
	apis = slices.Compact(apis)
	helms, _ := scope["Capabilities"].(*chartutil.Capabilities)
	scope["Capabilities"] = &notingCapabilities{Capabilities: helms, APIVersions: apis}
	answers = release.Answers{}
	for _, api := range searchedAPIs(templateTexts(c)) {
		apis.note(api)
	}
	return answers
}

var (
	wholeList = regexp.MustCompile(`\.APIVersions([^.]|$)`)
	quotedAPI = regexp.MustCompile(`"\^?([a-z0-9-]+(?:\.[a-z0-9-]+)+)(?:/(v\d\w*(?:/\w+)?)?)?/?"`)
)

// searchedAPIs returns the APIs and groups that templates name, if one of them goes through the list itself. What it
// looks for there cannot be seen.
func searchedAPIs(templates [][]byte) (apis []string) {
	if !slices.ContainsFunc(templates, wholeList.Match) {
		return nil
	}
	for _, text := range templates {
		for _, match := range quotedAPI.FindAllSubmatch(text, maxQuestions) {
			apis = append(apis, string(match[1])+"/"+string(match[2]))
		}
	}
	slices.Sort(apis)
	apis = slices.Compact(apis)
	return apis[:min(len(apis), maxQuestions/2)]
}

func templateTexts(c *chart.Chart) (texts [][]byte) {
	for _, template := range c.Templates {
		texts = append(texts, template.Data)
	}
	for _, sub := range c.Dependencies() {
		texts = append(texts, templateTexts(sub)...)
	}
	return texts
}
