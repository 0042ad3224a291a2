package gitops

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source/auth"
)

var sourceDifferences = []difference{
	differs(`timeout`, "a download may take five minutes"),
	differs(`gitImplementation|sparseCheckout`, "a whole commit is fetched"),
	differs(`suspend`, "the source is looked up again"),
	differs(`accessFrom`, "RBAC decides who may write a bundle"),
}

// source gives a unit the source that one of Flux's stands for, or leaves its node out. within is a path or, in a
// HelmRepository, a chart. It returns the patterns of the files that the source ignores.
func (f *flux) source(u *unit, id manifest.ID, within string) (ignored string) {
	n := u.owner
	if id.Kind == "ExternalArtifact" {
		id, within = f.origin(n, id, cleanPath(within))
	}
	o, found := f.open(n, id)
	switch {
	case n.staying:
	case !found && id.Kind == "GitRepository" && f.Cluster == nil:
		if u.Source, found = f.ownSource(cleanPath(within)); found {
			n.note("%s is not among the files, and is taken to be the checkout's default branch", id)
			break
		}
		fallthrough
	case !found:
		n.leaveOut("its source, %s, is not found", id)
	case !slices.Contains([]string{"GitRepository", "OCIRepository", "HelmRepository"}, id.Kind):
		n.leaveOut("a bundle has no source like %s", id)
	default:
		ignored = o.spec.at("ignore").text()
		u.Source, u.interval = fluxSource(n, id, o.spec, within), o.spec.at("interval").duration()
		f.useCheckout(u.Source, id.Name == fluxNamespace || f.isOnlyRepository(id))
		n.listUnread(" of "+id.String(), o.spec, sourceDifferences)
	}
	return ignored
}

// isOnlyRepository reports whether no other git repository, among the files or as a remote, could be the checkout's.
func (f *flux) isOnlyRepository(id manifest.ID) bool {
	isOther := func(d manifest.Document) bool {
		return manifest.IDOf(d.Fields).Is(id.GroupKind()) && manifest.IDOf(d.Fields).Name != id.Name
	}
	return len(f.checkout.folders) > 0 && len(f.checkout.remotes) == 0 &&
		!slices.ContainsFunc(f.checkout.documents, isOther)
}

func fluxSource(n *node, id manifest.ID, spec field, within string) (s v1alpha1.Source) {
	address, hadLogin := withoutPassword(spec.at("url").text())
	if hadLogin && !spec.at("secretRef").isSet() {
		n.gap("the login in the URL of %s is left out: put it in a Secret, and name that in source.secretRef", id)
	}
	switch id.Kind {
	case "GitRepository":
		s.Git, s.Path = gitSource(address, spec.at("ref")), cleanPath(within)
	case "OCIRepository":
		s.OCI, s.Path = ociSource(address, spec.at("ref")), cleanPath(within)
		// An artifact's layers are told apart by their media types anyway.
		spec.at("layerSelector", "operation").skip()
		spec.at("layerSelector", "mediaType").is("application/vnd.cncf.helm.chart.content.v1.tar+gzip",
			"application/vnd.cncf.flux.content.v1.tar+gzip")
		s.Verify = verification(spec.at("verify"), id.Namespace)
	default:
		spec.at("type").is("default", "oci")
		s.Helm = &v1alpha1.HelmSource{Repo: address, Chart: within, PassCredentials: spec.at("passCredentials").flag()}
		if folder, chart := path.Split(within); folder != "" && strings.HasPrefix(address, "oci://") {
			s.Helm.Repo, s.Helm.Chart = strings.TrimSuffix(address, "/")+"/"+cleanPath(folder), chart
		}
	}
	spec.at("provider").is("generic")
	if s.Identity = cloudIdentity(spec.at("provider"), address); s.Identity != "" {
		n.note("%s logs in with Flux's %s identity: give the same access to the bundle's ServiceAccount or, "+
			"if it names none, to the operator's", id, s.Identity)
	}
	spec.at("insecure").is(false)
	spec.at("suspend").is(false)
	spec.at("recurseSubmodules").is(false)
	for _, key := range []string{"secretRef", "certSecretRef"} {
		name, _ := spec.at(key, "name").value.(string)
		if name != "" && (s.SecretRef == nil || s.SecretRef.Name == name) {
			s.SecretRef = &v1alpha1.ObjectReference{Namespace: id.Namespace, Name: spec.at(key, "name").text()}
		}
	}
	return s
}

// gitSource takes the field that Flux prefers. With none, Flux follows master.
func gitSource(address string, ref field) *v1alpha1.GitSource {
	s := &v1alpha1.GitSource{URL: address}
	commit, semver := ref.at("commit").text(), ref.at("semver").text()
	tag, branch := ref.at("tag").text(), ref.at("branch").text()
	name, _ := ref.at("name").value.(string)
	switch {
	case commit != "":
		ref.at("name").skip()
		s.Commit = commit
	case strings.HasPrefix(name, "refs/heads/"):
		s.Branch = strings.TrimPrefix(ref.at("name").text(), "refs/heads/")
	case strings.HasPrefix(name, "refs/tags/"):
		s.Tag = strings.TrimPrefix(ref.at("name").text(), "refs/tags/")
	case semver != "":
		s.Semver = semver
	case tag != "":
		s.Tag = tag
	default:
		s.Branch = cmp.Or(branch, "master")
	}
	return s
}

