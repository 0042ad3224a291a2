package fleet

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fleet/authority"
	"github.com/platformbundle/operator/internal/fleet/content"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
)

// grantWrite brings one member's Secret to an issuer's step.
type grantWrite struct {
	claim
	issuer  *authority.Issuer
	client  client.Client
	cluster string
	// known is not touched while the write runs.
	known *intermediate

	// signs means that the Secret has an intermediate.
	signs   bool
	renewAt time.Time
	err     error
}

func (w *grantWrite) end(err error) { w.err = err }

// run only reads a Secret that is up to date. Whoever may write the bundle owns it, whatever it says.
func (w *grantWrite) run(ctx context.Context) error {
	named := content.Copy{Kind: manifest.Secret.Kind, Namespace: v1alpha1.IntermediateNamespace, Name: w.fleet}
	live := &corev1.Secret{}
	err := w.client.Get(ctx, client.ObjectKey{Namespace: named.Namespace, Name: named.Name}, live)
	missing := apierrors.IsNotFound(err)
	if err != nil && !missing {
		return copyFailure(named, err)
	}
	grant, renewAt, err := w.issuer.Grant(w.cluster, pki.ParseGrant(live.Data), time.Now())
	if err != nil {
		return err
	}
	w.signs, w.renewAt = grant.Pair != nil, renewAt
	desired := &corev1.Secret{Type: corev1.SecretTypeOpaque, Data: grant.Data(), ObjectMeta: metav1.ObjectMeta{
		Namespace: named.Namespace, Name: named.Name, Labels: map[string]string{v1alpha1.FleetLabel: w.fleet},
		Annotations: map[string]string{v1alpha1.FleetAnnotation: w.owner},
	}}
	switch {
	case missing:
		err = createCopy(ctx, w.client, desired)
	case !sameData(live, desired):
		err = replaceCopy(ctx, w.client, live, desired)
	}
	return copyFailure(named, err)
}

// grantFirst writes the intermediate of a member whose bundle is about to follow the fleet's CA.
func (d *delivery) grantFirst(ctx context.Context) error {
	if !d.content.Bundle.FleetAuthority || follows(d.seen, d.owner) {
		return nil
	}
	if d.issuer == nil {
		d.waiting = "the fleet's CA can sign no intermediate yet: see the fleet's status"
		return nil
	}
	write := &grantWrite{claim: d.claim, issuer: d.issuer, client: d.client, cluster: d.clusterName}
	if err := write.run(ctx); err != nil {
		return err
	}
	switch {
	case d.seen != nil && d.seen.Status.Authority != nil:
		// One that has a CA goes on with it, and must get the roots, or the others would wait for it in turn.
	case !write.signs:
		d.waiting = "the key of the fleet's old root is gone, and not all members trust the new one yet"
	case d.issuer.Unprepared != "" && d.content.Bundle.GetAuthority().SecretRef == nil:
		d.waiting = "cluster " + d.issuer.Unprepared + " does not trust the fleet's root yet"
	}
	return nil
}
