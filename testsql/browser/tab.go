package browser

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"time"
)

// Tab is a page that shares no passwords with any other.
type Tab struct {
	*Browser
	session string
}

// NewTab opens an empty one.
func (b *Browser) NewTab() Tab {
	b.t.Helper()
	profile := b.call("", "Target.createBrowserContext", object{}).BrowserContextID
	target := b.call("", "Target.createTarget", object{"url": "about:blank", "browserContextId": profile}).TargetID
	tab := Tab{b, b.call("", "Target.attachToTarget", object{"targetId": target, "flatten": true}).SessionID}
	for _, domain := range []string{"Runtime", "Log", "Network"} {
		b.call(tab.session, domain+".enable", object{})
	}
	tab.Resize(1200, 800)
	return tab
}

// Resize sets the size of the page, in CSS pixels.
func (t Tab) Resize(width, height int) {
	t.t.Helper()
	t.call(t.session, "Emulation.setDeviceMetricsOverride", object{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
}

// Go follows an address.
func (t Tab) Go(address string) {
	t.t.Helper()
	t.call(t.session, "Page.navigate", object{"url": address})
}

// evaluate gives no value while the page is being replaced, or if the expression throws.
func (t Tab) evaluate(expression string) (value json.RawMessage) {
	t.t.Helper()
	var result struct {
		Result struct{ Value json.RawMessage }
	}
	if reply := t.send(t.session, "Runtime.evaluate", object{"expression": expression, "returnByValue": true}); reply.Error == nil {
		t.check(json.Unmarshal(reply.Result, &result))
	}
	return result.Result.Value
}

// Until waits for a JavaScript expression to be truthy. Each %s in it stands for one of the texts, as a string.
func (t Tab) Until(expression string, texts ...string) {
	t.t.Helper()
	for _, text := range texts {
		quoted, err := json.Marshal(text)
		t.check(err)
		expression = strings.Replace(expression, "%s", strings.ReplaceAll(string(quoted), "%", `\u0025`), 1)
	}
	for deadline := time.Now().Add(patience); string(t.evaluate("Boolean("+expression+")")) != "true"; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.t.Fatalf("it never holds that %s\nthe page shows %.3000s\nand reports %q", expression, t.evaluate("document.body.innerText"), t.Problems(""))
		}
	}
}

const finding = "[...document.querySelectorAll(%s)].find(e => e.checkVisibility() && !e.disabled && e.textContent.includes(%s))"

// Shows waits for a visible element of the selector with each of the texts.
func (t Tab) Shows(selector string, texts ...string) {
	t.t.Helper()
	for _, text := range texts {
		t.Until(finding, selector, text)
	}
}

// Click waits for such an element, and clicks it.
func (t Tab) Click(selector, text string) {
	t.t.Helper()
	t.Until("(e => e && (e.click(), true))("+finding+")", selector, text)
}

// Focus waits for an element, and gives it the keyboard.
func (t Tab) Focus(selector string) {
	t.t.Helper()
	t.Until("(e => (e.focus(), e === document.activeElement))(document.querySelector(%s))", selector)
}

// Type replaces the text of a field.
func (t Tab) Type(selector, text string) {
	t.t.Helper()
	t.Focus(selector)
	t.evaluate("document.activeElement.select()")
	t.call(t.session, "Input.insertText", object{"text": text})
}

// Press presses keys in turn, such as "ArrowDown" or "Control+Enter".
func (t Tab) Press(keys ...string) {
	t.t.Helper()
	const control = 2
	for _, key := range keys {
		modifiers := 0
		if rest, ok := strings.CutPrefix(key, "Control+"); ok {
			key, modifiers = rest, control
		}
		for _, kind := range []string{"keyDown", "keyUp"} {
			t.call(t.session, "Input.dispatchKeyEvent", object{"type": kind, "key": key, "modifiers": modifiers})
		}
	}
}

// Problems gives what has come since it was last called: exceptions, all that was logged, and requests to a host other than the one given.
func (t Tab) Problems(host string) (problems []string) {
	t.t.Helper()
	t.mu.Lock()
	events := t.events[t.session]
	delete(t.events, t.session)
	t.mu.Unlock()
	for _, event := range events {
		switch event.Method {
		case "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded":
			problems = append(problems, fmt.Sprintf("%.600s", event.Params))
		case "Network.requestWillBeSent":
			var params struct{ Request struct{ URL string } }
			t.check(json.Unmarshal(event.Params, &params))
			if address, err := url.Parse(params.Request.URL); host != "" && (err != nil || address.Host != host) {
				problems = append(problems, "a request to "+params.Request.URL)
			}
		}
	}
	return problems
}
