package simulation

import (
	"errors"
	"syscall"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/test/manager"
)

// leaseDuration is short, since each crash under an election costs that long.
const leaseDuration = 5 * time.Second

// freezeLeader stops the leader with SIGSTOP, takes the steps meanwhile with a standby, and wakes the old leader.
type freezeLeader struct{ meanwhile []step }

func (freezeLeader) String() string { return "freeze the leader" }

func (s freezeLeader) take(r *run) (err error) {
	r.electionMu.Lock()
	defer r.electionMu.Unlock()
	defer func() { err = errors.Join(err, r.crash(0, r.endElection)) }()
	frozen, err := r.electAndFreeze(r.reconcile)
	if frozen != nil {
		defer frozen.Kill()
	}
	if err != nil {
		return err
	}
	if err := r.takeAll(s.meanwhile); err != nil {
		return err
	}
	r.note("wake the old leader")
	if err := syscall.Kill(frozen.PID(), syscall.SIGCONT); err != nil {
		return err
	}
	return r.sleep(leaseDuration * 2 / 3) // For that long it tries to renew the lease, and stays at work.
}

// electAndFreeze replaces the operator with an elected one, stops that once it is at work, and starts its standby.
func (r *rig) electAndFreeze(awaitWork func() error) (frozen *manager.Process, err error) {
	r.operatorMu.Lock()
	defer r.operatorMu.Unlock()
	if err := r.replaceOperator(0, r.beginElection); err != nil {
		return nil, err
	}
	if err := awaitWork(); err != nil {
		return nil, err
	}
	frozen = r.operator
	return frozen, errors.Join(syscall.Kill(frozen.PID(), syscall.SIGSTOP), r.startOperator())
}

// beginElection deletes the lease of the last election, so that nobody waits for it to run out.
func (r *rig) beginElection() error {
	r.electing = true
	leases := r.client.Resource(coordinationv1.SchemeGroupVersion.WithResource("leases"))
	return r.eventually(func() error {
		return leases.Namespace(operatorNamespace).DeleteCollection(r.ctx, metav1.DeleteOptions{}, metav1.ListOptions{})
	})
}

func (r *rig) endElection() error {
	r.electing = false
	return nil
}
