package security

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/testsql/browser"
	"tributary/testsql/client"
)

// markup is a name and a value that would show if it were taken for HTML, SQL or a part of an address.
const markup = `<img src=x onerror=alert(1)>'";--&a=%41\`

// visit is a user's tab on a node's console.
type visit struct {
	*browser.Tab
	t    *testing.T
	host string
	base string
}

func startVisit(t *testing.T, b *browser.Browser, scheme string, n *node.Node, u user) visit {
	v := visit{b.NewTab(), t, n.HTTP, scheme + "://" + n.HTTP + "/"}
	if u != anonymous {
		// The browser answers the node's challenge with these, as it would with what its dialog is given.
		v.base = scheme + "://" + url.UserPassword(string(u), u.password()).String() + "@" + n.HTTP + "/"
	}
	v.Go(v.base)
	return v
}

// open follows a deep link, whose parameters are names and values.
func (v visit) open(page string, params ...string) {
	query := url.Values{}
	for i := 0; i < len(params); i += 2 {
		query.Set(params[i], params[i+1])
	}
	v.Go(v.base + "#/" + page + "?" + query.Encode())
}

func (v visit) run(text string) {
	v.t.Helper()
	v.Shows("button:enabled", "Run")
	v.Type("textarea", text)
	v.Do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
}

// clean checks that the page has loaded, fits a phone, made no markup of a text, logged nothing and asked only its node.
func (v visit) clean() {
	v.t.Helper()
	v.Until("!document.querySelector('[aria-busy], main img')")
	v.Do(chromedp.EmulateViewport(360, 700))
	v.Until("innerWidth === 360 && document.documentElement.scrollWidth <= 360")
	v.Do(chromedp.EmulateViewport(1200, 800))
	for _, problem := range v.Problems(v.host) {
		v.t.Error(problem)
	}
}

func TestTheConsoleInABrowser(t *testing.T) {
	t.Parallel()
	// The nodes sign their own certificates.
	b := browser.Start(t, chromedp.IgnoreCertErrors)
	p := startPlant(t)
	config := p.siteConfig
	config.Name, config.Cluster, config.Data, config.Peer, config.Join = "twin", "site", t.TempDir(), "", []string{p.site.Peer}
	twin := nodetest.Start(t, config)
	name, text := `"`+strings.ReplaceAll(markup, `"`, `""`)+`"`, "'"+strings.ReplaceAll(markup, "'", "''")+"'"
	for _, sql := range []string{
		fmt.Sprintf("create table %s (ts timestamptz, %[1]s float8, note text)", name),
		fmt.Sprintf("partition plant %s using ts by 1 day", name),
		fmt.Sprintf("insert into %s select now() - (n + 0.5) * interval '1 hour', n, %s from generate_series(2, 49) n", name, text),
		fmt.Sprintf(`create uns "acme/%s where dbms = plant and table = %s`, name[1:], name),
		fmt.Sprintf(`create uns acme/notes where dbms = plant and table = %s and value_column = note`, name),
		// The first of these is just over 24 hours old, and the first of the next begins a bucket of two days only if those count from 1970.
		"create table edge as select * from (values (now() - interval '24 hours', 1), (now(), 2), (now() - interval '1 hour', 'NaN'::float8)) v (timestamp, value)",
		"create table old as select * from (values ('2020-01-01'::timestamptz, 9), ('2021-06-01', 1)) v (timestamp, value)",
		"create uns more/edge where dbms = plant and table = edge",
		"create uns more/old where dbms = plant and table = old",
	} {
		p.admin.Must(sql)
	}
	p.put(admin, "plant", "recipes", fmt.Sprintf(`{"id": 2, "at": %q}`, markup))

	v := startVisit(t, b, "https", p.hub, admin)
	v.Shows("#who", "admin on hub")
	v.seesTheNetwork("3 of 3", "healthy")
	v.Shows("tr", "site → twin")
	v.clean()
	v.pollsOnlyWhileVisible()
	v.browsesTables()
	v.browsesTheNamespace()
	v.edits(text)
	v.seesHonestCharts()
	v.cancels(p)
	v.Click("nav a", "Errors")
	v.Shows("td code", "<img src=x")
	v.clean()

	limited := startVisit(t, b, "http", p.hub, reader)
	limited.isRefused()

	p.check(twin.Stop())
	v.Click("nav a", "Network")
	v.seesTheNetwork("2 of 3", "degraded")
	v.Shows("tr", "twindown")
	v.clean()
	p.check(p.site.Stop())
	v.seesTheNetwork("1 of 3", "unreachable")
	v.Shows(".figures div", "replication lagunknown")
	v.open("tables", "database", "plant", "table", "readings")
	v.Shows(".message.warn", "site")
	v.Shows(".empty", "No rows could be counted")
	v.clean()
	p.check(p.hub.Stop())
	v.Click("nav a", "Errors")
	v.Shows("[role=alert]", "The node does not answer")

	visitAnOpenNode(t, b)
}

