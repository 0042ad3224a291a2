package engine

import (
	"golang.org/x/sync/errgroup"

	"github.com/platformbundle/operator/internal/fault"
)

// concurrency bounds one bundle's requests in flight.
const concurrency = 12

// sideBySide runs jobs and waits for them. A panic in one is raised again in the caller, which is guarded.
func sideBySide(jobs []func()) {
	var group errgroup.Group
	group.SetLimit(concurrency)
	for _, job := range jobs {
		group.Go(func() (err error) {
			defer fault.Recover(func(recovered error) { err = recovered })
			job()
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		panic(err)
	}
}
