package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"tributary/internal/waittest"
)

// Tab is a page that shares no passwords with any other.
type Tab struct {
	t   testing.TB
	ctx context.Context

	mu               sync.Mutex
	logged, requests []string
}

// NewTab opens an empty one.
func (b *Browser) NewTab() *Tab {
	b.t.Helper()
	tab := &Tab{t: b.t}
	tab.ctx = b.attach(chromedp.NewContext(b.ctx, chromedp.WithNewBrowserContext(), chromedp.WithListener(tab.note)))
	tab.Do(chromedp.EmulateViewport(1200, 800))
	return tab
}

// Do runs chromedp's actions, and ends the test if one fails.
func (t *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	t.t.Helper()
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		t.t.Fatal(err)
	}
}

func call[P, R any](command cdp.Command[P, R], params P) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, command, params)
		return err
	})
}

// Go follows an address. Unlike chromedp.Navigate it waits for no load, which a change after the # does not cause.
func (t *Tab) Go(address string) {
	t.t.Helper()
	t.Do(call(page.Navigate, page.NavigateParams{URL: address}))
}

// Until waits for a JavaScript expression to be truthy. Each %s in it stands for one of the texts, as a string.
// It may throw meanwhile, and the page may be replaced.
func (t *Tab) Until(expression string, texts ...string) {
	t.t.Helper()
	for _, text := range texts {
		quoted, _ := json.Marshal(text) // any string can be spelt
		expression = strings.Replace(expression, "%s", strings.ReplaceAll(string(quoted), "%", `\u0025`), 1)
	}
	ctx, cancel := context.WithTimeout(t.ctx, 2*patience)
	defer cancel()
	waittest.Succeeds(t.t, patience, expression, func() error {
		shown, err := chromedp.Run(ctx, chromedp.Evaluate[string]("("+expression+") ? '' : 'the page shows ' + document.body.innerText.slice(0, 3000)"))
		if err == nil && shown != "" {
			t.mu.Lock()
			defer t.mu.Unlock()
			return fmt.Errorf("%s\nand reports %q", shown, t.logged)
		}
		return err
	})
}

const finding = "[...document.querySelectorAll(%s)].find(e => e.checkVisibility() && !e.disabled && e.textContent.includes(%s))"

// Shows waits for a visible element of the selector with each of the texts.
func (t *Tab) Shows(selector string, texts ...string) {
	t.t.Helper()
	for _, text := range texts {
		t.Until(finding, selector, text)
	}
}

// Click waits for such an element, and clicks it.
func (t *Tab) Click(selector, text string) {
	t.t.Helper()
	t.Until("(e => e && (e.click(), true))("+finding+")", selector, text)
}

// Type replaces the text of a field.
func (t *Tab) Type(selector, text string) {
	t.t.Helper()
	t.Until("(e => (e.focus(), e.select(), e === document.activeElement))(document.querySelector(%s))", selector)
	t.Do(call(input.InsertText, input.InsertTextParams{Text: text}))
}

func (t *Tab) note(event any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown, *runtime.EventConsoleAPICalled, *log.EventEntryAdded:
		spelt, _ := json.Marshal(e) // it came as JSON
		t.logged = append(t.logged, fmt.Sprintf("%T %.600s", e, spelt))
	case *network.EventRequestWillBeSent:
		t.requests = append(t.requests, e.Request.URL)
	}
}

// Problems gives what has come since it was last called: exceptions, all that was logged, and requests to a host other than the one given.
func (t *Tab) Problems(host string) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	problems := t.logged
	for _, request := range t.requests {
		if address, err := url.Parse(request); host != "" && (err != nil || address.Host != host) {
			problems = append(problems, "a request to "+request)
		}
	}
	t.logged, t.requests = nil, nil
	return problems
}
