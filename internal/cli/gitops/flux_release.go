package gitops

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/kube/helmrelease"
	"github.com/platformbundle/operator/internal/model/manifest"
)

var releaseDifferences = []difference{
	differs(`(?:install|upgrade)\.(?:remediation|strategy)`, "a bundle retries, unless you set onFailure: Rollback"),
	differs(`rollback|upgrade\.cleanupOnFail`, "a bundle has its own way to roll back"),
	differs(`(?:install|upgrade)\.disableWait(?:ForJobs)?|waitStrategy`,
		"a phase waits, but for readiness rules that skip"),
	differs(`healthCheckExprs`, "write readiness rules where a phase judges an object wrongly"),
	differs(`upgrade\.force`, "set recreate where an immutable field changes"),
	differs(`install\.replace|(?:install|upgrade)\.(?:serverSideApply|disableTakeOwnership)`,
		"objects are adopted and applied"),
	differs(`upgrade\.crds`, "a bundle upgrades the CRDs of crds/"),
	differs(`test`, "test hooks never run"),
	differs(`uninstall`, "deletionPolicy says what an uninstall deletes"),
	differs(`maxHistory`, "historyLimit counts the revisions of a whole bundle"),
	differs(`driftDetection\.mode`, "a bundle repairs drift, unless you set driftPolicy: Report"),
	differs(`persistentClient|chart\.metadata`, "it concerns only Flux"),
}

// releaseName is Flux's default: the name after any target namespace, with a hash in place of what is too long.
func releaseName(name, targetNamespace string) string {
	const longest, hashLength = 53, 12
	if targetNamespace != "" {
		name = targetNamespace + "-" + name
	}
	if len(name) <= longest {
		return name
	}
	return fmt.Sprintf("%s-%x", name[:longest-hashLength-1], sha256.Sum256([]byte(name)))[:longest]
}

func (f *flux) helmRelease(id manifest.ID) {
	model, o, ok := f.begin(id)
	if !ok {
		return
	}
	u, n, spec := &model, model.owner, o.spec
	target := spec.at("targetNamespace").text()
	u.isChart, u.variables, u.Namespace = true, o.variables, cmp.Or(target, id.Namespace)
	u.ReleaseName = cmp.Or(spec.at("releaseName").text(), releaseName(id.Name, target))
	if storage := cmp.Or(spec.at("storageNamespace").text(), id.Namespace); storage != u.Namespace {
		u.StorageNamespace = storage
	}
	base := f.chartSource(u, spec)
	if n.staying {
		return
	}
	f.pinToInstalled(u)
	f.values(u, spec, base)
	skipsCRDs := readActions(u, spec)
	objects, err := f.renderChart(u)
	switch {
	case err != nil && skipsCRDs:
		n.gap("spec.install.crds is not carried over, as the chart could not be rendered: %v", err)
	case err != nil:
		n.note("its chart could not be rendered here, so its CRDs play no part in the order: %v", err)
	case skipsCRDs:
		u.skipCRDs(objects)
	}
	f.postRenderers(u, spec, objects)
	u.Ignore = ignoreRules(n, spec.at("driftDetection", "ignore").items())
	u.Substitute = u.variables.isUsedBy(nil, u.Patches) ||
		u.variables != nil && u.Values != nil && strings.Contains(string(u.Values.Raw), "${")
	f.checkFilledFiles(u)
	n.units = []*unit{u}
	n.listUnread("", spec, releaseDifferences)
}

// readActions reads the settings of install and upgrade that a bundle has too.
func readActions(u *unit, spec field) (skipsCRDs bool) {
	for _, action := range []field{spec.at("install"), spec.at("upgrade")} {
		u.timeout = max(u.timeout, action.at("timeout").duration())
		for _, key := range []string{
			"disableHooks", "disableWait", "disableWaitForJobs", "disableOpenAPIValidation", "disableSchemaValidation",
			"preserveValues", "force", "replace", "cleanupOnFail", "skipCRDs",
		} {
			action.at(key).is(false)
		}
		action.at("crds").is("CreateReplace")
	}
	install := spec.at("install")
	install.at("createNamespace").skip()
	install.at("crds").is("Create")
	spec.at("driftDetection", "mode").is("enabled")
	spec.at("test", "enable").is(false)
	if !install.at("crds").is("Skip") && !install.at("skipCRDs").is(true) {
		return false
	}
	spec.at("upgrade", "crds").is("Skip")
	return true
}

