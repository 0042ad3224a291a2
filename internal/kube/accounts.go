package kube

import (
	"context"
	"encoding/json"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// tokenSeconds is the shortest life that an API server gives a token.
const tokenSeconds = 600

func accountRef(account v1alpha1.ObjectReference) Ref {
	return Ref{
		Resource:  corev1.SchemeGroupVersion.WithResource("serviceaccounts"),
		Namespace: account.Namespace, Name: account.Name,
	}
}

// ServiceAccount reads one whose cloud identity is needed.
func (c *Client) ServiceAccount(ctx context.Context, account v1alpha1.ObjectReference) (*corev1.ServiceAccount, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	found, err := GetInto[corev1.ServiceAccount](ctx, c, accountRef(account))
	return found, accountFault("reading", account, err)
}

// RequestToken returns a short-lived token of a ServiceAccount, for one audience.
func (c *Client) RequestToken(ctx context.Context, account v1alpha1.ObjectReference, audience string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	body, _ := json.Marshal(authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ // It is plain data.
		Audiences: []string{audience}, ExpirationSeconds: new(int64(tokenSeconds)),
	}})
	answer, err := decode[authenticationv1.TokenRequest](at(c.rest.Post(), accountRef(account)).SubResource("token").
		SetHeader("Content-Type", "application/json").Body(body).Do(ctx))
	if err != nil {
		return "", accountFault("requesting a token of", account, err)
	}
	return answer.Status.Token, nil
}

func accountFault(action string, account v1alpha1.ObjectReference, err error) error {
	name := "ServiceAccount " + account.Namespace + "/" + account.Name
	switch {
	case err == nil:
		return nil
	case apierrors.IsNotFound(err):
		return fault.Blockedf(v1alpha1.ReasonSourceUnavailable,
			"%s does not exist, so it has no cloud identity: create it, with the cloud's annotation", name)
	}
	return fault.From(fmt.Errorf("%s %s for its cloud identity: %w", action, name, err))
}
