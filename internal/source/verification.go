package source

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source/verify"
)

// verifyOnce runs a check of one subject with the request's signers, and gives its outcome to all that ask the same.
func (r *Resolution) verifyOnce(ctx context.Context, subject string, check func(keys *secret) error) error {
	keys, err := r.request.readTrust(ctx)
	if err != nil {
		return err
	}
	signers, _ := json.Marshal(r.request.Source.Verify) // It was decoded from JSON.
	key := subject + " " + string(signers)
	_, err = r.session.verified.do(ctx, key, func() (struct{}, error) { return struct{}{}, check(keys) })
	return err
}

// readTrust returns the object that holds the keys or the trusted root, or nil for the built-in root.
func (r Request) readTrust(ctx context.Context) (*secret, error) {
	id, named := TrustOf(r.Source)
	if !named {
		return nil, nil
	}
	read := r.Secret
	if id.Is(manifest.ConfigMap) {
		read = r.ConfigMap
	}
	keys, err := read(ctx, v1alpha1.ObjectReference{Namespace: id.Namespace, Name: id.Name})
	return &secret{name: id.Kind + " " + id.Namespace + "/" + id.Name, keys: keys}, err
}

// cosignVerifier checks the signatures of a manifest.
type cosignVerifier interface {
	Verify(manifest []byte, signatures []verify.Signature) error
}

func newCosignVerifier(identities []v1alpha1.SignerIdentity, trust *secret) (cosignVerifier, error) {
	if len(identities) == 0 {
		keys, err := verify.ParseCosignKeys(trust.keys)
		return keys, at(trust.name, err)
	}
	root, err := verify.PublicRoot()
	if trust != nil {
		root, err = verify.ParseTrustedRoot(trust.keys)
		err = at(trust.name, err)
	}
	if err != nil {
		return nil, err
	}
	return verify.NewKeyless(root, identities)
}

// wantsCosign takes any provider but helm for cosign, so that none is ever passed over.
func (r *Resolution) wantsCosign() bool {
	return r.request.Source.Verify != nil && !r.wantsProvenance()
}

func (r *Resolution) wantsProvenance() bool {
	return r.request.Source.Verify != nil && r.request.Source.Verify.Provider == v1alpha1.VerificationHelm
}

// verifyCosign checks the signatures of the resolved manifest, before any of its layers is downloaded.
func (r *Resolution) verifyCosign(ctx context.Context, repo *registry) error {
	return r.verifyOnce(ctx, repo.endpoint.key("cosign", r.Revision), func(trust *secret) error {
		signers, err := newCosignVerifier(r.request.Source.Verify.Identities, trust)
		if err != nil {
			return err
		}
		signed, err := repo.manifest(ctx, r.Revision)
		if err != nil {
			return repo.failure(err)
		}
		accepts := func(found []verify.Signature) bool { return signers.Verify(signed.text, found) == nil }
		hunt := &signatureHunt{registry: repo, accepts: accepts}
		over := hunt.read(ctx, verify.SignatureTag(r.Revision))
		if !over {
			hunt.readReferrers(ctx, signed.descriptor)
		}
		verdict := signers.Verify(signed.text, hunt.found)
		if verdict != nil && hunt.interrupted != nil {
			return hunt.interrupted
		}
		return at(repo.endpoint.place+" at "+r.Version, verdict)
	})
}

// signatureHunt collects signatures until it has one that is accepted. One that cannot be had is passed over, so that
// it cannot hide a good one.
type signatureHunt struct {
	registry *registry
	accepts  func([]verify.Signature) bool
	found    []verify.Signature
	// requests and bytes are what it has spent.
	requests, bytes int
	// interrupted is a failure that will pass, after which finding nothing proves nothing.
	interrupted error
}

