package web

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"footnote/adapters"
	"footnote/adapters/internal/flowtest"
	"footnote/llm"
	"footnote/llm/llmtest"
)

func (b *tab) counts(selector string, n int) {
	b.Helper()
	b.until("document.querySelectorAll(%q).length === %d", selector, n)
}

func (b *tab) text(expression string) string {
	b.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](expression))
	flowtest.Must(b, err)
	return text
}

// reload returns once the old page is gone.
func (b *tab) reload() { b.Helper(); b.do(chromedp.Reload()) }

// The bot restarts with a new token, and its chat state is gone.
func (b *tab) comingBack() {
	b.open("/#token=" + analyst)
	b.say(bySupplier, "Acme")
	b.press("button", "New conversation")
	b.counts("article", 0)
	b.say(byGenre, "Rock")
	b.counts(".past a", 2)
	address := b.text("location.search")

	b.restart(func(config *Config, _ *adapters.Config) { config.Callers[1].Token = "fresh" })
	b.enter("Your question", "and for Spain?")
	b.sees("h1", "Sign in")
	b.counts(".sentence", 0)
	b.enter("", "fresh")
	b.sees(".sentence", "Rock")
	b.until("document.querySelector('#question').value === 'and for Spain?'")
	b.press("button.primary", "Ask")
	b.sees("article:last-child .sentence", "Spain")

	other := newTab(b.ctx, b.site)
	other.open("/#token=fresh")
	other.counts(".sentence", 2)
	other.until("location.search === %q", address)
	other.sees(".past [aria-current]", byGenre)
	other.press("a", bySupplier)
	other.sees(".sentence", "Acme")
	other.open("/?conversation=none")
	other.sees(".notice", "no conversation at this address")
}

func (b *tab) longLists() {
	for i := range 31 {
		b.askIn(fmt.Sprint(i), "How many orders are there?").expect(200)
	}
	for range 20 {
		b.askIn("0", "How many customers are there?").expect(200)
	}
	b.open("/?conversation=0#token=" + analyst)
	b.counts(".sentence", 20)
	b.press("button", "Show earlier answers")
	b.sees("article:first-child .sentence", "orders")
	b.counts(".past a", 30)
	b.press("button", "Show older")
	b.counts(".past a", 31)
	b.until("!/Show (older|earlier)/.test(document.body.textContent)")
}

func (b *tab) changingUser() {
	b.open("/#token=" + admin)
	b.say(byGenre, "Rock")
	b.until("location.search")
	b.until("sessionStorage['footnote.draft'] = 'for admins only'")
	other := newTab(b.ctx, b.site)
	other.open("/#token=" + analyst)
	other.sees(".account", analyst)
	b.sees(".account", analyst)
	b.sees(".notice", "no conversation at this address")
	b.until("!document.body.textContent.includes('Rock') && document.querySelector('#question').value === ''")
	b.counts(".past a", 0)
	other.press("button", "Sign out")
	b.sees("h1", "Sign in")
}

func (b *tab) sharing() {
	b.restart(limitedRoles(b.T))
	b.open("/#token=" + analyst)
	b.say(byGenre, "Rock")
	b.press("button", "Share")
	b.sees("[aria-pressed=true]", "Shared")
	link := strings.TrimPrefix(b.text("document.querySelector('input[readonly]').value"), b.url)
	b.inspect("share")

	b.open(link + "#token=" + colleague)
	b.sees("h1", byGenre)
	b.sees("p", "Asked by analyst")
	b.sees(".bar-label", "Rock")
	b.counts(".actions", 0)
	b.inspect("shared")
	b.open(link + "#token=filtered")
	b.sees("[role=alert]", "not open to you")

	b.open("/#token=" + analyst)
	b.press("[aria-pressed=true]", "Shared")
	b.press("button", "Stop sharing")
	b.counts("[aria-pressed=true]", 0)
	b.open(link + "#token=" + colleague)
	b.sees("[role=alert]", "no longer shared")
}

