package hub

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/apiproxy"
	"github.com/platformbundle/operator/test/controlplane"
	"github.com/platformbundle/operator/test/manager"
	"github.com/platformbundle/operator/test/simulator"
)

// OperatorNamespace holds the state of each cluster's operator.
const OperatorNamespace = "platformbundle-system"

// Cluster is a control plane with the product's CRDs and simulated workloads. It has an etcd of its own, which costs
// little beside the API server and lets one cluster be restored alone. Its client is an administrator's, and goes
// through no proxy.
type Cluster struct {
	client.WithWatch
	Name      string
	Plane     *controlplane.ControlPlane
	Workloads *simulator.Simulator
	// Proxy is a hub's way into the cluster. Freezing it or setting it down leaves the cluster's own operator at work.
	Proxy *apiproxy.Proxy
	// OperatorProxy is the way of the cluster's own operator.
	OperatorProxy *apiproxy.Proxy
	// Operator is nil while none runs.
	Operator *manager.Process

	dir string
	// stops are called last first.
	stops []func() error
}

// StartCluster starts a cluster with no operator.
func StartCluster(name string) (*Cluster, error) {
	c := &Cluster{Name: name}
	if err := c.start(); err != nil {
		return nil, errors.Join(fmt.Errorf("starting cluster %s: %w", name, err), c.Stop())
	}
	return c, nil
}

func (c *Cluster) start() (err error) {
	if c.dir, err = os.MkdirTemp("", "platformbundle-"+c.Name+"-"); err != nil {
		return err
	}
	c.stops = append(c.stops, func() error { return os.RemoveAll(c.dir) })
	if c.Plane, err = controlplane.Start(); err != nil {
		return err
	}
	c.stops = append(c.stops, c.Plane.Stop)
	ctx, cancel := context.WithCancel(context.Background())
	c.stops = append(c.stops, func() error { cancel(); return nil })

	config := c.Plane.Config
	config.WarningHandlerWithContext = rest.NoWarnings{}
	for _, proxy := range []**apiproxy.Proxy{&c.Proxy, &c.OperatorProxy} {
		if *proxy, err = apiproxy.Start(config); err != nil {
			return err
		}
		c.stops = append(c.stops, func() error { (*proxy).Close(); return nil })
	}
	if c.Workloads, err = simulator.Start(ctx, config); err != nil {
		return err
	}
	kubeconfig, err := c.Plane.Kubeconfig()
	if err != nil {
		return err
	}
	types := runtime.NewScheme()
	err = errors.Join(scheme.AddToScheme(types), apiextensionsv1.AddToScheme(types), v1alpha1.AddToScheme(types),
		os.WriteFile(c.KubeconfigPath(), kubeconfig, 0o600))
	if err != nil {
		return err
	}
	c.WithWatch, err = client.NewWithWatch(config, client.Options{Scheme: types, FieldOwner: "someone-else"})
	return err
}

// KubeconfigPath is the file of an administrator's kubeconfig, which goes through no proxy.
func (c *Cluster) KubeconfigPath() string { return filepath.Join(c.dir, "kubeconfig") }

// LogPath is the file that each operator of the cluster adds its log to.
func (c *Cluster) LogPath() string { return filepath.Join(c.dir, "manager.log") }

// StartOperator runs the manager's binary with further flags, in place of any that runs, and does not wait for it.
func (c *Cluster) StartOperator(binary string, flags ...string) error {
	c.StopOperator()
	log, err := os.OpenFile(c.LogPath(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	flags = append([]string{"--namespace", OperatorNamespace, "--allow-loopback-sources"}, flags...)
	c.Operator, err = manager.Start(binary, c.OperatorProxy.Kubeconfig(), log, flags...)
	return err
}

// StopOperator ends the operator, if one runs, as a kubelet would.
func (c *Cluster) StopOperator() {
	if c.Operator != nil {
		c.Operator.Stop()
		c.Operator = nil
	}
}

// KillOperator ends the operator, if one runs, as a crash would.
func (c *Cluster) KillOperator() {
	if c.Operator != nil {
		c.Operator.Kill()
		c.Operator = nil
	}
}

// Stop ends all that the cluster has started, and removes its files.
func (c *Cluster) Stop() (err error) {
	c.KillOperator()
	for _, stop := range slices.Backward(c.stops) {
		err = errors.Join(err, stop())
	}
	c.stops = nil
	return err
}

// Secret returns the Secret that lists the cluster on a hub, under its name and through its Proxy.
func (c *Cluster) Secret(namespace string, labels map[string]string) *corev1.Secret {
	return ClusterSecret(namespace, c.Name, labels, c.Proxy.Kubeconfig())
}

// ClusterSecret returns a Secret that lists a cluster, and has its name.
func ClusterSecret(namespace, name string, labels map[string]string, kubeconfig []byte) *corev1.Secret {
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Data:       map[string][]byte{v1alpha1.KubeconfigKey: kubeconfig},
	}
	for key, value := range labels {
		metav1.SetMetaDataLabel(&secret.ObjectMeta, key, value)
	}
	metav1.SetMetaDataLabel(&secret.ObjectMeta, v1alpha1.ClusterLabel, name)
	return secret
}