// chartSource reads chart or chartRef. It returns the values of the chart's valuesFiles.
func (f *flux) chartSource(u *unit, spec field) (base []render.ValuesFile) {
	n, chart, namespace := u.owner, spec.at("chart", "spec"), u.owner.id.Namespace
	if spec.at("chartRef").isSet() {
		id := referenceID(fluxSources, spec.at("chartRef"), namespace)
		if id.Kind != "HelmChart" {
			f.source(u, id, "")
			noteVersionSuffix(n)
			return nil
		}
		o, found := f.open(n, id)
		if !found {
			n.leaveOut("its chart, %s, is not found", id)
			return nil
		}
		chart, namespace = o.spec, id.Namespace
		defer n.listUnread(" of "+id.String(), chart, sourceDifferences)
	}
	from := referenceID(fluxSources, chart.at("sourceRef"), namespace)
	f.source(u, from, chart.at("chart").text())
	version := cmp.Or(chart.at("version").text(), "*") // Flux ignores it for a chart in git.
	if interval := chart.at("interval").duration(); interval > 0 {
		u.interval = interval
	}
	if u.Source.Helm != nil {
		u.Source.Helm.Version = version
		u.Source.Verify = verification(chart.at("verify"), from.Namespace)
	}
	byRevision := chart.at("reconcileStrategy").text() == "Revision"
	if u.Source.Git != nil && !byRevision {
		n.note("Flux takes a chart from git only when its version changes, and a bundle takes each change")
	}
	names := slices.DeleteFunc(append([]string{chart.at("valuesFile").text()}, chart.at("valuesFiles").texts()...),
		func(name string) bool { return name == "" })
	if u.Source.Git != nil && byRevision || len(names) > 0 {
		noteVersionSuffix(n)
	}
	return f.readValuesFiles(u, names, chart.at("ignoreMissingValuesFiles").flag())
}

// readValuesFiles finds the files in the chart or, for a chart in git, from the repository's root.
func (f *flux) readValuesFiles(u *unit, names []string, optional bool) (found []render.ValuesFile) {
	if len(names) == 0 || u.owner.staying {
		return nil
	}
	t, err := f.chartTree(u.Source)
	defaults := cleanPath(u.Source.Path + "/values.yaml")
	if !slices.ContainsFunc(names, func(name string) bool { return cleanPath(name) == defaults }) {
		u.owner.note("valuesFiles takes the place of the chart's values.yaml, and a bundle keeps those defaults")
	}
	for j, name := range names {
		switch data, ok := t[cleanPath(name)]; {
		case j == 0 && cleanPath(name) == defaults:
		case ok:
			u.owner.note("%s is copied into values, and a change to it no longer counts", name)
			found = append(found, render.ValuesFile{Name: name, Data: data})
		case err != nil || !optional:
			u.owner.gap("%s of valuesFiles is not carried over: %v", name, cmp.Or(err, invalidf("it is not found")))
		}
	}
	return found
}

// pinToInstalled keeps adoption from being an upgrade where a range has moved on and Flux has not followed.
func (f *flux) pinToInstalled(u *unit) {
	if f.Cluster == nil {
		return
	}
	n, storage := u.owner, cmp.Or(u.StorageNamespace, u.Namespace)
	installed, err := helmrelease.FindRelease(f.ctx, f.Cluster, storage, u.ReleaseName)
	switch {
	case err != nil:
		n.note("its Helm release could not be read: %v", err)
	case installed == nil:
		n.note("namespace %s has no Helm release %s, so the chart will be a new install", storage, u.ReleaseName)
	default:
		f.pin(u, fluxRevision.ReplaceAllString(installed.Version, ""))
	}
}

// fluxRevision matches what Flux adds to a chart's version: a revision, a generation, or both.
var fluxRevision = regexp.MustCompile(`\+(?:[0-9a-f]{12}(?:\.\d+)?|\d+)$`)

// noteVersionSuffix is for a chart to whose version Flux adds something.
func noteVersionSuffix(n *node) {
	n.note("Flux adds a suffix to the chart's version, and a bundle does not: " +
		"Pods that have the version in a label restart once, as plan will show")
}