func (v visit) seesTheNetwork(nodesUp, health string) {
	v.t.Helper()
	v.Until(`!document.querySelector('[aria-busy]') && (
		document.querySelector('.figures').textContent.includes('Nodes up' + %s) && document.querySelector('header .badge').textContent === %s
		|| document.querySelector('.heading button').click())`, nodesUp, health)
}

func (v visit) pollsOnlyWhileVisible() {
	const loadsIfHidden = `(hidden => !document.querySelector('[aria-busy]') && (
		Object.defineProperty(document, 'hidden', {value: hidden, configurable: true}), document.dispatchEvent(new Event('visibilitychange')),
		Boolean(document.querySelector('[aria-busy]')) !== hidden))`
	v.Until(loadsIfHidden + "(true)")
	v.Until(loadsIfHidden + "(false)")
	v.Shows("p", "As of 20")
}

// drawn waits for the chart to have, or not to have, the first line's colour in each fifth of its width: "x" or "-".
func (v visit) drawn(fifths string) {
	v.t.Helper()
	v.Until(`(() => {
		const canvas = document.querySelector('canvas'), fifth = Math.floor(canvas.width / 5);
		const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d', {willReadFrequently: true});
		copy.drawImage(canvas, 0, 0);
		const isLine = (red, i, all) => i % 4 === 0 && all[i + 3] > 200 && all[i + 2] - red > 100;
		return [0, 1, 2, 3, 4].map(i => copy.getImageData(i * fifth, 0, fifth, canvas.height).data.some(isLine) ? 'x' : '-').join('');
	})() === %s`, fifths)
}

func (v visit) seesHonestCharts() {
	const hours = "select '2026-01-01'::timestamptz + n * interval '1 hour', %s from generate_series(999, 0, -1) n where %s"
	v.run(fmt.Sprintf(hours, "n", "n not between 100 and 900"))
	v.Click("button", "Chart")
	v.drawn("x---x")
	v.run(fmt.Sprintf(hours, "case when n = 7 then 'Infinity'::float8 when n < 100 or n in (500, 999) then n end", "true"))
	v.Shows(".message.warn", "1 value of NaN or infinity")
	v.drawn("x-x-x")
	v.run(fmt.Sprintf(hours, "n % 2 = 1, n + n % 2 * 2000", "n % 2 = 1 or n not between 100 and 900"))
	v.drawn("x---x")
	v.run("select now(), 5")
	v.drawn("--x--")
	v.Click("button", "Table")
	v.open("namespace", "path", "more/edge")
	v.Shows(".caption", "2 readings in")
	v.Shows(".message.warn", "1 bucket with a reading of NaN")
	v.open("namespace", "path", "more/old", "range", "All")
	v.Shows(".caption", "2 readings in buckets of 2 d")
	v.pointsAtTheLeftEdge("2020-01-01 00:00:00")
	v.clean()
	v.open("sql", "database", "plant")
}

func (v visit) pointsAtTheLeftEdge(want string) {
	v.t.Helper()
	v.Until(`(over => {
		const {left, top} = over.getBoundingClientRect();
		for (const kind of ['mouseenter', 'mousemove']) over.dispatchEvent(new MouseEvent(kind, {clientX: left + 2, clientY: top + 9}));
		return document.querySelector('.u-value').textContent === %s;
	})(document.querySelector('.u-over'))`, want)
}

func (v visit) browsesTables() {
	v.Click("nav a", "Tables")
	v.Click("td a", markup)
	v.Shows("h1", markup)
	v.Shows("[aria-label=Columns] tr", markup+"double precision")
	v.Shows(".caption", "48 rows in all", " partitions, ")
	v.clean()
	v.Click("a", "Open in SQL")
	v.Shows(".empty", "came from a link")
	v.Click("button", "Run")
	v.Shows("h2", "48 rows")
	v.Shows("td", markup)
	v.Shows("th", markup)
	v.Click("button", "Chart")
	v.Shows(".u-legend", markup)
	v.clean()
	v.Click("button", "Table")
}

func (v visit) browsesTheNamespace() {
	v.Click("nav a", "Namespace")
	v.Shows("[role=treeitem]", "acme")
	v.Do(chromedp.Focus(chromedp.CSS("[role=treeitem]")), chromedp.KeyEvent(kb.ArrowRight))
	v.Shows("[role=treeitem] span", markup)
	v.Do(chromedp.KeyEvent(kb.ArrowDown + kb.Enter))
	v.Shows("h2.path", "acme/"+markup)
	v.Shows(".chart:has(canvas) + .caption", "22 readings in buckets of 5 min")
	v.Click("button", "15 min")
	v.Shows(".empty", "No readings in this range")
	v.Click("button", "All")
	v.Shows(".chart:has(canvas) + .caption", "48 readings")
	v.Until("new URLSearchParams(location.hash.split('?')[1]).get('path') === %s", "acme/"+markup)
	v.clean()
	v.Type("input", "NOTE")
	v.Click(".matches button", "acme/notes")
	v.Shows("td", markup)
	v.clean()
}

