package ui

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	_ "embed"
	"encoding/base64"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// refusal is the answer to a request without the cookie. It has its style inline, as it can load nothing.
//
//go:embed refusal.html
var refusal []byte

var securityHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' " + styleHash(refusal) +
		"; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "no-referrer",
	"X-Content-Type-Options":       "nosniff",
	"X-Frame-Options":              "DENY",
}

func styleHash(page []byte) string {
	_, style, _ := bytes.Cut(page, []byte("<style>"))
	style, _, _ = bytes.Cut(style, []byte("</style>"))
	sum := sha256.Sum256(style)
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Guard lets in only the browsers that have opened one of its addresses.
type Guard struct {
	// hosts are the names of the server. Any other is how a foreign site would get at it, by DNS rebinding.
	hosts []string
	// root is a secret, and the cookie's path. Browsers send a cookie to every port of a host: with a path that
	// could be guessed, any other server on 127.0.0.1 that the user visits would get it.
	root   string
	cookie http.Cookie
	spent  func(next string)

	mu    sync.Mutex
	token string
}

// NewGuard guards a port of 127.0.0.1. Each time that its address is used, it gives spent the next one.
func NewGuard(port int, spent func(next string)) *Guard {
	suffix := strings.TrimSuffix(":"+strconv.Itoa(port), ":80") // Browsers leave the default out.
	root := "/" + strings.ToLower(rand.Text())
	return &Guard{
		hosts: []string{"127.0.0.1" + suffix, "localhost" + suffix}, root: root, spent: spent, token: rand.Text(),
		cookie: http.Cookie{
			Name: "kubectl-bundle", Value: rand.Text(), Path: root + "/",
			HttpOnly: true, SameSite: http.SameSiteStrictMode,
		},
	}
}

// Root returns the path that the pages are under. Only a browser that has been let in may be told of it.
func (g *Guard) Root() string { return g.root }

// Address returns the address that lets the next browser in.
func (g *Guard) Address() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.address()
}

func (g *Guard) address() string { return "http://" + g.hosts[0] + "/?token=" + g.token }

// Protect passes on the reads of browsers that have been let in, less the root, and refuses everything else.
func (g *Guard) Protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range securityHeaders {
			w.Header().Set(name, value)
		}
		if origin := r.Header.Get("Origin"); !slices.Contains(g.hosts, r.Host) ||
			origin != "" && origin != "http://"+r.Host {
			http.Error(w, "This view answers only to its own pages, at "+g.hosts[0]+".", http.StatusForbidden)
			return
		}
		admitted, query := slices.ContainsFunc(r.CookiesNamed(g.cookie.Name), g.issued), r.URL.Query()
		if r.Method == http.MethodGet && g.spend(query.Get("token")) {
			http.SetCookie(w, &g.cookie)
			admitted = true
		}
		switch {
		case !admitted:
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.WriteHeader(http.StatusForbidden)
			_, _ = w.Write(refusal) // The browser may have gone.
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			w.Header().Set("Allow", "GET, HEAD")
			http.Error(w, "This view is read-only.", http.StatusMethodNotAllowed)
		case query.Has("token"):
			http.Redirect(w, r, g.root+"/", http.StatusSeeOther)
		case !strings.HasPrefix(r.URL.Path, g.root+"/"):
			http.Redirect(w, r, g.root+r.URL.RequestURI(), http.StatusSeeOther)
		default:
			http.StripPrefix(g.root, next).ServeHTTP(w, r)
		}
	})
}

func (g *Guard) issued(cookie *http.Cookie) bool { return sameSecret(cookie.Value, g.cookie.Value) }

func (g *Guard) spend(token string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !sameSecret(token, g.token) {
		return false
	}
	g.token = rand.Text()
	g.spent(g.address())
	return true
}

func sameSecret(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
