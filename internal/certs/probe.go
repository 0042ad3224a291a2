package certs

import (
	"context"
	"crypto/tls"
	"net"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
)

// Dialer opens a connection.
type Dialer func(ctx context.Context, network, address string) (net.Conn, error)

const handshakeTimeout = 3 * time.Second

// prober shakes hands with the servers behind a call.
type prober struct {
	cluster              *kube.Cluster
	dialCluster, dialURL Dialer
}

// doubt says why it cannot be ruled out that a server presents a certificate under some roots, or returns "".
func (p prober) doubt(ctx context.Context, sites []manifest.Site, retired pki.Certificates) (doubt string) {
	defer fault.Recover(func(err error) { doubt = err.Error() })
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for _, site := range sites {
		switch chains, all := p.presented(ctx, site); {
		case slices.ContainsFunc(chains, func(chain pki.Certificates) bool { return chain.Under(retired) }):
			return site.Host + " still presents one"
		case !all:
			doubt = "the certificate of " + site.Host + " cannot be seen"
		}
	}
	return doubt
}

// stranger says so if a server behind a site presents a certificate that is not under some roots, or returns "".
func (p prober) stranger(ctx context.Context, site manifest.Site, roots pki.Certificates) (doubt string) {
	defer fault.Recover(func(err error) { doubt = err.Error() })
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	chains, _ := p.presented(ctx, site)
	if slices.ContainsFunc(chains, func(chain pki.Certificates) bool { return !chain.Under(roots) }) {
		return site.Host + " presents another"
	}
	return ""
}

// presented returns the certificates of the servers behind a site, and whether every server was seen.
func (p prober) presented(ctx context.Context, site manifest.Site) (chains []pki.Certificates, all bool) {
	dial, addresses := p.dialURL, []string{net.JoinHostPort(site.Host, strconv.Itoa(site.Port))}
	if site.Service.Name != "" {
		dial, addresses = p.dialCluster, p.serviceAddresses(ctx, site)
	}
	for _, address := range addresses {
		if chain := handshake(ctx, dial, address, site.Host); chain != nil {
			chains = append(chains, chain)
		}
	}
	return chains, len(chains) > 0 && len(chains) == len(addresses)
}

func (p prober) serviceAddresses(ctx context.Context, site manifest.Site) []string {
	namespace := site.Service.Namespace
	service, err := p.cluster.Get(ctx, kube.Ref{
		Resource: corev1.SchemeGroupVersion.WithResource("services"), Namespace: namespace, Name: site.Service.Name,
	})
	if err != nil {
		return nil
	}
	endpointSlices, err := p.cluster.List(ctx, kube.Ref{
		Resource: discoveryv1.SchemeGroupVersion.WithResource("endpointslices"), Namespace: namespace,
		Selector: discoveryv1.LabelServiceName + "=" + site.Service.Name,
	})
	if err != nil {
		return nil
	}
	return addressesOf(service, endpointSlices, site.Port)
}

// addressesOf returns an address for each server behind a Service's port, or none if they cannot all be reached.
//
// Each pod is asked, since one that reloads late hides behind the cluster IP. An endpoint that is no pod may be any
// address that someone wrote, so it is reached only through the cluster IP, and only if it is the one server there.
func addressesOf(service manifest.Fields, endpointSlices []manifest.Fields, port int) []string {
	ports := manifest.Maps(service, "spec", "ports")
	at := slices.IndexFunc(ports, func(p manifest.Fields) bool { return manifest.Get[int64](p, "port") == int64(port) })
	if at < 0 {
		return nil
	}
	var pods []string
	others := 0
	for _, slice := range endpointSlices {
		for _, target := range manifest.Maps(slice, "ports") {
			if manifest.Text(target, "name") != manifest.Text(ports[at], "name") {
				continue
			}
			for _, endpoint := range manifest.Maps(slice, "endpoints") {
				addresses := manifest.Get[[]any](endpoint, "addresses")
				if manifest.Text(endpoint, "targetRef", "kind") != "Pod" || len(addresses) == 0 {
					others++
				} else if manifest.Text(slice, "addressType") == primaryFamily(service) {
					ip, _ := addresses[0].(string)
					targetPort := strconv.FormatInt(manifest.Get[int64](target, "port"), 10)
					pods = append(pods, net.JoinHostPort(ip, targetPort))
				}
			}
		}
	}
	clusterIP := manifest.Text(service, "spec", "clusterIP")
	switch {
	case len(pods) > 0 && others == 0:
		return pods
	case len(pods) == 0 && others <= 1 && net.ParseIP(clusterIP) != nil:
		return []string{net.JoinHostPort(clusterIP, strconv.Itoa(port))}
	}
	return nil
}

// primaryFamily picks one address of each pod in a dual-stack cluster.
func primaryFamily(service manifest.Fields) string {
	families := manifest.Get[[]any](service, "spec", "ipFamilies")
	if len(families) > 0 && families[0] == string(corev1.IPv6Protocol) {
		return string(corev1.IPv6Protocol)
	}
	return string(corev1.IPv4Protocol)
}

// handshake returns the chain that a server presents, or nil. It sends nothing else.
func handshake(ctx context.Context, dial Dialer, address, host string) (chain pki.Certificates) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	connection, err := dial(ctx, "tcp", address)
	if err != nil {
		return nil
	}
	client := tls.Client(connection, &tls.Config{
		ServerName: host, MinVersion: tls.VersionTLS12,
		// The certificate is only looked at. It is taken here because a server that demands one of ours fails later.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			chain = state.PeerCertificates
			return nil
		},
	})
	_ = client.HandshakeContext(ctx)
	_ = client.Close()
	return chain
}
