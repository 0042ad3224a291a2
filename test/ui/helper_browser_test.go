package ui_test

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/test/corpus"
)

const chromium = "chromium"

var browser context.Context

func needChromium(t testing.TB) {
	if _, err := exec.LookPath(chromium); err != nil {
		corpus.Lacking(t, "the web view is tested in a browser: install Debian's chromium")
	}
}

// startBrowser starts a Chromium that resolves no name, and so reaches nothing but 127.0.0.1.
func startBrowser(t testing.TB) context.Context {
	allocator, stop := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.NoSandbox, chromedp.DisableGPU,
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(stop)
	first, closeIt := chromedp.NewContext(allocator)
	t.Cleanup(closeIt)
	if err := chromedp.Do(first); err != nil {
		t.Fatalf("starting %s: %v", chromium, err)
	}
	return first
}

// tab is a window with cookies of its own.
type tab struct {
	ctx context.Context
	// home is where the address has led, less the last slash.
	home string
}

func open(address string) tab {
	GinkgoHelper()
	window, closeIt := chromedp.NewContext(browser, chromedp.WithNewBrowserContext(), chromedp.WithNewWindow(true))
	DeferCleanup(closeIt)
	t := tab{ctx: window}
	t.do(chromedp.EmulateViewport(1200, 800), chromedp.Navigate(address))
	t.home = strings.TrimSuffix(t.eval(`location.href`), "/")
	return t
}

func (t tab) do(steps ...chromedp.Action[chromedp.Void]) {
	GinkgoHelper()
	Expect(chromedp.Do(t.ctx, steps...)).To(Succeed())
}

func (t tab) visit(path string) {
	GinkgoHelper()
	t.do(chromedp.Navigate(t.home + path))
}

// value returns a function that evaluates a script, for Eventually.
func (t tab) value(format string, args ...any) func() (string, error) {
	script := "String(" + fmt.Sprintf(format, args...) + ")"
	return func() (string, error) { return chromedp.Run(t.ctx, chromedp.Evaluate[string](script)) }
}

func (t tab) eval(format string, args ...any) string {
	GinkgoHelper()
	return must(t.value(format, args...)())
}

// text is what the user sees of the elements that a selector finds, on one line.
func (t tab) text(selector string) func() (string, error) {
	return t.value(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility())
		.map(e => e.innerText).join(' ').replace(/\s+/g, ' ')`, selector)
}

// shows waits until the elements that a selector finds have text that matches a pattern.
func (t tab) shows(selector, pattern string) {
	GinkgoHelper()
	Eventually(t.text(selector)).Should(MatchRegexp(pattern))
}

func (t tab) expectToFitANarrowWindow() {
	GinkgoHelper()
	t.do(chromedp.EmulateViewport(400, 800))
	Expect(t.eval(`document.documentElement.scrollWidth <= innerWidth`)).To(Equal("true"), "nothing sticks out")
}