func ociSource(address string, ref field) *v1alpha1.OCISource {
	digest, semver, tag := ref.at("digest").text(), ref.at("semver").text(), ref.at("tag").text()
	switch {
	case digest != "":
		return &v1alpha1.OCISource{URL: address, Digest: digest}
	case semver != "":
		return &v1alpha1.OCISource{URL: address, Semver: semver}
	}
	return &v1alpha1.OCISource{URL: address, Tag: tag}
}

// cloudIdentity reads the provider of a source in that cloud's registry. Any other stays unread.
func cloudIdentity(provider field, address string) v1alpha1.CloudIdentity {
	rest, inRegistry := strings.CutPrefix(address, "oci://")
	host, _, _ := strings.Cut(rest, "/")
	for _, cloud := range []v1alpha1.CloudIdentity{v1alpha1.IdentityAWS, v1alpha1.IdentityGCP, v1alpha1.IdentityAzure} {
		if inRegistry && auth.Serves(cloud, host) && provider.is(strings.ToLower(string(cloud))) {
			return cloud
		}
	}
	return ""
}

// verification reads cosign's keys or identities. Any other way to verify stays unread.
func verification(verify field, namespace string) *v1alpha1.Verification {
	provider, keys, identities := verify.at("provider"), verify.at("secretRef", "name"), verify.at("matchOIDCIdentity")
	if !keys.isSet() && len(identities.items()) == 0 || provider.isSet() && !provider.is("cosign") {
		return nil
	}
	v := &v1alpha1.Verification{Provider: v1alpha1.VerificationCosign}
	if keys.isSet() {
		v.SecretRef = v1alpha1.ObjectReference{Namespace: namespace, Name: keys.text()}
		return v
	}
	for _, identity := range identities.items() {
		v.Identities = append(v.Identities, v1alpha1.SignerIdentity{
			Issuer: asWhole(identity.at("issuer").text()), Subject: asWhole(identity.at("subject").text()),
		})
	}
	if name := verify.at("trustedRootSecretRef", "name").text(); name != "" {
		v.TrustedRootRef = &v1alpha1.TrustedRootReference{
			ObjectReference: v1alpha1.ObjectReference{Namespace: namespace, Name: name},
		}
	}
	return v
}

// asWhole returns a pattern for the whole of each text in which Flux would find the given one.
func asWhole(pattern string) string {
	if strings.HasPrefix(pattern, "^") && strings.HasSuffix(pattern, "$") && !strings.Contains(pattern, "|") {
		return pattern
	}
	return ".*(?:" + pattern + ").*"
}

// origin follows a path of an ExternalArtifact back to the source whose folder an ArtifactGenerator has copied.
func (f *flux) origin(n *node, artifact manifest.ID, within string) (manifest.ID, string) {
	ids := slices.Concat(slices.SortedFunc(maps.Keys(f.catalog.built), manifest.ID.Compare),
		slices.SortedFunc(maps.Keys(f.catalog.written), manifest.ID.Compare))
	if f.Cluster != nil {
		ids, _ = f.catalog.list(generatorKind, artifact.Namespace) // Without them the node is left out, below.
	}
	for _, id := range ids {
		if !id.Is(generatorKind) || cmp.Or(id.Namespace, artifact.Namespace) != artifact.Namespace {
			continue
		}
		spec := specOf(f.catalog.find(id))
		for _, made := range spec.at("artifacts").items() {
			if made.at("name").text() != artifact.Name {
				continue
			}
			alias, from, ok := copiedFrom(made.at("copy").items(), within)
			for _, ref := range spec.at("sources").items() {
				if ok && ref.at("alias").text() == alias {
					n.note("the path %q of %s is read as %q of its origin", within, artifact, from)
					return referenceID(fluxSources, ref, artifact.Namespace), from
				}
			}
		}
	}
	n.leaveOut("its source, %s, is no plain copy of a folder of another source", artifact)
	return artifact, within
}

// copiedFrom finds the one copy of a whole folder that gives a path, and nothing else adds to.
func copiedFrom(copies []field, within string) (alias, from string, ok bool) {
	for _, item := range copies {
		to := cleanPath(strings.TrimPrefix(item.at("to").text(), "@artifact"))
		pattern, isFolder := strings.CutSuffix(strings.TrimPrefix(item.at("from").text(), "@"), "/**")
		switch {
		case !liesIn(within, to) && !liesIn(to, within):
		case ok, !isFolder, !liesIn(within, to), len(item.unread()) > 0, strings.ContainsAny(pattern, "*?[{"):
			return "", "", false
		default:
			alias, from, _ = strings.Cut(pattern, "/")
			from, ok = cleanPath(from+"/"+within[len(to):]), true
		}
	}
	return alias, from, ok
}
