package web

import (
	"bytes"
	"fmt"
	"image/png"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp"

	"footnote/adapters/internal/flowtest"
)

func TestPages(t *testing.T) {
	chromium := startBrowser(t)
	for name, test := range map[string]func(*tab){
		"signing in": (*tab).signingIn, "another origin": (*tab).anotherOrigin, "docs": (*tab).docs,
		"ask": (*tab).asking, "attach": (*tab).attaching, "hostile data": (*tab).hostileData,
		"coming back": (*tab).comingBack, "long lists": (*tab).longLists, "another user": (*tab).changingUser, "share": (*tab).sharing,
		"correct": (*tab).correcting, "passages": (*tab).readingPassages, "export": (*tab).exporting, "change": (*tab).explaining,
		"stop": (*tab).stoppingAComparison, "rejected key": (*tab).benchingWithARejectedKey, "dear judge": (*tab).benchingWithADearJudge,
		"compare": (*tab).comparing, "bench": (*tab).benching, "schedules": (*tab).scheduling,
	} {
		t.Run(name, func(t *testing.T) { test(newTab(chromium, newSite(t))) })
	}
}

func (b *tab) signingIn() {
	b.open("/")
	b.sees("h1", "Sign in")
	b.inspect("sign-in")
	b.enter("", "wrong")
	b.sees("[role=alert]", "not known")
	b.enter("", analyst)
	b.sees("h1", "What would you like to know?")
	b.until("document.querySelector('nav').textContent === 'AskSchedulesAPI'")
	b.open("/bench")
	b.sees("[role=alert]", "for admins")

	b.open("/review#token=" + admin)
	b.sees("h1", "Review")
	b.until("!location.href.includes('token') && document.cookie === ''")
	b.press("button", "Switch between light and dark")
	b.until("getComputedStyle(document.body).backgroundColor === 'rgb(19, 23, 27)'")
	b.press("button", "Sign out")
	b.sees("h1", "Sign in")
}

