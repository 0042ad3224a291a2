package controlplane

import (
	"fmt"
	"os"
)

// Snapshot copies etcd's data into a folder that does not exist yet. The control plane is down meanwhile.
func (c *ControlPlane) Snapshot(dir string) error {
	return c.whileDown(func(data string) error { return os.CopyFS(dir, os.DirFS(data)) })
}

// Restore takes the cluster back to a snapshot, resource versions included.
func (c *ControlPlane) Restore(dir string) error {
	return c.whileDown(func(data string) error {
		if err := os.RemoveAll(data); err != nil {
			return err
		}
		return os.CopyFS(data, os.DirFS(dir))
	})
}

func (c *ControlPlane) whileDown(change func(data string) error) error {
	server, etcd := c.env.ControlPlane.APIServer, c.env.ControlPlane.Etcd
	for _, step := range []func() error{server.Stop, etcd.Stop, func() error { return change(etcd.DataDir) }, etcd.Start, server.Start} {
		if err := step(); err != nil {
			return fmt.Errorf("restarting the control plane around a copy of etcd's data: %w", err)
		}
	}
	return nil
}