// The answer is a model's, and so is corrected, rated and approved as one.
func (b *tab) correcting() {
	const typo, mended = "SELECT supplier, MAX(wieght) FORM parcels", "SELECT supplier, MAX(weight) AS most FROM parcels GROUP BY supplier"
	isPressed := func(turn int, label string) {
		b.Helper()
		b.until("document.querySelector('article:nth-child(%d) [aria-pressed=true]')?.ariaLabel === %q", turn, label)
	}
	onlyApproved := func(turn int) {
		b.Helper()
		b.counts(".actions .good:not([hidden])", 1)
		b.counts(fmt.Sprintf("article:nth-child(%d) .actions .good:not([hidden])", turn), 1)
		b.until("![...document.querySelectorAll('article:nth-child(%d) button')].some(e => e.textContent === 'Approve' && !e.hidden)", turn)
	}
	b.open("/#token=" + admin)
	b.say(forTheModel, trap)
	b.sees(".badge", "Model’s SQL")
	b.press("button", "Good answer")
	isPressed(1, "Good answer")

	b.press("button", "Edit SQL")
	b.enter("The right SQL", typo)
	b.press("button", "Run this instead")
	b.sees("form [role=alert]", "")
	b.until("document.querySelector('.sql').value.trim() === %q", typo)
	b.counts("article", 1)
	b.inspect("typo")
	b.enter("The right SQL", mended)
	b.press("button", "Run this instead")
	b.sees("article:last-child .badge", "Corrected SQL")
	b.counts(".sql", 0)
	isPressed(1, "Bad answer")

	b.press("article:last-child button", "Approve")
	onlyApproved(2)
	b.reload()
	b.counts(".sentence", 2)
	isPressed(1, "Bad answer")
	onlyApproved(2)

	b.say(forTheModel, trap)
	b.sees("article:last-child .badge", "Verified query")
	queries, err := b.answers.Verified(b.Context())
	flowtest.Must(b, err)
	b.request(admin, "DELETE /verified/"+queries[0].ID, "").expect(200)
	b.until("document.dispatchEvent(new Event('visibilitychange'))")
	b.sees("article:last-child .badge", "Approval withdrawn")
	b.counts(".good:not([hidden])", 0)
}

func (b *tab) readingPassages() {
	b.open("/#token=" + analyst)
	b.say(packingQuestion, trap)
	b.press("a", "Source 1")
	b.sees(".passage mark", trap)

	b.press("button", "New conversation")
	b.counts("article", 0)
	b.script.Store(new(func(req llm.Request) (string, error) {
		if !strings.Contains(llmtest.Prompt(req), "within 30 days") {
			return scripted(req)
		}
		return `{"kind": "answer", "answer": "Buyers have 30 days to send a crate back [1].",
			"quotes": [{"n": 1, "quote": "A damaged crate may be returned within 30 days."}]}`, nil
	}))
	b.say("When may a damaged crate be returned?", "Buyers have 30 days")
	b.press("a", "Source 1")
	b.until("document.querySelector('.passage mark')?.textContent === 'A damaged crate may be returned within 30 days.'")
	b.sees(".passage", "Refunds take a week")
	b.inspect("passage")
}

func (b *tab) exporting() {
	b.restart(func(config *Config, _ *adapters.Config) { config.Lab.Model = "" })
	b.open("/#token=" + analyst)
	b.say("What is the total weight by supplier…", "Acme")
	b.press("button", "Full CSV")
	b.sees("[role=status]", "The query was run again just now")
	if rows := b.downloaded("what-is-the-total-weight-by-supplier-" + time.Now().UTC().Format(time.DateOnly) + ".csv"); !bytes.Contains(rows, []byte("Acme,12")) {
		b.Errorf("the CSV is %s", rows)
	}
	b.until("!document.body.textContent.includes('Think harder')")
}

func (b *tab) explaining() {
	b.open("/#token=" + analyst)
	b.say("Why did revenue drop in August 2025?", "August 2025")
	b.until("document.querySelectorAll('.answer > figure .bar').length >= 3")
	b.inspect("change")
}
