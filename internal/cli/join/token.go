package join

import (
	"context"
	"errors"
	"fmt"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	authenticationclient "k8s.io/client-go/kubernetes/typed/authentication/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/internal/fleet/operator"
)

const (
	year = 365 * 24 * time.Hour
	// A token is asked for with tokenLife, and is taken only if it outlasts a cluster's CA, which has ten years.
	tokenLife, leastTokenLife = 100 * year, 10 * year
	// tokenWait allows for a controller to fill a Secret, and for every API server to learn of a ServiceAccount.
	tokenWait = 30 * time.Second
)

// token returns the old token if it is still the account's, or else a new one that works and does not expire in use.
func (m *memberCluster) token(ctx context.Context, account, old string) (string, error) {
	if old != "" && m.authenticates(ctx, account, old) {
		return old, nil
	}
	token, err := m.issue(ctx, account)
	if err != nil {
		return "", err
	}
	err = poll(ctx, func(ctx context.Context) (bool, error) { return m.authenticates(ctx, account, token), nil })
	if err != nil {
		return "", errors.New("the context's server does not accept the tokens of the cluster's ServiceAccounts: " +
			"use a context that reaches the API server itself, and not an authenticating proxy")
	}
	return token, nil
}

func poll(ctx context.Context, done wait.ConditionWithContextFunc) error {
	return wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, tokenWait, true, done)
}

// issue asks the API server. Managed clusters limit those tokens to a day or two, so there it has a Secret filled.
func (m *memberCluster) issue(ctx context.Context, account string) (string, error) {
	holder := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: operator.Namespace, Name: account}}
	request := &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenLife.Seconds()))},
	}
	if err := m.SubResource("token").Create(ctx, holder, request); err != nil {
		return "", fmt.Errorf("asking for a token: %w", err)
	}
	if time.Until(request.Status.ExpirationTimestamp.Time) > leastTokenLife {
		return request.Status.Token, nil
	}

	secret := &corev1.Secret{Type: corev1.SecretTypeServiceAccountToken}
	err := m.put(ctx, account, operator.Namespace, secret, func() {
		metav1.SetMetaDataAnnotation(&secret.ObjectMeta, corev1.ServiceAccountNameKey, account)
	})
	if err != nil {
		return "", err
	}
	err = poll(ctx, func(ctx context.Context) (bool, error) {
		err := m.Get(ctx, client.ObjectKeyFromObject(secret), secret)
		return len(secret.Data[corev1.ServiceAccountTokenKey]) > 0, err
	})
	if wait.Interrupted(err) {
		return "", fmt.Errorf("the API server's tokens expire, and nothing has put a lasting one in the Secret %s/%s: "+
			"check the cluster's controller manager", secret.Namespace, secret.Name)
	}
	return string(secret.Data[corev1.ServiceAccountTokenKey]), err
}

// authenticates reports whether the member takes a token for the account's.
func (m *memberCluster) authenticates(ctx context.Context, account, token string) bool {
	config := rest.AnonymousClientConfig(m.config)
	config.BearerToken = token
	c, err := authenticationclient.NewForConfig(config)
	if err != nil {
		return false
	}
	review, err := c.SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	return err == nil && review.Status.UserInfo.Username == "system:serviceaccount:"+operator.Namespace+":"+account
}
