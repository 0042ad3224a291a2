package ui

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
)

func TestGuard(t *testing.T) {
	const origin = "http://127.0.0.1:8123"
	g := NewWithT(t)
	var announced []string
	guard := NewGuard(8123, func(next string) { announced = append(announced, next) })
	root := guard.Root() + "/"
	home := origin + root
	handler := guard.Protect(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNoContent)
	}))
	ask := func(method, address string, headers ...string) *httptest.ResponseRecorder {
		r, w := httptest.NewRequest(method, address, nil), httptest.NewRecorder()
		for i := 0; i < len(headers); i += 2 {
			r.Header.Set(headers[i], headers[i+1])
		}
		handler.ServeHTTP(w, r)
		g.Expect(w.Header().Get("Content-Security-Policy")).To(
			And(HavePrefix("default-src 'none'"), Not(ContainSubstring("unsafe"))))
		g.Expect(w.Header().Get("Referrer-Policy")).To(Equal("no-referrer"))
		if w.Code == http.StatusForbidden {
			g.Expect(fmt.Sprint(w.Header(), w.Body)).NotTo(ContainSubstring(guard.Root()[1:]))
		}
		return w
	}

	first := guard.Address()
	g.Expect(ask("HEAD", first).Code).To(Equal(403))
	g.Expect(ask("GET", "http://rebound.example:8123"+first[len(origin):]).Code).To(Equal(403))
	g.Expect(announced).To(BeEmpty(), "neither spends the token")

	opened := ask("GET", first)
	g.Expect(opened.Code).To(Equal(303))
	g.Expect(opened.Header().Get("Location")).To(Equal(root))
	issued, err := http.ParseSetCookie(opened.Header().Get("Set-Cookie"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(issued).To(And(HaveField("Path", root), HaveField("HttpOnly", true),
		HaveField("SameSite", http.SameSiteStrictMode)))
	cookie := issued.Name + "=" + issued.Value

	for name, c := range map[string]struct {
		method, address string
		headers         []string
		want            int
	}{
		"the cookie":            {"GET", home, []string{"Cookie", cookie}, 204},
		"localhost":             {"GET", "http://localhost:8123" + root, []string{"Cookie", cookie}, 204},
		"no cookie":             {"GET", home, nil, 403},
		"no cookie, no root":    {"GET", origin + "/", nil, 403},
		"the cookie, no root":   {"GET", origin + "/bundles/b", []string{"Cookie", cookie}, 303},
		"no cookie, for a file": {"GET", home + "static/ui.css", nil, 403},
		"another cookie":        {"GET", home, []string{"Cookie", issued.Name + "=x"}, 403},
		"the token as a cookie": {"GET", home, []string{"Cookie", issued.Name + "=" + first[len(origin+"/?token="):]}, 403},
		"an empty token":        {"GET", home + "?token=", nil, 403},
		"the token again":       {"GET", first, nil, 403},
		"again, once let in":    {"GET", first, []string{"Cookie", cookie}, 303},
		"another host":          {"GET", "http://rebound.example:8123/", []string{"Cookie", cookie}, 403},
		"another port":          {"GET", "http://127.0.0.1:1/", []string{"Cookie", cookie}, 403},
		"another origin":        {"GET", home, []string{"Cookie", cookie, "Origin", "http://127.0.0.1:1"}, 403},
		"a write":               {"POST", home, []string{"Cookie", cookie}, 405},
	} {
		g.Expect(ask(c.method, c.address, c.headers...).Code).To(Equal(c.want), name)
	}
	g.Expect(NewGuard(8123, nil).Root()).NotTo(Equal(guard.Root()))
	g.Expect(announced).To(HaveLen(1))
	g.Expect(ask("GET", announced[0]).Code).To(Equal(303), "the next address")
}
