package gitops

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/files"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

// source adds the units of one of an Application's sources.
func (a *argo) source(u unit, s field, all []field) {
	n := u.owner
	s.at("ref").skip()
	if name := s.at("name").text(); name != "" {
		u.Name += "-" + name
	}
	u.Source = a.location(n, s)
	switch {
	case s.at("plugin").isSet():
		n.leaveOut("%s.plugin needs a plugin of Argo CD", s.path)
		return
	case s.at("ref").isSet() && !s.at("path").isSet() && !s.at("chart").isSet():
		return // It only has values files.
	case u.Source.Helm != nil:
		a.chart(&u, s, all)
		return
	}
	t, err := a.fetchTree(u.Source)
	dir := u.Source.Path
	switch {
	case s.at("helm").isSet() || t[path.Join(dir, source.ChartFile)] != nil && !s.at("kustomize").isSet():
		a.chart(&u, s, all)
	case err != nil:
		unseen := &folder{model: u, changes: argoKustomizeChanges(s.at("kustomize"))}
		n.units = append(n.units, unseen.unseenUnit(err, v1alpha1.Target{Group: argoGroup, Kind: applicationKind.Kind}))
	default:
		if err := a.folder(&folder{model: u, tree: t, isTool: isArgoKind}, s); err != nil {
			n.leaveOut("it could not be built: %v", err)
		}
	}
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + n.id.Name + ".yaml"} {
		if t[path.Join(dir, name)] != nil {
			n.gap("the overrides in %s are not carried over", path.Join(dir, name))
		}
	}
}

var (
	commitHash  = regexp.MustCompile(`^[0-9a-fA-F]{40}$`)
	rangeOfTags = regexp.MustCompile(`^[v=<>!~^ ]*[0-9*].*[*,|<> ]|^[=<>!~^*]|^v?[0-9.]+\.[xX]$`)
	versionTag  = regexp.MustCompile(`^v?\d+\.\d+`)
)

// location translates repoURL, targetRevision, and chart or path.
func (a *argo) location(n *node, s field) (found v1alpha1.Source) {
	written, revision := s.at("repoURL").text(), s.at("targetRevision").text()
	address, hadLogin := withoutPassword(written)
	found.SecretRef = a.credentials(n, written)
	if hadLogin && found.SecretRef == nil {
		n.gap("the login in %s.repoURL is left out: put it in a Secret, and name that in source.secretRef", s.path)
	}
	found.Path = cleanPath(s.at("path").text())
	switch chart := s.at("chart").text(); {
	case chart != "":
		if !strings.Contains(address, "://") {
			address = "oci://" + address
		}
		if folder, name := path.Split(chart); folder != "" {
			address, chart = strings.TrimSuffix(address, "/")+"/"+cleanPath(folder), name
		}
		found.Path, found.Helm = "", &v1alpha1.HelmSource{Repo: address, Chart: chart, Version: cmp.Or(revision, "*")}
	case strings.HasPrefix(address, "oci://") && strings.HasPrefix(revision, "sha256:"):
		found.OCI = &v1alpha1.OCISource{URL: address, Digest: revision}
	case strings.HasPrefix(address, "oci://") && rangeOfTags.MatchString(revision):
		found.OCI = &v1alpha1.OCISource{URL: address, Semver: revision}
	case strings.HasPrefix(address, "oci://"):
		found.OCI = &v1alpha1.OCISource{URL: address, Tag: revision}
	default:
		found.Git = &v1alpha1.GitSource{URL: address}
		a.useCheckout(found, false)
		a.setRevision(n, &found, revision)
	}
	return found
}

// setRevision tells a branch from a tag, which Argo CD writes alike: by asking or, for a checkout, by its looks.
func (a *argo) setRevision(n *node, s *v1alpha1.Source, revision string) {
	git := s.Git
	switch {
	case revision == "" || revision == "HEAD":
	case commitHash.MatchString(revision):
		git.Commit = revision
	case rangeOfTags.MatchString(revision):
		git.Semver = revision
	case strings.HasPrefix(revision, "refs/tags/"):
		git.Tag = strings.TrimPrefix(revision, "refs/tags/")
	case strings.HasPrefix(revision, "refs/heads/"):
		git.Branch = strings.TrimPrefix(revision, "refs/heads/")
	default:
		likely := v1alpha1.GitSource{URL: git.URL, Branch: revision}
		other := v1alpha1.GitSource{URL: git.URL, Tag: revision}
		if versionTag.MatchString(revision) {
			likely, other = other, likely
		}
		exists := func(candidate v1alpha1.GitSource) bool {
			_, err := a.fetchTree(v1alpha1.Source{Git: &candidate, SecretRef: s.SecretRef})
			return err == nil
		}
		*git = likely
		if !exists(likely) && exists(other) {
			*git = other
		}
		if a.Pipeline.Fetcher.Checkouts().Of(*s) != "" && revision != "main" && revision != "master" {
			n.note("the revision %s is told to be a branch or a tag by its looks: check that", revision)
		}
	}
}

