// Package simulation runs seeded sequences of changes and faults against the real manager and a real API server, and
// checks etcd's record of them against a model of the spec. The checks use none of the operator's code. A plain go test
// runs no seed: it proves on doctored records that each check can fail, and that the fixed seeds take every kind of
// step.
//
// # Seeds
//
// A seed draws a bundle and a series of editions of its spec. An object carries, as its stamp, the number of the
// edition that last changed its component. Between the editions come rollbacks, rotations, uninstalls, migrations,
// adoptions and drift; API errors, lost answers and broken watches; a killed or frozen operator; and lost or restored
// state. A batch of seeds shares one control plane and one manager, so a fault of either strikes them all.
//
// # Checks
//
// The check files hold the record to convergence, the order of phases and hooks, no lost data, no orphans, no way back,
// hooks that run once, a stable password, a caBundle that always verifies, and bounded state. At rest the operator must
// write nothing, also after a restart. The manager must never exit by itself, race or panic.
//
// # Limits
//
//   - No Pod runs. The API server stops gracefully, and etcd never does.
//   - Leader election is on only around a stale leader. A write that it has begun to send as it is frozen still
//     arrives, and can fail another seed of the batch.
//   - State is restored only once the status shows a later revision, as the operator cannot tell its age before that.
//   - No seed has a conversion webhook, a ServiceAccount, a source that fails or a restore of etcd. The envtest suite
//     covers those. None rolls back across a migration.
//   - A seed that deletes or restores the CA never deletes the issued Secret, since no root would be left to rotate
//     away from.
package simulation