// read takes the signatures of a manifest, and reports whether the hunt is over.
func (h *signatureHunt) read(ctx context.Context, reference string) (over bool) {
	h.requests++
	holder, err := h.registry.manifest(ctx, reference)
	if err != nil {
		h.note(err)
		return h.spent()
	}
	h.bytes += len(holder.text)
	// The newest is last, and is the likeliest to be by a current key.
	for _, layer := range slices.Backward(holder.Layers) {
		if !verify.IsSignature(layer.MediaType) || h.spent() {
			continue
		}
		h.requests++
		data, err := h.registry.blob(ctx, layer, verify.MaxSignatureBytes)
		if err != nil {
			h.note(err)
			continue
		}
		signature := verify.Signature{MediaType: layer.MediaType, Annotations: layer.Annotations, Data: data}
		h.found, h.bytes = append(h.found, signature), h.bytes+len(data)
		if h.accepts([]verify.Signature{signature}) {
			return true
		}
	}
	return h.spent()
}

func (h *signatureHunt) spent() bool {
	return h.requests > 2*verify.MaxSignatures || h.bytes > 16*verify.MaxSignatureBytes
}

func (h *signatureHunt) readReferrers(ctx context.Context, subject ocispec.Descriptor) {
	var referrers []string
	collect := func(page []ocispec.Descriptor) error {
		for _, referrer := range page {
			if verify.MayHoldSignature(referrer.ArtifactType) && referrer.Digest.Validate() == nil {
				referrers = append(referrers, referrer.Digest.String())
			}
		}
		return nil
	}
	if err := h.registry.remote.Referrers(ctx, subject, "", collect); err != nil {
		h.note(err)
		// Some registries with no referrers API answer it with something other than 404.
		index, err := h.registry.manifest(ctx, strings.Replace(subject.Digest.String(), ":", "-", 1))
		h.note(err)
		_ = collect(index.Manifests)
	}
	for _, referrer := range referrers {
		over := h.read(ctx, referrer)
		if over {
			return
		}
	}
}

// note keeps an error that will pass.
func (h *signatureHunt) note(err error) {
	failure := h.registry.failure(err)
	if failure != nil && !isLasting(failure) {
		h.interrupted = failure
	}
}

func isLasting(err error) bool {
	known, ok := errors.AsType[*fault.Fault](err)
	return ok && known.Class != fault.Transient
}

// provenanceFile downloads a chart's provenance file.
type provenanceFile func() ([]byte, error)

func (r *Resolution) verifyProvenance(ctx context.Context, e endpoint, chart *content, fetch provenanceFile) error {
	own, _ := readChartFile(chart.files.below(chart.files.wrapper()), ChartFile)
	asked := verify.Chart{Name: own.Name, Version: own.Version, Archive: chart.archive}
	if source := r.request.Source.Helm; source != nil {
		asked.Name = source.Chart
	}
	if r.request.Source.Helm != nil || isExact(strings.Replace(r.Version, "_", "+", 1)) {
		asked.Version = r.Version
	}
	return r.verifyOnce(ctx, e.key("provenance", chart.digest, asked.Name, asked.Version), func(secret *secret) error {
		keys, err := verify.ParseKeyring(secret.keys)
		if err != nil {
			return at(secret.name, err)
		}
		provenance, err := fetch()
		if err != nil && !isLasting(err) { // Stores deny as often as they admit that a file is missing.
			return err
		}
		return at(e.place, keys.Verify(asked, provenance))
	})
}

// provenance returns the provenance layer of a chart, or nil.
func (r *registry) provenance(ctx context.Context, revision string) ([]byte, error) {
	chart, err := r.artifactManifest(ctx, revision)
	isProvenance := func(l ocispec.Descriptor) bool { return l.MediaType == verify.ProvenanceMediaType }
	i := slices.IndexFunc(chart.Layers, isProvenance)
	if err != nil || i < 0 {
		return nil, r.failure(err)
	}
	data, err := r.blob(ctx, chart.Layers[i], verify.MaxSignatureBytes)
	return data, r.failure(err)
}
