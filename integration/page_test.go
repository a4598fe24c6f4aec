//go:build integration

package integration_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

var screenshotsFlag = flag.String("screenshots", "", "keep screenshots of the HTML report in this `folder`")

// A browser shows one HTML report in Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context

	mu sync.Mutex
	// events are the URLs that were requested, and the script's exceptions.
	events []string
}

// openReport lints a repository and opens its page. The test fails if the page throws or loads anything.
func openReport(t *testing.T, binary string, repository shell) *browser {
	t.Helper()
	page := filepath.Join(t.TempDir(), "report.html")
	output, exit := repository.try(binary, "--output", "html="+page)
	wantExit(t, output, exit, 1)

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox, chromedp.WindowSize(1200, 1100))
	allocator, stopBrowser := chromedp.NewExecAllocator(t.Context(), options...)
	t.Cleanup(stopBrowser)
	tab, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	ctx, cancel := context.WithTimeout(tab, 3*time.Minute)
	t.Cleanup(cancel)
	b := &browser{t: t, ctx: ctx}
	must(t, chromedp.Listen(ctx, b.record))
	t.Cleanup(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if !slices.Equal(b.events, []string{"file://" + page}) {
			t.Errorf("the page threw or loaded more than itself: %q", b.events)
		}
	})
	b.do(chromedp.Navigate("file://"+page), chromedp.WaitVisible(firstCell))
	return b
}

const firstCell = chromedp.CSS("#tables td")

func (b *browser) record(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch event := event.(type) {
	case *runtime.EventExceptionThrown:
		b.events = append(b.events, event.ExceptionDetails.Text)
	case *network.EventRequestWillBeSent:
		b.events = append(b.events, event.Request.URL)
	}
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, actions...))
}

// value gives the result of a script, as text.
func (b *browser) value(script string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")"))
	must(b.t, err)
	return text
}

// shown gives the text that a user sees in an element.
func (b *browser) shown(selector string) string {
	return b.value(fmt.Sprintf("document.querySelector(%q).innerText", selector))
}

func (b *browser) choose(id, value string) {
	b.value(fmt.Sprintf("Object.assign(document.getElementById(%q), {value: %q}).dispatchEvent(new Event('input'))",
		id, value))
}

func (b *browser) screenshot(name string) {
	image, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	must(b.t, err)
	if *screenshotsFlag != "" {
		must(b.t, os.WriteFile(filepath.Join(*screenshotsFlag, name+".png"), image, 0o644))
	}
}

const threePools = `pools:
  - {name: web, labels: {pool: web}}
  - {name: db, labels: {pool: db}, taints: [dedicated=db:NoSchedule]}
  - {name: gpu, labels: {pool: gpu}, taints: [nvidia.com/gpu:NoSchedule]}
`

func deployment(namespace, name string, fields ...string) string {
	return fmt.Sprintf(`---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %q, namespace: %s}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec:
      containers: [{name: app, image: app}]
      %s
`, name, namespace, strings.Join(fields, "\n      "))
}

func TestTheHTMLReport(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "schedlint")
	checkout(t).run("go", "build", "-o", binary, ".")
	const onDB = "nodeSelector: {pool: db}"
	shop := func(t *testing.T) shell {
		t.Helper()
		repository := newShell(t, t.TempDir())
		repository.write("nodes.yaml", threePools)
		repository.write("shop/apps.yaml", deployment("shop", "web")+deployment("shop", "ledger", onDB))
		repository.write("data/apps.yaml", deployment("data", "postgres", onDB, strings.TrimSpace(tolerating))+
			deployment("data", "train", "nodeSelector: {pool: gpu}", "tolerations: [{operator: Exists}]"))
		return repository
	}

	t.Run("a cell says why, in light, dark and no colour", func(t *testing.T) {
		b := openReport(t, binary, shop(t))
		wantAll(t, b.shown("#findings"), "untolerated-taint", "Deployment shop/ledger", onDB)
		const background = "getComputedStyle(document.body).backgroundColor"
		light := b.value(background)
		b.screenshot("light")
		dark := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: dark})
		must(t, err)
		if b.value(background) == light {
			t.Errorf("the background is %s in the dark too", light)
		}
		b.choose("text", "ledger")
		b.do(chromedp.Click(firstCell))
		wantAll(t, b.shown("#why"), "Cannot run on pool web", "does not match pool=db")
		b.do(chromedp.KeyEvent(kb.ArrowRight))
		wantAll(t, b.shown("#why"), "Cannot run on pool db", "does not tolerate dedicated=db:NoSchedule")
		b.screenshot("dark")
		b.choose("text", "")
		b.choose("theme", "plain")
		if got := b.value("[...document.querySelectorAll('#tables td')].every(cell => cell.innerText)"); got != "true" {
			t.Error("a cell says nothing without its colour")
		}
		b.screenshot("plain")
	})

	t.Run("it filters by cluster, namespace and text", func(t *testing.T) {
		repository := shop(t)
		repository.write(".schedlint.yaml", "clusters: {prod: {targets: [shop, data, cache]}, test: {targets: [data]}}\n")
		repository.write("cache/kustomization.yaml", "resources: [https://example.invalid/cache.yaml]\n")
		b := openReport(t, binary, repository)
		wantAll(t, b.shown("#unchecked"), "schedlint fetch", "example.invalid")
		for _, filter := range []struct{ id, value, want string }{
			{"cluster", "prod", "4 of 6 match"}, {"namespace", "data", "2 of 6 match"}, {"text", "TRAIN", "1 of 6 match"},
		} {
			b.choose(filter.id, filter.value)
			wantAll(t, b.shown("#map .count"), filter.want)
		}
		wantAll(t, b.shown("#findings .count"), "0 of 1 match")
	})

	t.Run("names stay text", func(t *testing.T) {
		const markup = `</script><img src=x onerror="alert(1)">`
		repository := shop(t)
		repository.write("odd.yaml", deployment("shop", markup, onDB))
		b := openReport(t, binary, repository)
		wantAll(t, b.shown("#findings"), markup)
		wantAll(t, b.shown("#tables"), markup)
		if got := b.value("document.images.length"); got != "0" {
			t.Errorf("the page has %s images", got)
		}
	})

	t.Run("of 5,000 workloads it lays out few, and finds any", func(t *testing.T) {
		repository := shop(t)
		var many strings.Builder
		for i := range 5000 {
			many.WriteString(deployment("many", fmt.Sprint("app-", i), onDB))
		}
		repository.write("many.yaml", many.String())
		b := openReport(t, binary, repository)
		const laidOut = "[...document.querySelectorAll('tr, .item')].filter(row => row.offsetParent).length < 200"
		if b.value(laidOut) != "true" {
			t.Error("the page lays out 200 rows or more")
		}
		b.do(chromedp.SendKeys(chromedp.CSS("#text"), "app-4999"))
		wantAll(t, b.shown("#tables"), "app-4999")
		wantAll(t, b.shown("#findings"), "app-4999")
		b.screenshot("many")
	})
}
