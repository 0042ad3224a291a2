package source

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
)

func TestCheckAddress(t *testing.T) {
	for _, c := range []struct {
		addresses        string
		strict, tolerant error
	}{
		{"169.254.0.1 ::ffff:169.254.0.1 fe80::1 fe80::1%eth0 64:ff9b::a9fe:1 fd00:ec2::254", errLinkLocal,
			errLinkLocal},
		{"fd00:ec2::23 fd20:ce::254 168.63.129.16 100.100.100.200 ::ffff:100.100.100.200", errLinkLocal, errLinkLocal},
		{"127.0.0.1 127.9.9.9 ::1 ::ffff:127.0.0.1 0.0.0.0 0.1.2.3 :: ::ffff:0.0.0.0", errLoopback, nil},
		{"10.0.0.1 192.0.2.1 2001:db8::1 fd00::1 64:ff9b::c000:201", nil, nil},
	} {
		for text := range strings.FieldsSeq(c.addresses) {
			address := netip.MustParseAddr(text)
			strict, tolerant := checkAddress(address, false), checkAddress(address, true)
			if !errors.Is(strict, c.strict) || !errors.Is(tolerant, c.tolerant) {
				t.Errorf("%s: got %v, and with loopback allowed %v", text, strict, tolerant)
			}
		}
	}
}

func TestCheckHost(t *testing.T) {
	g := newGuard(false)
	g.resolve = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		if host == "mixed.test" {
			return []netip.Addr{netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("169.254.0.1")}, nil
		}
		return nil, errors.New("no such host")
	}
	for host, want := range map[string]error{
		"mixed.test":                errLinkLocal,
		"169.254.0.1.":              errLinkLocal,
		"LocalHost.":                errLoopback,
		"a.localhost":               errLoopback,
		"2130706433":                errOddAddress,
		"0x7f.1":                    errOddAddress,
		"0177.0.0.1":                errOddAddress,
		"１６９。２５４。０。１":               errLinkLocal,
		"ｌｏｃａｌｈｏｓｔ":                 errLoopback,
		"ｍixed.test":                errLinkLocal,
		"169.254.0.1..":             errOddAddress,
		"169.254.0.1%x":             errOddAddress,
		"bücher.test":               nil,
		"my_host.test":              nil,
		"2001:db8::1":               nil,
		"only-the-proxy-knows.test": nil,
		"192.0.2.1":                 nil,
	} {
		if got := g.checkHost(t.Context(), host); !errors.Is(got, want) {
			t.Errorf("%s: got %v, want %v", host, got, want)
		}
	}
}

func TestProxyVariablesAreRead(t *testing.T) {
	t.Setenv("HTTPS_PROXY", "http://proxy.test:3128")
	t.Setenv("https_proxy", "http://proxy.test:3128")
	t.Setenv("NO_PROXY", "inside.test")
	t.Setenv("no_proxy", "inside.test")
	g := newGuard(false)
	for host, want := range map[string]bool{"outside.test": true, "inside.test": false} {
		if proxy, err := g.proxyFor(&url.URL{Scheme: "https", Host: host}); err != nil || (proxy != nil) != want {
			t.Errorf("%s: got %v, %v", host, proxy, err)
		}
	}
}

func TestLoopbackIsRefusedByDefault(t *testing.T) {
	server := serveFiles(t, nil)
	_, err := NewFetcher(Options{}).Session().http(t.Context(), v1alpha1.HTTPSource{URL: server.URL + "/a?" + token})
	expectInvalid(t, err, server.URL+"/a", "--allow-loopback-sources")
	if len(server.seen()) > 0 {
		t.Error("the server was reached")
	}
}

func TestRedirectsPassTheGuard(t *testing.T) {
	var redirected atomic.Bool
	target := serveFiles(t, nil)
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		redirected.Store(true)
		http.Redirect(w, r, target.URL, http.StatusFound)
	})
	f := loopbackFetcher()
	f.guard.check = func(address netip.Addr) error { return checkAddress(address, !redirected.Load()) }
	_, err := f.Session().http(t.Context(), v1alpha1.HTTPSource{URL: origin.URL})
	expectInvalid(t, err, "loopback")
	if len(origin.seen()) != 1 || len(target.seen()) != 0 {
		t.Errorf("the origin saw %d requests and the target %d", len(origin.seen()), len(target.seen()))
	}
}

func TestTheTargetIsJudgedBeforeTheProxy(t *testing.T) {
	proxy, target := serveFiles(t, map[string]string{"/a": "from the proxy"}), serveFiles(t, nil)
	for _, allow := range []bool{false, true} {
		f := NewFetcher(Options{AllowLoopback: allow})
		f.guard.proxyFor = func(*url.URL) (*url.URL, error) { return url.Parse(proxy.URL) }
		artifact, err := f.Session().http(t.Context(), v1alpha1.HTTPSource{URL: target.URL + "/a"})
		if !allow {
			expectInvalid(t, err, "loopback")
		} else if err != nil || string(artifact.Files[0].Data) != "from the proxy" {
			t.Errorf("got %+v, %v", artifact, err)
		}
	}
	if len(proxy.seen()) != 1 {
		t.Errorf("the proxy saw %d requests, want only the allowed one", len(proxy.seen()))
	}
}

func TestCheckRedirect(t *testing.T) {
	request := func(scheme string) *http.Request { return &http.Request{URL: &url.URL{Scheme: scheme, Host: "a.test"}} }
	must(t, checkRedirect(request("https"), []*http.Request{request("http")}))
	expectInvalid(t, checkRedirect(request("http"), []*http.Request{request("https")}), "https to http")
	expectInvalid(t, checkRedirect(request("file"), []*http.Request{request("http")}), "other than")
}
