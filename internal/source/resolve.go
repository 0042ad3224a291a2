package source

import (
	"context"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// Request is a source, with what it needs of its bundle.
type Request struct {
	Source v1alpha1.Source
	// Bundle holds the sources of all components. Only what they name may be fetched on a chart's or an index's word.
	Bundle []v1alpha1.Source
	// Secret and ConfigMap return the keys of a referenced object, or an error if there is none.
	Secret, ConfigMap func(context.Context, v1alpha1.ObjectReference) (map[string][]byte, error)
	// Account is the ServiceAccount whose cloud identity a source logs in with. Nil means the operator's.
	Account *v1alpha1.ObjectReference
	// Refresh takes no earlier answer of a server on trust. What has a known digest may still come from the cache.
	Refresh bool
}

// secret is a Secret that has been read.
type secret struct {
	name string
	keys map[string][]byte
}

// read returns nil for no reference.
func (r Request) read(ctx context.Context, ref *v1alpha1.ObjectReference) (*secret, error) {
	if ref == nil {
		return nil, nil
	}
	keys, err := r.Secret(ctx, *ref)
	return &secret{name: "Secret " + ref.Namespace + "/" + ref.Name, keys: keys}, err
}

// Pinned reports whether a source's address settles its content, so that it need not be looked up again.
func Pinned(s v1alpha1.Source) bool {
	return s.Helm != nil && isExact(s.Helm.Version) || s.HTTP != nil && s.HTTP.SHA256 != "" ||
		s.OCI != nil && s.OCI.Digest != "" || s.Git != nil && s.Git.Commit != ""
}

func inRegistry(s *v1alpha1.HelmSource) bool { return strings.HasPrefix(s.Repo, "oci://") }

// target is what a source stands for at the moment.
type target struct {
	// revision is a digest or a commit, and version the name under which it was found.
	revision, version string
}

// Resolution is a source that has been looked up, and not yet downloaded.
type Resolution struct {
	// Revision changes whenever the content does. It is empty if only the content can tell.
	Revision string
	// Version is that of the Artifact.
	Version string

	session *Session
	request Request
	// load downloads and verifies.
	load func(context.Context) (*content, error)
}

// Resolve finds out what a source stands for, as cheaply as its kind allows.
func (s *Session) Resolve(ctx context.Context, request Request) (*Resolution, error) {
	source := request.Source
	if source.Verify != nil && source.Helm == nil && source.OCI == nil {
		return nil, fault.Invalidf(v1alpha1.ReasonVerificationFailed,
			"only helm and oci sources can be verified; pin others with sha256 or commit")
	}
	if err := checkIdentity(source); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithDeadline(ctx, s.deadline)
	defer cancel()
	credentials, err := request.read(ctx, source.SecretRef)
	if err != nil {
		return nil, err
	}
	r := &Resolution{session: s, request: request}
	switch {
	case source.Helm != nil && inRegistry(source.Helm):
		err = r.resolveRegistryChart(ctx, credentials)
	case source.Helm != nil:
		err = r.resolveChart(ctx, credentials)
	case source.OCI != nil:
		err = r.resolveArtifact(ctx, credentials)
	case source.Git != nil:
		err = r.resolveCommit(ctx, credentials)
	case source.HTTP != nil:
		err = r.resolveURL(credentials)
	case source.ConfigMap != nil:
		r.load = r.loadConfigMap
	default:
		text := []byte(source.Inline)
		r.load = func(context.Context) (*content, error) {
			return &content{digest: digestOf(text), files: tree{{Name: "inline", Data: text}}}, nil
		}
	}
	if err != nil {
		return nil, nameDeadline(err)
	}
	return r, nil
}

// demand has what is loaded pass a check.
func (r *Resolution) demand(check func(*content) error) {
	load := r.load
	r.load = func(ctx context.Context) (*content, error) {
		loaded, err := load(ctx)
		if err != nil {
			return nil, err
		}
		return loaded, check(loaded)
	}
}

func (r *Resolution) loadConfigMap(ctx context.Context) (*content, error) {
	keys, err := r.request.ConfigMap(ctx, *r.request.Source.ConfigMap)
	if err != nil {
		return nil, err
	}
	return openKeys(keys, r.session.opener(ctx))
}

// Fetch returns what there is to render at the source's path.
func (r *Resolution) Fetch(ctx context.Context) (*Artifact, error) {
	ctx, cancel := context.WithDeadline(ctx, r.session.deadline)
	defer cancel()
	delivered, err := r.load(ctx)
	if err != nil {
		return nil, nameDeadline(err)
	}
	chosen, err := delivered.choose(r.request.Source.Path, r.session.opener(ctx))
	if err != nil {
		return nil, nameDeadline(err)
	}
	var artifact *Artifact
	if chosen.holds(ChartFile) {
		artifact, err = r.session.chart(ctx, r.request, chosen)
	} else {
		artifact, err = chosen.plain()
	}
	if err != nil {
		return nil, nameDeadline(err)
	}
	artifact.Version, artifact.OpenEnded = r.Version, delivered.openEnded
	artifact.delivered = delivered.digest
	return artifact, nil
}

// Files returns all that a source delivers, whatever its path. A link that leads nowhere is left out.
func (r *Resolution) Files(ctx context.Context) ([]File, error) {
	delivered, err := r.load(ctx)
	if err != nil {
		return nil, nameDeadline(err)
	}
	listed, err := newFollower(delivered).list("", isNoLitter)
	if err == nil && delivered.isChart() {
		return slices.Clone(listed.files.below(listed.files.wrapper())), nil
	}
	return slices.Clone(listed.files), err
}