func (v visit) edits(markupAsText string) {
	v.open("sql", "database", "plant")
	v.run("select 9007199254740993, 0.10000000000000000001, null, 'NULL', ''")
	v.Until("[...document.querySelectorAll('td')].map(td => td.querySelector('.null') ? '∅' : td.textContent).join() === %s", "9007199254740993,0.10000000000000000001,∅,NULL,")
	v.run("select 1;\nselect '😀', lower(7)")
	v.Shows("[role=alert]", "42883", "Hint: ", "Line 2: ")
	v.Until("document.querySelector('mark').textContent === 'lower'")
	v.run("select " + markupAsText + "::int")
	v.Shows("[role=alert] strong", markup)
	v.run("get status")
	v.Shows("td", "hub")
	v.run("select generate_series(1, 20000)")
	v.Shows(".message.warn", "cut after 10,000 rows")
	v.Click("button", "Show more")
	v.Shows(".more", "400 of 10,000 rows")
	v.Type("textarea", "select n from readings")
	v.Click("button", "Analyze")
	v.Until(`/^1 site (site|twin) 1 0 1 \d+ B [\d.]+ m?s$/.test([...document.querySelectorAll('td')].map(td => td.textContent).join(' '))`)
	v.Shows(".plan", "Scan readings")
	v.clean()
	// Neither way of asking for a plan may change anything.
	v.Type("textarea", "delete from readings")
	v.Click("button", "Analyze")
	v.Shows("[role=alert]", "25006")
	v.Type("textarea", "select 1; delete from readings")
	v.Click("button", "Explain")
	v.Shows("[role=alert]", "42601")
}

func (v visit) cancels(p *plant) {
	awaitRunning := func(count string) {
		v.t.Helper()
		v.Until(`(() => {
			const request = new XMLHttpRequest();
			request.open('POST', location.origin + '/console/query', false);
			request.send(JSON.stringify({database: 'plant', text: %s}));
			return JSON.parse(request.response).results[0].rows[0][0] === %s;
		})()`, "select count(*) from tributary.queries where state = 'running' and query like 'select pg_sleep%'", count)
	}
	v.run("select pg_sleep(600)")
	awaitRunning("1")
	v.Click("button", "Cancel")
	v.Shows(".message", "Cancelled")
	awaitRunning("0")
	p.wants(admin, "select n from readings", "1")
}

func (v visit) isRefused() {
	v.Shows("#who", "reader on hub")
	v.Click("nav a", "Errors")
	v.Shows(".empty", "You may not see this", "No rejected rows")
	v.open("tables", "database", "plant", "table", markup)
	v.Until("[...document.querySelectorAll('.card .empty')].filter(e => e.textContent.includes('You may not see this')).length === 2")
	v.open("namespace", "path", "acme/notes")
	v.Shows("[aria-selected]", "notes")
	v.Shows(".empty", "You may not see this")
	v.open("sql", "database", "plant")
	v.run("select * from recipes")
	v.Shows("[role=alert]", "permission denied")
	v.clean()
}

// visitAnOpenNode sees the empty states and a wide branch, and has another site try to act on a node that has no password.
func visitAnOpenNode(t *testing.T, b *browser.Browser) {
	n := nodetest.Start(t, node.Config{Name: "open"})
	conn := client.Connect(t, nodetest.URL(n, "postgres"))
	v := startVisit(t, b, "http", n, anonymous)
	v.Click("nav a", "Namespace")
	v.Shows(".empty", "The namespace is empty")
	v.Click("nav a", "Tables")
	v.Shows(".empty", "No tables yet")
	for i := range 205 {
		conn.Must(fmt.Sprintf("create uns wide/n%03d", i))
	}
	v.open("namespace", "path", "wide")
	v.Until("document.querySelectorAll('[data-path]').length === 201")
	v.Click("[role=treeitem] > span", "Show more")
	v.Until("document.querySelectorAll('[data-path]').length === 206 && !document.querySelector('.rest')")
	v.open("namespace", "path", "wide/n204")
	v.Shows("[aria-selected]", "n204")
	v.clean()

	const act = "create table intruder (n int)"
	link := v.base + "#/sql?text=" + url.QueryEscape(act)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `<!doctype html><a href="%s">follow</a><iframe src="%[1]s"></iframe><script>
			fetch('%sconsole/query', {method: 'POST', mode: 'no-cors', body: '{"database": "postgres", "text": "%s"}'}).finally(() => window.sent = true)</script>`, link, v.base, act)
	}))
	defer other.Close()
	v.Go(other.URL)
	v.Until("window.sent && document.readyState === 'complete'")
	if problems := strings.Join(v.Problems(""), "\n"); !strings.Contains(problems, "frame-ancestors") {
		t.Errorf("the browser does not refuse to frame the console: %s", problems)
	}
	v.Click("a", "follow")
	v.Shows(".empty", "came from a link")
	v.Shows("#who", "admin on open")
	// This fails if anything before it has made the table.
	v.Click("button", "Run")
	v.Shows(".message.good", "CREATE TABLE")
}
