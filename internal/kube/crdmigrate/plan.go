package crdmigrate

import (
	"context"
	"slices"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/crd"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// sweeps returns the migration's sweeps, which are the same for the same basis.
func (m *migration) sweeps() []sweep {
	var sweeps []sweep
	if m.moves() && !m.acceptLoss {
		sweeps = m.checks()
	}
	if m.moves() {
		sweeps = append(sweeps, m.rewriting(StageRewriting))
	}
	// Rewriting repairs too, but clients go on writing through the old version behind it. This sweep is quick.
	if m.drops() {
		sweeps = append(sweeps, m.rewriting(StageRepairing))
	}
	return sweeps
}

func (m *migration) checks() []sweep {
	var sweeps []sweep
	if !m.live.hasWebhook() {
		for _, r := range routes(m.live, m.live, false) {
			sweeps = append(sweeps, m.checking(r))
		}
		return sweeps
	}
	if !m.live.serves(m.live.storage) {
		return nil
	}
	if to := m.live.schema(m.live.storage); to != nil {
		sweeps = append(sweeps, m.checking(route{version: m.live.storage, to: []*crd.Schema{to}}))
	}
	for _, version := range m.live.StoredBeside(m.live.storage) {
		if m.live.serves(version) {
			sweeps = append(sweeps, m.roundTrip(version))
		}
	}
	return sweeps
}

// checking reads an object again before it reports a loss. A page is a snapshot, and would not show the remedy.
func (m *migration) checking(r route) sweep {
	visit := func(ctx context.Context, ref kube.Ref, object manifest.Fields) ([]finding, error) {
		if !slices.ContainsFunc(r.findings(object, false), func(f finding) bool { return f.loss }) {
			return nil, nil
		}
		latest, err := m.cluster.Fetch(ctx, ref)
		if err != nil {
			return nil, err
		}
		return r.findings(latest, false), nil
	}
	return sweep{stage: StageChecking, version: r.version, batch: pageSize, visit: visit}
}

// roundTrip finds what the webhook drops, or returns only for the server to prune, which no read shows. The answer to
// a dry run has been to the storage version and back.
func (m *migration) roundTrip(version string) sweep {
	from := m.live.schema(version)
	visit := func(ctx context.Context, ref kube.Ref, object manifest.Fields) ([]finding, error) {
		lost, err := m.lostOnRoundTrip(ctx, ref, from, object)
		var found []finding
		for _, path := range lost {
			found = append(found, finding{text: path + " does not survive the webhook's conversion to " +
				m.live.storage + ", and would be erased from", loss: true})
		}
		return found, err
	}
	return sweep{stage: StageChecking, version: version, batch: writeBatch, visit: visit}
}

func (m *migration) lostOnRoundTrip(
	ctx context.Context, ref kube.Ref, from *crd.Schema, object manifest.Fields,
) ([]string, error) {
	returned, err := m.cluster.Amend(ctx, ref,
		kube.Amendment{Fields: manifest.Fields{}, Manager: fieldManager, DryRun: true})
	if err != nil {
		if refusal(err) != "" { // The old version may be closed to writes. The rewrite does not use it.
			return nil, nil
		}
		return nil, err
	}
	if len(from.LostInConversion(object, nil, returned)) == 0 {
		return nil, nil
	}
	converted, err := m.cluster.Fetch(ctx, m.live.objectRef(m.live.storage, object))
	if err != nil {
		return nil, err
	}
	if object, err = m.cluster.Fetch(ctx, ref); err != nil {
		return nil, err
	}
	if manifest.Text(object, "metadata", "resourceVersion") != manifest.Text(returned, "metadata", "resourceVersion") {
		return nil, nil // It was written meanwhile, so it is converted already.
	}
	return from.LostInConversion(object, converted, returned), nil
}

func (m *migration) rewriting(stage string) sweep {
	version, safe := m.writeVersion()
	r := rewriter{
		cluster: m.cluster, versions: m.desired.Versions, store: stage == StageRewriting,
		heir: m.live.collection(m.desired.storage).Resource.GroupVersion(),
	}
	visit := func(ctx context.Context, ref kube.Ref, object manifest.Fields) ([]finding, error) {
		if !safe && r.patchFor(object) != nil {
			return nil, errUnserved
		}
		return nil, r.rewrite(ctx, ref, object)
	}
	return sweep{stage: stage, version: version, batch: writeBatch, visit: visit}
}

// writeVersion picks the version to write through. Without a webhook, a write through any but the storage version
// erases the fields that it lacks.
func (m *migration) writeVersion() (version string, safe bool) {
	for _, served := range m.live.Served { // The storage version comes first.
		if served == m.live.storage || m.live.hasWebhook() ||
			m.live.schema(served).Covers(m.live.schema(m.live.storage)) {
			return served, true
		}
	}
	return m.live.Served[0], false
}
