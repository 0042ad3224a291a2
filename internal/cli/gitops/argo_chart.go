package gitops

import (
	"cmp"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// chart adds the unit of a chart. Argo CD stores no Helm release, so its objects alone are adopted.
func (a *argo) chart(u *unit, s field, all []field) {
	n, helm := u.owner, s.at("helm")
	u.isChart, u.ReleaseName = true, cmp.Or(helm.at("releaseName").text(), n.id.Name)
	u.Namespace = cmp.Or(helm.at("namespace").text(), u.Namespace)
	if pass := helm.at("passCredentials").flag(); u.Source.Helm != nil {
		u.Source.Helm.PassCredentials = pass
	}
	helm.at("skipTests").skip() // Test hooks never run.
	helm.at("skipSchemaValidation").is(false)
	helm.at("version").is("v3")
	running := manifest.Text(a.applications[n.id], "status", "operationState", "syncResult", "revision")
	if running != "" && u.Source.Helm != nil {
		a.pin(u, running)
	}
	values, err := a.values(u, s, all)
	if err != nil {
		n.leaveOut("its values could not be read: %v", err)
		return
	}
	u.setValues(values)
	skipsCRDs := helm.at("skipCrds").flag()
	objects, err := a.renderChart(u)
	switch {
	case err != nil && skipsCRDs:
		n.gap("%s.skipCrds is not carried over, as the chart could not be rendered: %v", helm.path, err)
	case err != nil:
		n.note("its chart could not be rendered here, so its CRDs and hooks are not known: %v", err)
	case skipsCRDs:
		u.skipCRDs(objects)
	}
	if err == nil && !a.sortChart(u, objects) {
		return
	}
	n.units = append(n.units, u)
}

// sortChart patches a chart's objects as sort changes them. It reports whether the chart has more than Applications.
func (a *argo) sortChart(u *unit, objects []manifest.Document) bool {
	copies := slices.Clone(objects)
	for j := range copies {
		copies[j].Fields = runtime.DeepCopyJSON(copies[j].Fields)
	}
	wanted, p := a.sort(u, copies), &patching{namespace: u.GetNamespace(), objects: objects}
	(&folder{isTool: isArgoKind}).dropUnwanted(p, wanted)
	for _, document := range p.objects {
		if at := counterpart(document.Fields, wanted, nil); at >= 0 {
			p.correct(document.Fields, wanted[at].Fields)
		}
	}
	u.Patches = append(u.Patches, p.patches...)
	return len(wanted) > 0 || len(objects) == 0
}

// values merges as Argo CD has Helm do: valueFiles, then valuesObject or else values, then parameters.
func (a *argo) values(u *unit, s field, all []field) (manifest.Fields, error) {
	helm, n := s.at("helm"), u.owner
	var files []render.ValuesFile
	optional := helm.at("ignoreMissingValueFiles").flag()
	for j, name := range helm.at("valueFiles").texts() {
		if j == 0 && path.Clean(name) == "values.yaml" {
			continue // The chart's defaults.
		}
		data, found, err := a.readFile(u, a.expand(u, s, name, true), all)
		if err != nil || !found && !optional {
			return nil, cmp.Or(err, invalidf("%s is not found", name))
		}
		if found {
			shown, _ := withoutPassword(name)
			n.note("%s is copied into values, and a change to it no longer counts", shown)
			files = append(files, render.ValuesFile{Name: shown, Data: data, Secret: true})
		}
	}
	inline := []byte(helm.at("values").text())
	if object := helm.at("valuesObject").whole(); object != nil {
		inline = encode(object)
	}
	merged, err := render.MergeValues(append(files, render.ValuesFile{Name: helm.path + ".values", Data: inline}))
	if err != nil {
		return nil, err
	}
	values, _ := manifest.Parse(merged) // They were encoded a moment ago.
	if values["sops"] != nil {
		return nil, invalidf("they are encrypted with SOPS")
	}
	return values, a.setParameters(u, s, all, values)
}

var bareComma = regexp.MustCompile(`\\?,`)

// setParameters does what Helm does with --set, then --set-string, then --set-file.
func (a *argo) setParameters(u *unit, s field, all []field, values manifest.Fields) error {
	for _, asText := range []bool{false, true} {
		for _, item := range s.at("helm", "parameters").items() {
			if item.at("forceString").flag() != asText {
				continue
			}
			name, value := item.at("name").text(), a.expand(u, s, item.at("value").text(), false)
			if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") {
				value = bareComma.ReplaceAllString(value, `\,`)
			}
			set := strvals.ParseInto
			if asText {
				set = strvals.ParseIntoString
			}
			if set(name+"="+value, values) != nil {
				return invalidf("the parameter %s is not one that helm --set takes", name)
			}
		}
	}
	for _, item := range s.at("helm", "fileParameters").items() {
		name := item.at("path").text()
		data, found, err := a.readFile(u, a.expand(u, s, name, true), all)
		if err != nil || !found {
			return cmp.Or(err, invalidf("%s is not found", name))
		}
		content := func([]rune) (any, error) { return string(data), nil }
		if err := strvals.ParseIntoFile(item.at("name").text()+"=file", values, content); err != nil {
			return err
		}
		u.owner.note("%s is copied into values, and a change to it no longer counts", name)
	}
	return nil
}

// expand fills in Argo CD's build environment. In a path, a name that it lacks is another source's.
func (a *argo) expand(u *unit, s field, text string, isPath bool) string {
	environment := map[string]string{
		"$": "$", "ARGOCD_APP_NAME": u.owner.id.Name, "ARGOCD_APP_NAMESPACE": u.Namespace,
		"ARGOCD_APP_SOURCE_PATH":            s.at("path").text(),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": s.at("targetRevision").text(),
	}
	environment["ARGOCD_APP_SOURCE_REPO_URL"], _ = withoutPassword(s.at("repoURL").text())
	return os.Expand(text, func(name string) string {
		value, known := environment[name]
		switch {
		case !known && (strings.HasPrefix(name, "ARGOCD_") || strings.HasPrefix(name, "KUBE_")):
			u.owner.gap("$%s has no counterpart in a bundle, and is left empty", name)
		case !known && isPath:
			return "$" + name
		}
		return value
	})
}

// readFile finds a file beside the chart, from its repository's root, in the source that a $ref names, or at a URL.
func (a *argo) readFile(u *unit, name string, all []field) (data []byte, found bool, err error) {
	from := u.Source
	switch ref, rest, _ := strings.Cut(name, "/"); {
	case strings.HasPrefix(name, "https://"), strings.HasPrefix(name, "http://"):
		artifact, err := a.fetch(v1alpha1.Source{HTTP: &v1alpha1.HTTPSource{URL: name}})
		if err != nil {
			return nil, false, err
		}
		return artifact.Files[0].Data, true, nil
	case strings.HasPrefix(ref, "$"):
		at := slices.IndexFunc(all, func(s field) bool { return "$"+s.at("ref").text() == ref })
		if at < 0 {
			return nil, false, invalidf("no source has the ref %s", ref)
		}
		from, name = a.location(u.owner, all[at]), rest
		from.Path = cleanPath(rest)
		a.useCheckout(from, false)
	case ref != "":
		name = path.Join(from.Path, name)
	}
	if strings.ContainsAny(name, "*?[") {
		return nil, false, invalidf("%s is a pattern: name its files", name)
	}
	t, err := a.chartTree(from)
	data, found = t[cleanPath(name)]
	return data, found, err
}
