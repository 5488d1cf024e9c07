package main

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// A tab shows one page in a real browser. The test fails on a console error or a request for anything else.
type tab struct {
	*testing.T
	ctx context.Context
}

func chromium(t *testing.T) string {
	for _, name := range []string{cmp.Or(os.Getenv("CHROMIUM"), "chromium"), "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatal("Chromium was not found; `make test` installs it, or set CHROMIUM")
	return ""
}

func openPage(t *testing.T, path string) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium(t)),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stopClock := context.WithTimeout(context.Background(), 2*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	page := tab{t, ctx}
	address := (&url.URL{Scheme: "file", Path: path}).String()

	var lock sync.Mutex
	var complaints []string
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		stopClock()
		lock.Lock()
		defer lock.Unlock()
		for _, complaint := range complaints {
			t.Error(complaint)
		}
	})
	page.do(chromedp.EmulateViewport(1366, 768))
	err := chromedp.Listen(ctx, func(event any) {
		lock.Lock()
		defer lock.Unlock()
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			if target := event.Request.URL; target != address && !strings.HasPrefix(target, "data:") {
				complaints = append(complaints, "the page requested "+target)
			}
		case *runtime.EventExceptionThrown:
			complaints = append(complaints, "exception: "+event.ExceptionDetails.Exception.Description)
		case *runtime.EventConsoleAPICalled:
			complaints = append(complaints, fmt.Sprintf("console.%s: %s", event.Type, event.Args[0].Value))
		case *log.EventEntryAdded:
			complaints = append(complaints, "browser log: "+event.Entry.Text)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	page.do(chromedp.Navigate(address))
	return page
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

// eval returns a script's value as text. In it, all(selector) is an array of elements.
func (p tab) eval(script string) string {
	p.Helper()
	wrapped := "(async (all) => String(await (" + script + ")))((s) => [...document.querySelectorAll(s)])"
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string](wrapped, chromedp.EvalAwaitPromise))
	if err != nil {
		p.Fatalf("%s: %v", script, err)
	}
	return value
}

func (p tab) expect(script, want string) {
	p.Helper()
	if got := p.eval(script); got != want {
		p.Errorf("%s is %q, want %q", script, got, want)
	}
}

// expectChartsDrawn looks for marks in the colours of the series, which a chart with only axes does not have.
// A heat map interpolates its own colours, so any rgb() fill counts too.
// It unfolds the notebook of a program first.
func (p tab) expectChartsDrawn(least int) {
	p.Helper()
	p.eval(`all("#notebook:not([open])").length && new Promise((done) => {
		document.addEventListener("toggle", done, true);
		all("#notebook > summary")[0].click();
	})`)
	p.expect(fmt.Sprintf(`all(".chart").length >= %d`, least), "true")
	p.expect(`all(".chart").filter((box) => {
		const colour = getComputedStyle(box).getPropertyValue("--series-0");
		return !box.querySelector('svg path:is([fill="' + colour + '"], [stroke="' + colour + '"], [fill^="rgb("])');
	}).map((box) => box.ariaLabel)`, "")
}

// load runs a library's source in the page.
func (p tab) load(source string) {
	p.Helper()
	if _, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool](source+"\n;true")); err != nil {
		p.Fatal(err)
	}
}
