package kube

import (
	"golang.org/x/sync/errgroup"

	"github.com/platformbundle/operator/internal/fault"
)

// concurrency bounds one bundle's requests in flight.
const concurrency = 12

// Concurrently calls request for each item, and waits. A panic in one is raised again in the caller, which is guarded.
func Concurrently[T any](items []T, request func(index int, item T)) {
	var group errgroup.Group
	group.SetLimit(concurrency)
	for i, item := range items {
		group.Go(func() (err error) {
			defer fault.Recover(func(recovered error) { err = recovered })
			request(i, item)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		panic(err)
	}
}
