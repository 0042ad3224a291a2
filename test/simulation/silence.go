package simulation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/apiproxy"
)

const (
	// quiet is how long the operator must stay silent after a pass.
	quiet = 3 * time.Second
	// silenceTrials lets the operator first finish what the last faults have cut short, however slow the machine.
	silenceTrials = 3
)

// awaitSilence requires that the operator that has been through the faults, and then a new one, can each go through
// every bundle and write nothing.
func (r *rig) awaitSilence(runs []*run) error {
	if err := r.trySilence(runs, nothing); err != nil {
		return fmt.Errorf("after the faults: %w", err)
	}
	if err := r.trySilence(runs, func() error { return r.crash(0, nothing) }); err != nil {
		return fmt.Errorf("after a restart: %w", err)
	}
	return nil
}

func (r *rig) trySilence(runs []*run, prepare func() error) (err error) {
	for range silenceTrials {
		each(runs, func(r *run) { r.err = r.await(r.goal) })
		r.proxy.Reset()
		if err := prepare(); err != nil {
			return err
		}
		each(runs, func(r *run) { r.err = r.reconcileIfInstalled() })
		if err := r.sleep(quiet); err != nil {
			return err
		}
		if slices.ContainsFunc(runs, func(r *run) bool { return r.err != nil }) {
			return nil // The batch has failed, and a bundle that is stuck has reason to write.
		}
		if err = checkSilence(r.proxy.Writes()); err == nil {
			return nil
		}
	}
	return err
}

func (r *run) reconcileIfInstalled() error {
	if r.goal.runs == 0 {
		return nil
	}
	return r.reconcile()
}

// reconcile proves that the operator has looked at the bundle.
func (r *run) reconcile() error {
	token, err := r.request(v1alpha1.ReconcileAnnotation)
	if err != nil {
		return err
	}
	return r.awaitBundle("a requested reconcile", func(b *v1alpha1.PlatformBundle) bool { return b.Status.LastHandledReconcile == token })
}

// checkSilence allows each bundle the one write that acknowledges the request.
func checkSilence(writes []apiproxy.Request) error {
	acknowledged := map[string]bool{}
	var noise []string
	for _, write := range writes {
		if !strings.Contains(write.Path, "/platformbundles/") || !strings.HasSuffix(write.Path, "/status") || acknowledged[write.Path] {
			noise = append(noise, "the operator is not silent: "+write.String())
		}
		acknowledged[write.Path] = true
	}
	return asError(noise)
}
