package notify

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/source"
)

const sendTimeout = 10 * time.Second

// endpoint is what a receiver's Secret holds. No error quotes it, as the URL is a credential.
type endpoint struct {
	url        *url.URL
	signingKey []byte
	transport  http.RoundTripper
}

func readEndpoint(secret map[string][]byte, allowLoopback bool) (e endpoint, err error) {
	text := func(key string) string { return strings.Trim(string(secret[key]), "\ufeff \t\r\n") }
	if text("url") == "" {
		return e, errors.New("its Secret has no key url; add it")
	}
	e.url, err = url.Parse(text("url"))
	if err != nil || e.url.Hostname() == "" || e.url.Scheme != "https" && e.url.Scheme != "http" {
		return e, errors.New("the url in its Secret is not an http or https URL; correct it")
	}
	e.signingKey = []byte(text("signingKey"))
	if encoded, ok := strings.CutPrefix(text("signingKey"), "whsec_"); ok {
		e.signingKey, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
		if err != nil || len(e.signingKey) == 0 {
			return e, errors.New("the signingKey in its Secret is not base64 after whsec_; correct it")
		}
	}
	if e.transport, err = source.Transport(secret, allowLoopback); err != nil {
		return e, fmt.Errorf("its Secret cannot be used: %w", err)
	}
	return e, nil
}

// signature follows Standard Webhooks.
func signature(key []byte, id, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(id + "." + timestamp + "."))
	mac.Write(body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// send makes one attempt, and follows no redirect. It returns the pause that the receiver asks for, if any.
func (e endpoint) send(
	ctx context.Context, form v1alpha1.ReceiverType, l letter, userAgent string,
) (time.Duration, error) {
	body, contentType, err := l.encode(form)
	if err != nil {
		return 0, fmt.Errorf("encoding the message: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url.String(), bytes.NewReader(body))
	if err != nil {
		return 0, errors.New("the url in its Secret is malformed; correct it")
	}
	request.Close = true // The transport serves this attempt alone.
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("User-Agent", userAgent)
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	request.Header.Set("Webhook-Id", l.id())
	request.Header.Set("Webhook-Timestamp", timestamp)
	if len(e.signingKey) > 0 {
		request.Header.Set("Webhook-Signature", signature(e.signingKey, l.id(), timestamp, body))
	}
	client := http.Client{
		Transport: e.transport, Timeout: sendTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if guard, refused := errors.AsType[*fault.Fault](err); refused {
		return 0, errors.New(strings.Replace(guard.Message, "the source", "its URL", 1))
	} else if err != nil {
		return 0, errors.New(strings.Replace(fault.DescribeNetworkError(err), "download", "answer", 1))
	}
	defer response.Body.Close()
	pause, _ := source.RetryAfter(response, time.Now())
	return pause, errorOf(response.StatusCode)
}

// refusal is an answer that may be about the message, and not the URL.
type refusal struct{ error }

func errorOf(status int) error {
	answered := func(remedy string) error {
		return fmt.Errorf("it answered %d %s; %s", status, http.StatusText(status), remedy)
	}
	switch {
	case status/100 == 2:
		return nil
	case status/100 == 3:
		return answered("redirects are not followed, so put the final URL in its Secret")
	case fault.IsTransientStatus(status):
		return answered("check it if this lasts")
	}
	err := answered("check the url in its Secret, and its type")
	if status == http.StatusUnauthorized || status == http.StatusNotFound || status == http.StatusGone {
		return err
	}
	return refusal{err}
}
