package fleet_test

import (
	"context"
	"crypto/x509"
	"fmt"
	"slices"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/pki"
	"github.com/platformbundle/operator/test/hub"
)

// meshBundle is settingsBundle with a mesh's CA that renews every four seconds, a server's certificate, and any
// further fields.
func meshBundle(fields string) string {
	return fmt.Sprintf(`{certificates: [{name: mesh, namespace: %[1]s, secretName: cacerts, ca: true, duration: 6s},
		{name: hook, namespace: %[1]s, secretName: hook, service: hook, duration: 6s}], %s %s`,
		namespace, fields, fmt.Sprintf(settingsBundle, namespace)[1:])
}

func (c *cluster) secretData(in, name string) (map[string][]byte, error) {
	var secret corev1.Secret
	err := c.Get(ctx, client.ObjectKey{Namespace: in, Name: name}, &secret)
	return secret.Data, client.IgnoreNotFound(err)
}

func (c *cluster) putSecret(name string, data map[string][]byte) {
	GinkgoHelper()
	c.createNamespace(namespace)
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Data: data}
	if c.Update(ctx, secret.DeepCopy()) != nil {
		Expect(c.Create(ctx, secret)).To(Succeed())
	}
}

// meshCA is what a cluster's cacerts holds. It is zero while there is none.
type meshCA struct{ chain, roots pki.Certificates }

func (c *cluster) meshCA() (meshCA, error) {
	data, err := c.secretData(namespace, "cacerts")
	return meshCA{pki.ParseCertificates(data["cert-chain.pem"]), pki.ParseCertificates(data["root-cert.pem"])}, err
}

func (c *cluster) meshRoots() (pki.Certificates, error) {
	ca, err := c.meshCA()
	return ca.roots, err
}

// intermediate returns the certificate that signed the cluster's cacerts, or nil.
func (c *cluster) intermediate() (*x509.Certificate, error) {
	ca, err := c.meshCA()
	if len(ca.chain) < 2 {
		return nil, err
	}
	return ca.chain[1], err
}

// watchTrust samples the clusters' cacerts until the spec ends, and fails it if one has a chain that another's roots
// do not verify. With onlyLosses, that holds for each pair from the first sample in which it does.
func watchTrust(onlyLosses bool, clusters ...*cluster) {
	sampling, stop := context.WithCancel(ctx)
	var sampler sync.WaitGroup
	var breaches []string
	trusted := map[[2]int]bool{}
	sampler.Go(func() {
		// No one request reads two clusters, so a chain is checked against the roots just before and just after it.
		var window [][]meshCA
		for ; sampling.Err() == nil; time.Sleep(polling) {
			sample := make([]meshCA, len(clusters))
			for i, c := range clusters {
				sample[i], _ = c.meshCA() // One that cannot be read counts as missing.
			}
			if window = append(window[max(0, len(window)-2):], sample); len(window) < 3 {
				continue
			}
			for i, signer := range window[1] {
				for j := range clusters {
					roots := slices.Concat(window[0][j].roots, window[2][j].roots)
					switch pair := [2]int{i, j}; {
					case signer.chain == nil || roots == nil:
					case signer.chain.Under(roots):
						trusted[pair] = true
					case trusted[pair] || !onlyLosses || i == j:
						breaches = append(breaches, clusters[j].Name+" distrusts "+clusters[i].Name)
					}
				}
			}
		}
	})
	DeferCleanup(func() {
		stop()
		sampler.Wait()
		Expect(breaches).To(BeEmpty())
		Expect(trusted).To(HaveLen(len(clusters)*len(clusters)), "the pairs that were seen to trust")
	})
}

// ca is the fleet's status.authority, once the status is of the present spec.
func (p platform) ca() (v1alpha1.AuthorityStatus, error) {
	if summary, err := p.summary(); summary == "" || p.Status.Authority == nil {
		return v1alpha1.AuthorityStatus{}, err
	}
	return *p.Status.Authority, nil
}

func (p platform) awaitCA(stage v1alpha1.Stage, waitingFor string) {
	GinkgoHelper()
	Eventually(p.ca).Should(And(HaveField("Stage", stage), HaveField("WaitingFor", MatchRegexp(waitingFor))))
}

// awaitOneRoot waits until the fleet is stable and the clusters publish one root, which is not among old.
func (p platform) awaitOneRoot(old pki.Certificates, clusters ...*cluster) (root pki.Certificates) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		g.Expect(p.ca()).To(HaveField("Stage", v1alpha1.StageStable))
		root = must(clusters[0].meshRoots())
		g.Expect(root).To(HaveLen(1))
		g.Expect(old.Has(root[0])).To(BeFalse())
		for _, c := range clusters {
			g.Expect(c.meshRoots()).To(Equal(root))
		}
	}).Should(Succeed())
	return root
}

func storedCA() *corev1.Secret {
	GinkgoHelper()
	secret := &corev1.Secret{}
	key := client.ObjectKey{Namespace: hub.OperatorNamespace, Name: "platformbundle." + namespace + ".fleet-ca"}
	Expect(hubCluster.Get(ctx, key, secret)).To(Succeed())
	return secret
}

// companyCA is a root that is kept offline.
type companyCA struct{ pki.Authority }

func newCompanyCA() *companyCA {
	root := must(pki.NewRoot(uniqueName("company"), 1000*time.Hour, pki.ECDSA, time.Now()))
	return &companyCA{pki.Authority{Active: root}}
}

// issuingCA returns the data of a Secret with a new CA below the root.
func (c *companyCA) issuingCA() map[string][]byte {
	profile := pki.Profile{
		CommonName: uniqueName("issuing"), CA: true, Duration: 500 * time.Hour, Key: pki.KeyFor(pki.ECDSA, true),
	}
	return pki.TLSLayout.Write(must(c.Issue(profile, time.Now())), c.Active.Roots)
}