// credentials finds the Secret in which Argo CD has the login of a repository, or of all below a URL.
func (a *argo) credentials(n *node, address string) *v1alpha1.ObjectReference {
	if a.Cluster == nil {
		return nil
	}
	ref := kube.DataRef(manifest.NewID(manifest.Secret, n.id.Namespace, ""))
	ref.Selector = argoPrefix + "secret-type in (repository,repo-creds)"
	secrets, err := a.Cluster.List(a.ctx, ref)
	if err != nil {
		a.Notes = append(a.Notes, fmt.Sprintf("Argo CD's logins could not be read, so no source has one: %v", err))
	}
	plain := func(text string) string { return strings.TrimSuffix(strings.TrimSuffix(text, "/"), ".git") }
	var best manifest.Fields
	for _, secret := range secrets {
		known := plain(string(manifest.DataOf(secret)["url"]))
		isTemplate := label(secret, argoPrefix+"secret-type") != "repository"
		fits := known == plain(address) || isTemplate && known != "" && strings.HasPrefix(address, known)
		if fits && len(known) >= len(plain(string(manifest.DataOf(best)["url"]))) {
			best = secret
		}
	}
	id, keys := manifest.IDOf(best), manifest.DataOf(best)
	for _, key := range []string{"sshPrivateKey", "githubAppPrivateKey", "tlsClientCertKey", "gcpServiceAccountKey"} {
		if keys[key] != nil {
			n.gap("a bundle cannot use the key %s of %s: give the source a secretRef of its own", key, id)
		}
	}
	if keys["password"] == nil && keys["bearerToken"] == nil {
		return nil
	}
	return &v1alpha1.ObjectReference{Namespace: id.Namespace, Name: id.Name}
}

// folder adds the units of a kustomization or a directory.
func (a *argo) folder(f *folder, s field) (err error) {
	n, dir := f.model.owner, f.model.Source.Path
	var objects []manifest.Document
	switch {
	case len(f.tree.below(dir)) == 0:
		return invalidf("its source has no path %q", dir)
	case f.tree.kustomization(dir) != "" && !s.at("directory").isSet():
		f.entries, f.changes = []string{dir}, argoKustomizeChanges(s.at("kustomize"))
		objects, err = a.buildEntries(n, f.tree, dir, f.entries, f.changes)
	default:
		objects, err = readDirectory(f, s.at("directory"))
	}
	if err != nil {
		return err
	}
	n.units = append(n.units, a.manifestUnits(f, a.sort(&f.model, objects))...)
	return nil
}

// readDirectory takes the files that Argo CD does: those at the top unless it recurses, and that the patterns let pass.
func readDirectory(f *folder, options field) (objects []manifest.Document, err error) {
	dir, recurse := f.model.Source.Path, options.at("recurse").flag()
	include, err := glob.Compile(cmp.Or(options.at("include").text(), "*"))
	if err != nil {
		return nil, err
	}
	exclude, err := glob.Compile(options.at("exclude").text())
	if err != nil {
		return nil, err
	}
	for _, name := range f.tree.below(dir) {
		relative, data := strings.TrimPrefix(name[len(dir):], "/"), f.tree[name]
		switch {
		case !recurse && strings.Contains(relative, "/"), !include.Match(relative), exclude.Match(relative):
		case path.Ext(name) == ".jsonnet":
			f.model.owner.gap("%s is left out, as a bundle runs no Jsonnet", name)
		case files.IsManifestName(name) && !strings.Contains(string(data), "+argocd:skip-file-rendering"):
			found, err := files.Objects(name, data, "apiVersion")
			if err != nil {
				return nil, err
			}
			if len(found) > 0 {
				objects, f.entries = append(objects, found...), append(f.entries, name)
			}
		}
	}
	return objects, nil
}

// argoKustomizeChanges reads what Argo CD has kustomize edit set.
func argoKustomizeChanges(options field) manifest.Fields {
	changes := manifest.Fields{}
	for _, key := range []string{"namePrefix", "nameSuffix", "namespace"} {
		if text := options.at(key).text(); text != "" {
			changes[key] = text
		}
	}
	lists := map[string][]any{
		"patches": take[[]any](options.at("patches")), "components": take[[]any](options.at("components")),
	}
	for _, image := range options.at("images").texts() {
		lists["images"] = append(lists["images"], parseImage(image))
	}
	for _, item := range options.at("replicas").items() {
		count, _ := manifest.Parse(fmt.Appendf(nil, `{"count": %v}`, item.at("count").value)) // It may be in quotes.
		if count != nil {
			item.at("count").skip()
			count["name"] = item.at("name").text()
			lists["replicas"] = append(lists["replicas"], count)
		}
	}
	apart, inTemplates := options.at("labelWithoutSelector").flag(), options.at("labelIncludeTemplates").flag()
	if labels := options.at("commonLabels").whole(); len(labels) > 0 {
		lists["labels"] = []any{
			manifest.Fields{"pairs": labels, "includeSelectors": !apart, "includeTemplates": inTemplates},
		}
	}
	if annotations := options.at("commonAnnotations").whole(); len(annotations) > 0 {
		changes["commonAnnotations"] = annotations
	}
	options.at("forceCommonLabels").skip()
	options.at("forceCommonAnnotations").skip()
	for key, list := range lists {
		if len(list) > 0 {
			changes[key] = slices.Clone(list)
		}
	}
	return changes
}

var imageParts = regexp.MustCompile(`^(?:([^=]+)=)?(.*?)(?::([^:/@]+))?(?:@(.+))?$`)

// parseImage reads [OLD=]NAME[:TAG][@DIGEST].
func parseImage(text string) manifest.Fields {
	parts := imageParts.FindStringSubmatch(strings.Join(strings.Fields(text), ""))
	image := manifest.Fields{"name": cmp.Or(parts[1], parts[2])}
	for key, value := range map[string]string{"newName": parts[2], "newTag": parts[3], "digest": parts[4]} {
		if value != "" && value != "*" && (key != "newName" || parts[1] != "") {
			image[key] = value
		}
	}
	return image
}