// A page on another port of the same host, which would be sent any cookie,
// posts a question while the browser is signed in.
func (b *tab) anotherOrigin() {
	b.open("/#token=" + admin)
	b.sees("h1", "What would you like to know?")
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<script>fetch(%q, {method: "POST", mode: "no-cors", credentials: "include", body: '{"question": %q}'})
			.finally(() => document.title = "sent " + localStorage.length)</script>`, b.url+"/query", byGenre)
	}))
	defer other.Close()
	b.do(chromedp.Navigate(other.URL))
	b.until("document.title === 'sent 0'")
	b.request(admin, "GET /feedback/summary", "").expect(200, `"answers":0`)
}

func (b *tab) docs() {
	b.open("/docs")
	b.press("summary", "Ask a question")
	b.sees("details[open] pre", "curl "+b.url+"/query")
	b.until("document.querySelectorAll('.operation').length === %d", len(routes()))
	b.until("[...document.querySelectorAll('main a[href^=\"#\"]')].every(a => document.getElementById(a.hash.slice(1)))")
	b.inspect("docs")
}

func (b *tab) say(question, answer string) {
	b.Helper()
	b.enter("Your question", question)
	b.sees("article:last-child .sentence", answer)
}

func (b *tab) asking() {
	b.open("/#token=" + admin)
	b.sees("button.chip", "How many")
	b.inspect("welcome")
	b.say("What is the revenue by year?", "2024")
	b.until("document.querySelectorAll('.lines circle').length === 3")
	b.say("and for Spain?", "Spain")
	b.sees(".why", "store")
	b.press("a", "Source 1")
	b.until("document.activeElement.textContent.includes('customers.country')")
	b.say("Who are our best artists?", "What do you mean")
	b.inspect("conversation")
	b.press("button", "by units sold")
	b.sees("article:last-child figcaption", "units")

	b.press("button", "Good answer")
	b.sees("[aria-pressed=true]", "Good answer")
	b.request(admin, "GET /feedback/summary", "").expect(200, `"up":1`)
	b.do(chromedp.Reload())
	b.until("document.querySelectorAll('.sentence').length === 4")
	b.press("[aria-pressed=true]", "Good answer")
	b.until("!document.querySelector('[aria-pressed=true]')")
	b.request(admin, "GET /feedback/summary", "").expect(200).lacks(`"up":1`)

	b.press("button", "New conversation")
	b.sees("h1", "What would you like to know?")
	b.say(byGenre, "Rock")
	b.inspect("ask")
}

func (b *tab) hostileData() {
	b.open("/#token=" + admin)
	b.say(bySupplier, trap)
	b.sees("td", trap)
	b.sees(".bar-label", trap)

	release := b.holdModel()
	b.press("button", "Think harder")
	b.sees(".progress", "Chose where to look")
	b.press("button", "Stop")
	b.sees("article:last-child", "Stopped.")
	release()

	b.press("button", "Edit SQL")
	b.enter("The right SQL", "SELECT '"+trap+"' AS `"+trap+"`, 9007199254740993 AS n")
	b.press("button", "Run this instead")
	b.sees("th", trap)
	b.sees("td", "9,007,199,254,740,993")
	b.say(packingQuestion, trap)
	b.sees(".footnotes", "packing.txt")
	b.say(notInTheData, "not in the data")
	b.sees(".asked", notInTheData)
	b.inspect("hostile")
}

func (b *tab) comparing() {
	b.open("/compare#token=" + admin)
	release := b.holdModel()
	b.enter("Your question", bySupplier)
	b.sees("section:first-child .sentence", trap)
	b.sees("section:last-child .progress", "")
	release()
	b.sees("section:last-child .sentence", trap)
	for _, measure := range []string{"Tokens", "Time", "Cost"} {
		b.sees(".costs figcaption", measure)
	}
	b.inspect("compare")
}

func (b *tab) benching() {
	b.open("/bench#token=" + admin)
	b.sees("#cost", "3 model calls")
	b.press("[name=compare]", "")
	b.sees("#cost", "6 model calls")
	b.sees("#cost", "$0.0")
	b.press("button", "Run")
	b.sees(".tile", "100%")
	b.sees(".bar-label", trap)
	b.sees(".case summary", notInTheData)
	b.sees(".case details p", trap)
	b.inspect("bench")

	b.press("button", "Export as PNG")
	picture := b.downloaded("footnote-bench.png")
	if size, err := png.DecodeConfig(bytes.NewReader(picture)); err != nil || size.Height < 800 {
		b.Errorf("got %+v, %v", size, err)
	}
	b.keep("bench-export.png", picture)
	b.until("window.print = () => window.printed = true")
	b.press("button", "Print")
	b.until("window.printed")
	pdf, err := chromedp.Run(b.ctx, chromedp.PrintToPDF())
	flowtest.Must(b, err)
	b.keep("bench.pdf", pdf)

	b.do(chromedp.Reload())
	b.sees(".tile", "100%")
}

func (b *tab) attaching() {
	b.open("/#token=" + analyst)
	b.sees("button", "Attach a file")
	choose := func(name, content string) {
		b.until(`(() => { const picked = new DataTransfer(), input = document.querySelector("#file");
			picked.items.add(new File([%q], %q)); input.files = picked.files; return input.dispatchEvent(new Event("change")) })()`, content, name)
	}
	choose("photo.png", "x")
	b.sees("[role=alert]", "I cannot use photo.png")
	choose("kilns.csv", "site,firings\nLeeds,4\nYork,38\n")
	b.sees(".answer", "I read kilns.csv: kilns, with 2 rows")
	b.enter("Your question", "total firings")
	b.sees(".answer", "42")
	b.inspect("attach")
	b.reload()
	b.sees(".answer", "42")
	b.sees(".attached", "kilns.csv")
}
