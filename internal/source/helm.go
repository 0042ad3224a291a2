package source

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/memory"
	"github.com/platformbundle/operator/internal/source/verify"
)

// indexLife is how long an index answers for the exact versions that it lists, which are not meant to change. It lets
// many bundles that start together share one request.
const indexLife = time.Minute

type fetchedIndex struct {
	*index
	validator validator
	checked   time.Time
}

func (x *fetchedIndex) size() int {
	const blockOverhead = 256
	return x.length + len(x.blocks)*blockOverhead
}

// repository is an HTTP chart repository, as one component asks it for a chart.
type repository struct {
	session     *Session
	request     Request
	credentials *secret
	// indexURL is the one that the bundle names, and index the way to it.
	indexURL *url.URL
	index    endpoint
}

func (r *Resolution) resolveChart(ctx context.Context, credentials *secret) error {
	if r.wantsCosign() {
		return fault.Invalidf(v1alpha1.ReasonVerificationFailed,
			"only a chart in a registry has cosign signatures; use the provider helm")
	}
	repo, err := r.session.repository(r.request, credentials)
	if err != nil {
		return err
	}
	entry, recalled := repo.recall()
	if !recalled {
		if entry, err = repo.lookUp(ctx); err != nil {
			return err
		}
	}
	r.Revision, r.Version = entry.Version+" "+entry.Digest, entry.Version
	r.load = func(ctx context.Context) (*content, error) {
		chart, err := r.loadChart(ctx, repo, entry)
		if err == nil || !recalled {
			return chart, err
		}
		current, err := repo.lookUp(ctx) // The version may have been published again.
		if err != nil {
			return nil, err
		}
		return r.loadChart(ctx, repo, current)
	}
	return nil
}

func (r *Resolution) loadChart(ctx context.Context, repo *repository, entry chartVersion) (*content, error) {
	e, reference, err := repo.archive(entry)
	if err != nil {
		return nil, err
	}
	if e.url.Scheme == "oci" {
		return r.pullListed(ctx, e, reference, entry)
	}
	sum := r.chartDigest()
	if sum.hex == "" {
		sum = entry.checksum(e.named)
	}
	chart, err := r.session.file(ctx, e, sum, r.request.Refresh)
	if err != nil {
		return nil, err
	}
	if err := chart.requireChart(); err != nil || !r.wantsProvenance() {
		return chart, err
	}
	return chart, r.verifyProvenance(ctx, e, chart, func() ([]byte, error) {
		var got download
		err := r.session.contents.load(ctx, func(l *memory.Lease) (kept int64, err error) {
			got, err = r.session.fetcher.download(ctx, e.beside(verify.ProvenanceSuffix), asStored, validator{}, l.Grow)
			return 0, err
		})
		return got.body, err
	})
}

func (s *Session) repository(request Request, credentials *secret) (*repository, error) {
	address, err := parseLocation(request.Source.Helm.Repo)
	if err != nil {
		return nil, err
	}
	r := &repository{session: s, request: request, credentials: credentials, indexURL: address.JoinPath("index.yaml")}
	r.index, err = s.endpoint(r.indexURL.String(), credentials)
	if err == nil && r.index.mirror != nil {
		r.indexURL.RawQuery = "" // A repository's query is its access token, which is not the mirror's.
		r.index, err = s.endpoint(r.indexURL.String(), nil)
	}
	return r, err
}

// recall finds an exact version in a recent index, with no request.
func (r *repository) recall() (chartVersion, bool) {
	held := r.session.fetcher.indexes.get(r.index.key())
	recent := held != nil && time.Since(held.checked) <= indexLife
	if !recent || r.request.Refresh || !isExact(r.request.Source.Helm.Version) {
		return chartVersion{}, false
	}
	entry, err := r.find(held.index)
	return entry, err == nil
}

func (r *repository) lookUp(ctx context.Context) (chartVersion, error) {
	renew := func(held *fetchedIndex, room reserve) (*fetchedIndex, error) { return r.fetchIndex(ctx, held, room) }
	current, err := r.session.indexes.get(ctx, r.index.key(), r.request.Refresh, renew)
	if err != nil {
		return chartVersion{}, err
	}
	return r.find(current.index)
}

// fetchIndex downloads the index, unless it is still the one that is held.
func (r *repository) fetchIndex(ctx context.Context, held *fetchedIndex, room reserve) (*fetchedIndex, error) {
	var known validator
	if held != nil && !r.request.Refresh {
		known = held.validator
	}
	twice := func(size int64) error { return room(2 * size) } // The text is copied as it is read and cleaned.
	got, err := r.session.fetcher.download(ctx, r.index, compressed, known, twice)
	if err != nil {
		return nil, err
	}
	if got.unchanged {
		return &fetchedIndex{index: held.index, validator: known, checked: time.Now()}, nil
	}
	if what := manifest.ImpostorIn(got.body); what != "" {
		return nil, unavailablef("%s is %s, not the index of a Helm repository; "+
			"check repo, and whether it needs a login", r.index.place, what)
	}
	return &fetchedIndex{index: newIndex(got.body), validator: got.validator, checked: time.Now()}, nil
}

func (r *repository) find(x *index) (chartVersion, error) {
	const shown = 5
	source, place := r.request.Source.Helm, r.index.place
	entries, err := x.versions(source.Chart)
	if errors.Is(err, errYAMLSize) {
		return chartVersion{}, invalidf("%s has %v; use the chart's archive as an http source", place, err)
	} else if err != nil {
		return chartVersion{}, invalidf("%s is not the index of a Helm repository; check repo", place)
	}
	if len(entries) == 0 {
		return chartVersion{}, unavailablef("%s has no chart %s; check repo and chart (it has: %s)",
			place, source.Chart, few(x.charts(), shown))
	}
	versions := make([]string, len(entries))
	for i, entry := range entries {
		if len(entry.Version) <= maxVersionBytes { // It goes into status.
			versions[i] = entry.Version
		}
	}
	if i, found := pickVersion(versions, source.Version); found {
		return entries[i], nil
	}
	if err := checkRange(source.Version); err != nil {
		return chartVersion{}, err
	}
	return chartVersion{}, unavailablef("%s has no version %s of chart %s; choose one that it has: %s",
		place, source.Version, source.Chart, few(highestFirst(versions), shown))
}

func (c *content) requireChart() error {
	if what := c.impostor(); what != "" {
		return invalidf("%s is %s, not a chart archive; check the repository, and whether it needs a login",
			c.place, what)
	}
	if !c.isChart() {
		return invalidf("%s is not a chart archive; check the repository", c.place)
	}
	return nil
}
