// Package hub runs the clusters of a fleet on loopback: real API servers, each with the real manager and simulated
// workloads, and with proxies that count a hub's requests and can freeze or cut them.
package hub

import (
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Clusters are running clusters. Any of them can be a hub, and none lists another until it is given a Secret.
type Clusters []*Cluster

// Start starts a cluster for each name, in that order, and runs the manager's binary in each.
func Start(binary string, names ...string) (Clusters, error) {
	clusters := make(Clusters, len(names))
	var group errgroup.Group
	group.SetLimit(2 * runtime.NumCPU())
	for i, name := range names {
		group.Go(func() (err error) {
			if clusters[i], err = StartCluster(name); err != nil {
				return err
			}
			return clusters[i].StartOperator(binary)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, errors.Join(err, clusters.Stop())
	}
	return clusters, nil
}

// Stop stops them all.
func (clusters Clusters) Stop() error {
	var group errgroup.Group
	for _, c := range clusters {
		if c != nil {
			group.Go(c.Stop)
		}
	}
	return group.Wait()
}
