package controllers

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/platformbundle/operator/internal/store"
)

// namespaceMaker creates the operator's namespace on every replica, since the leader's lease is kept there too.
type namespaceMaker struct{ store *store.Store }

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (namespaceMaker) NeedLeaderElection() bool { return false }

// Start implements manager.Runnable. It gives up if it is forbidden, which saving state then reports.
func (m namespaceMaker) Start(ctx context.Context) error {
	_ = wait.PollUntilContextCancel(ctx, 2*time.Second, true, func(ctx context.Context) (bool, error) {
		err := m.store.EnsureNamespace(ctx)
		return err == nil || apierrors.IsForbidden(err), nil
	})
	return nil
}
