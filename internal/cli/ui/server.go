// Package ui serves a read-only web view of a cluster's bundles and fleets. It sends no request itself: it shows what
// it is given, in the words of package report.
package ui

import (
	"bytes"
	"context"
	"embed"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/report"
)

//go:embed templates static
var files embed.FS

// loadPatience is how long a page waits for the first lists, before it says that they are on their way.
const loadPatience = 3 * time.Second

// Options is what a view shows.
type Options struct {
	Cluster *Cluster
	// Name is what the user calls the cluster.
	Name       string
	Connection Connection
	// Root is the path that links start with: the Guard's.
	Root string
	// Plan returns the plan that waits for approval, and Diff compares two stored revisions. Both may be slow.
	Plan func(context.Context, *v1alpha1.PlatformBundle) (*report.Report, error)
	Diff func(ctx context.Context, bundle *v1alpha1.PlatformBundle, from, to int64) (*report.RevisionDiff, error)
}

type server struct {
	Options
	templates    *template.Template
	plans, diffs *background
}

// NewHandler returns the pages, which have to be put behind a Guard. Their work in the background ends with ctx.
func NewHandler(ctx context.Context, options Options) http.Handler {
	functions := template.FuncMap{"spans": spansOf, "root": func() string { return options.Root }}
	s := &server{
		Options:   options,
		templates: template.Must(template.New("").Funcs(functions).ParseFS(files, "templates/*.html")),
		plans:     newBackground(ctx, options.Cluster.wake), diffs: newBackground(ctx, options.Cluster.wake),
	}
	mux := http.NewServeMux()
	mux.Handle("GET /static/{file}", http.FileServerFS(files))
	for pattern, build := range map[string]builder{
		"/{$}": s.overview, "/bundles/{name}": s.bundle, "/fleets/{name}": s.fleet, "/": notFound,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, build) })
	}
	return mux
}

// request is what a page is built from.
type request struct {
	snapshot
	name  string
	query url.Values
	now   time.Time
	// opened means that the user has just asked for the page, where otherwise it is being updated.
	opened bool
}

func (r request) when(t time.Time) string { return report.Relative(t, r.now) }

// age is in whole minutes, so that a page of many rows stays the same.
func (r request) age(t time.Time) string {
	if age := r.now.Sub(t); age >= time.Minute {
		return report.Elapsed(age.Truncate(time.Minute))
	}
	return "<1m"
}

type builder func(request) page

// page has one of Overview, Bundle, Fleet and Gap.
type page struct {
	Title, Cluster string
	Lost           *notice
	Overview       *overview
	Bundle         *bundlePage
	Fleet          *fleetPage
	Gap            *notice
}

func notFound(request) page {
	return page{Title: "Not found", Gap: &notice{Look: lookOf("NotFound"), Text: "There is no such page."}}
}

// missing is the page of a bundle or a fleet that cannot be shown.
func missing[T any](k kind[T], noun, name string) page {
	gap := k.gap(noun + "s")
	if gap == nil {
		gap = &notice{Look: lookOf("NotFound"), Text: "The cluster has no " + noun + " " + name + "."}
	}
	return page{Title: name, Gap: gap}
}

var gapStatuses = map[string]int{
	"NotFound": http.StatusNotFound, "NotInstalled": http.StatusNotFound, "Forbidden": http.StatusForbidden,
}

// serve answers with the page or, to an EventSource at the same address, with its updates.
func (s *server) serve(w http.ResponseWriter, r *http.Request, build builder) {
	at := func(seen snapshot, opened bool) page {
		p := build(request{
			snapshot: seen, name: r.PathValue("name"), query: r.URL.Query(), now: time.Now(), opened: opened,
		})
		p.Cluster, p.Lost = s.Name, seen.lost()
		return p
	}
	if strings.Contains(r.Header.Get("Accept"), "text/event-stream") {
		s.stream(w, r, func(seen snapshot) ([]byte, error) { return s.render("main", at(seen, false)) })
		return
	}
	p := at(s.Cluster.loaded(loadPatience), true)
	html, err := s.document(p)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if p.Gap != nil && gapStatuses[p.Gap.Look.State] != 0 {
		w.WriteHeader(gapStatuses[p.Gap.Look.State])
	}
	_, _ = w.Write(html) // The browser may have gone.
}

// document puts the frame around a page.
func (s *server) document(p page) ([]byte, error) {
	content, err := s.render("main", p)
	if err != nil {
		return nil, err
	}
	return s.render("page", frame{p.Title, p.Cluster, digest.Short(content), template.HTML(content)})
}

// frame is what stays when a page is updated.
type frame struct {
	Title, Cluster string
	// Version identifies Main, which a template has escaped.
	Version string
	Main    template.HTML
}

func (s *server) render(name string, data any) ([]byte, error) {
	var html bytes.Buffer
	err := s.templates.ExecuteTemplate(&html, name, data)
	return html.Bytes(), err
}