// values merges as Flux does: files, then valuesFrom, then values. But an entry with a targetPath may win over values.
func (f *flux) values(u *unit, spec field, base []render.ValuesFile) {
	n, values := u.owner, manifest.Fields{}
	if inline := spec.at("values").whole(); inline != nil {
		values = u.variables.translate(n, inline)
	}
	order := newValuesOrder(values)
	for _, item := range spec.at("valuesFrom").items() {
		ref := v1alpha1.ValuesReference{
			Kind: item.at("kind").text(), Key: item.at("valuesKey").text(),
			TargetPath: item.at("targetPath").text(), Optional: item.at("optional").flag(),
		}
		ref.Namespace, ref.Name = n.id.Namespace, item.at("name").text()
		ref.Name = f.lastingName(n, valuesID(ref))
		literal := item.at("literal").flag()
		data, found := f.data(valuesID(ref))[ref.GetKey()]
		switch {
		case ref.TargetPath == "":
			order.addFile(data)
		case !found && ref.Optional, order.isHidden(ref.TargetPath):
		case !f.settleTargetPath(n, ref, values, literal):
			continue
		}
		u.ValuesFrom = append(u.ValuesFrom, ref)
	}
	if len(base) > 0 && len(u.ValuesFrom) > 0 {
		n.gap("valuesFiles lay below valuesFrom, and are now part of values, which lie above: " +
			"remove what the two share")
	}
	merged, err := render.MergeValues(append(base, render.ValuesFile{Name: "values", Data: encode(values)}))
	if err != nil {
		n.gap("valuesFiles is not carried over: %v", err)
	} else if len(base) > 0 {
		values, _ = manifest.Parse(merged) // They were encoded a moment ago.
	}
	u.setValues(values)
}

// checkFilledFiles finds the values files that a bundle would fill a second time.
func (f *flux) checkFilledFiles(u *unit) {
	for _, ref := range u.ValuesFrom {
		text := string(f.data(valuesID(ref))[ref.GetKey()])
		if u.Substitute && ref.TargetPath == "" && strings.Contains(text, "${") {
			u.owner.gap("%s has ${ in it, which a bundle fills too: write $${ there", valuesID(ref))
		}
	}
}

// postRenderers become patches. Those that a patch cannot say are run, and a patch is made of what they change.
func (f *flux) postRenderers(u *unit, spec field, objects []manifest.Document) {
	n := u.owner
	objects = slices.DeleteFunc(objects, func(d manifest.Document) bool {
		return d.Origin.InCRDsDir() || render.HookOf(d.Fields) != nil
	})
	p := &patching{namespace: u.Namespace, objects: objects}
	for _, item := range spec.at("postRenderers").items() {
		changes := kustomizeChanges(item.at("kustomize"))
		for _, entry := range manifest.Maps(changes, "patches") {
			patches, plain := plainPatches(entry)
			if !plain {
				f.postRender(u, p, manifest.Fields{"patches": []any{u.variables.resolve(n, entry)}}, item.path)
			}
			for _, patch := range patches {
				p.carry(n, u.variables.patch(n, patch, true), item.path)
			}
		}
		delete(changes, "patches")
		if len(changes) > 0 {
			f.postRender(u, p, u.variables.resolve(n, changes).(manifest.Fields), item.path)
		}
	}
	if common := commonMetadata(spec.at("commonMetadata")); common != nil {
		p.carry(n, v1alpha1.Patch{Patch: yamlOf(common[everyObject])}, "spec.commonMetadata")
	}
	u.Patches = append(u.Patches, p.patches...)
}

var secretData = regexp.MustCompile(`(?m)(?:^|[\s{,"'/])(?:stringD|d)ata\b`)

// carry adds a patch whether or not it fits, as the chart may render more on the cluster than it does here.
func (p *patching) carry(n *node, patch v1alpha1.Patch, place string) {
	switch {
	case patch.Target.Kind == manifest.Secret.Kind && secretData.MatchString(patch.Patch):
		n.gap("%s is not carried over, as it has data of a Secret: move that to valuesFrom", place)
	case !p.try(patch):
		p.patches = append(p.patches, patch)
	}
}

func (f *flux) postRender(u *unit, p *patching, changes manifest.Fields, place string) {
	if len(p.objects) == 0 {
		u.owner.gap("%s is not carried over in full, as that takes a render of the chart", place)
		return
	}
	var texts []string
	for _, document := range p.objects {
		texts = append(texts, yamlOf(document.Fields))
	}
	const name = "chart.yaml"
	t := tree{name: []byte(strings.Join(texts, "---\n"))}
	wanted, err := f.buildEntries(u.owner, t, "", []string{name}, changes)
	before, fits := len(p.patches), err == nil
	for _, document := range p.objects {
		if at := counterpart(document.Fields, wanted, nil); at >= 0 {
			fits = p.correct(document.Fields, wanted[at].Fields) && fits
		} else if err == nil {
			p.try(deletion(p.targetFor(document.Fields)))
		}
	}
	if added := string(encode(p.patches[before:])); !fits || f.secrets.Text(added) != added {
		p.patches = p.patches[:before]
		u.owner.gap("%s is not carried over in full: %v", place, cmp.Or(err, invalidf("it changes secret data")))
		return
	}
	u.owner.note("%s is now a patch for each object that it changes in this version of the chart", place)
}
