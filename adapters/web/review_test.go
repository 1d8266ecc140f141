package web

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"footnote/adapters"
	"footnote/adapters/internal/flowtest"
	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/discordtest"
	"footnote/internal/testkit/slacktest"
	"footnote/llm"
)

// A steward may verify, but not see parcels. A regional one may verify, and sees only Spain.
const steward, regional = "steward", "regional"

const (
	orderCount = "How many orders are there?"
	paidOrders = "SELECT COUNT(*) AS paid FROM orders WHERE status = 'paid'"
)

// A team is a site with reviewers who are no admins, and the means to put its bot in a chat.
type team struct {
	*site
	chat *flowtest.Bot
}

func newTeam(t *testing.T) team {
	parcels, err := access.ParsePattern("parcels.*")
	flowtest.Must(t, err)
	spain, err := access.ParseRowRule("store.customers", "country = 'Spain'")
	flowtest.Must(t, err)
	roles := []access.Role{{Name: steward, Verify: true, Deny: []access.Pattern{parcels}}, {Name: regional, Verify: true, Rows: []access.RowRule{spain}}}
	m := team{chat: flowtest.New(t, "")}
	m.site = newSite(t, func(c *Config, flow *adapters.Config) {
		var members []access.Membership
		for _, role := range roles {
			c.Callers = append(c.Callers, Caller{role.Name, role.Name, role})
		}
		for _, role := range append(flow.Directory.Roles(), roles...) {
			members = append(members, access.Membership{Role: role})
		}
		members[0].Members = flow.Directory.Members()
		c.Directory, err = access.NewDirectory(members, access.AnalystRole, map[string]string{"slack:C" + chattest.Finance: access.AdminRole})
		flowtest.Must(t, err)
		flow.Directory = c.Directory
		m.chat.Config = *flow
	})
	return m
}

// inPublic logs an answer as a channel would have got it, and rates it down.
func (m team) inPublic(role, question string) agent.AnswerID {
	as, err := m.chat.Config.Directory.Role(role)
	flowtest.Must(m, err)
	a := m.chat.Config.Agent.Ask(m.Context(), agent.Question{Text: question, Who: access.As("slack:U1", as)})
	flowtest.Must(m, m.answers.Save(m.Context(), feedback.Entry{Answer: a, Asker: "slack:U1", Roles: []string{role}}))
	flowtest.Must(m, m.answers.Rate(m.Context(), feedback.Vote{Answer: a.ID, Person: "slack:U1", Rating: feedback.Down}))
	return a.ID
}

func (m team) correct(token string, id agent.AnswerID, statement string) agent.AnswerID {
	m.Helper()
	return m.post(token, "/answers/"+string(id)+"/correct", fields{"sql": statement}).answer().ID
}

func (m team) verify(question, statement string) {
	m.Helper()
	m.post(admin, "/verified", fields{"answer_id": m.correct(admin, m.ask(admin, question).ID, statement)}).expect(200)
}

func (m team) says(question, text string) {
	m.Helper()
	m.post(analyst, "/query", fields{"question": question}).expect(200, text)
}

func decode[T any](r reply) (value T) {
	r.Helper()
	flowtest.Must(r, json.Unmarshal([]byte(r.expect(200).body), &value))
	return value
}

func TestAReviewerSeesNothingBeyondTheirRights(t *testing.T) {
	m := newTeam(t)
	const byCountry = "How many customers are there by country?"
	open, closed := m.inPublic(analyst, byCountry), m.inPublic(analyst, bySupplier)
	m.inPublic(admin, boardQuestion)
	m.inPublic(analyst, "What is the churn of parcels?")
	m.inPublic(steward, "How many parcels are there?")
	secret := m.ask(analyst, "What is the average tenure of customers?").ID
	m.correct(analyst, secret, "SELECT 41 FROM customers LIMIT 1")
	m.correct(admin, m.ask(admin, byCountry).ID, "SELECT 42 FROM customers LIMIT 1")
	m.post(admin, "/review/answers/"+string(open)+"/sql", fields{"sql": "SELECT MIN(email) FROM customers"}).expect(200)
	m.verify(byCountry, "SELECT 43 FROM customers LIMIT 1")
	m.verify("Who is the heaviest supplier?", "SELECT supplier FROM parcels LIMIT 1")

	everything := func(token string) (all reply) {
		for _, list := range []string{"answers?show=all", "answers?show=proposed", "unanswered", "approved"} {
			r := m.request(token, "GET /review/"+list, "").expect(200)
			r.body += all.body
			all = r
		}
		return all
	}
	hidden := []string{"tenure", "SELECT 41", "SELECT 42", "SELECT 43", "Lisbon", "directors", "Acme", "heaviest", `"denied"`, "The database parcels"}
	everything(admin).expect(200, hidden...)
	seen := everything(steward).expect(200, byCountry, "Germany", "churn")
	for _, text := range hidden {
		seen.lacks(text)
	}
	if n := strings.Count(seen.body, `"reply"`); n != 1 {
		t.Errorf("the steward sees %d replies, and not only the one to their own role", n)
	}
	everything(regional).expect(200, "Acme").lacks(byCountry)

	m.request(steward, "GET /answers/"+string(open)+"/approval", "").expect(200, `"replaces":{"id":`).lacks("SELECT 43")
	for id, status := range map[agent.AnswerID]int{secret: 404, closed: 403} {
		m.request(steward, "GET /answers/"+string(id)+"/approval", "").expect(status)
		m.post(steward, "/review/answers/"+string(id)+"/sql", fields{"sql": "SELECT 1"}).expect(status)
		m.post(steward, "/review/dismissals", fields{"answer_id": id}).expect(404)
	}
	for _, g := range decode[gapPage](m.request(admin, "GET /review/unanswered", "")).Items {
		if g.Term == "tenure" {
			m.post(steward, "/review/dismissals", fields{"group": g.ID}).expect(404)
		}
	}
	m.post(steward, "/review/definitions", fields{"kind": "metric", "database": "parcels", "name": "load", "meaning": "x", "sql": "SUM(parcels.weight)"}).expect(400)
	for _, route := range routes() {
		if route.open == reviewers || route.open == verifiers {
			m.request(analyst, strings.Replace(route.pattern, "{id}", string(secret), 1), "{}").expect(403, "verify: true")
		}
	}
}

func TestAnApprovalReplacesOnlyWhatWasSeen(t *testing.T) {
	m := newTeam(t)
	wrong := m.ask(admin, orderCount).ID
	m.verify(orderCount, paidOrders)
	m.post(admin, "/verified", fields{"answer_id": wrong, "replaces": ""}).expect(409, "Nothing was approved")
	good := decode[approval](m.request(admin, "GET /answers/"+string(wrong)+"/approval", "")).Replaces.ID
	m.post(admin, "/verified", fields{"answer_id": wrong}).expect(200)
	m.request(admin, "POST /verified/"+good+"/restore", "").expect(409)
	m.request(admin, "DELETE /answers/"+string(wrong)+"/approval", "").expect(200)
	m.request(steward, "POST /verified/"+good+"/restore", "").expect(409)
	m.request(admin, "POST /verified/"+good+"/restore", "").expect(200)
	m.says(orderCount, paidOrders)
}

func TestListsArePagedToTheirEnd(t *testing.T) {
	m := newTeam(t)
	for i := range pageSize + 3 {
		// As the log had them before it kept their terms.
		a := agent.Answer{ID: agent.AnswerID(fmt.Sprint("old", i)), Outcome: agent.NoData, Route: agent.RouteNone, Question: fmt.Sprintf("What is the zork%d?", i)}
		flowtest.Must(t, m.answers.Save(t.Context(), feedback.Entry{Answer: a, Roles: []string{"renamed"}}))
		_, err := m.answers.Approve(t.Context(), agent.VerifiedQuery{Question: fmt.Sprint("Orders ", i), Database: "store", SQL: paidOrders, Tables: map[string]string{}}, feedback.Pin{})
		flowtest.Must(t, err)
	}
	for _, list := range []string{"unanswered?order=times", "unanswered?order=latest", "approved?"} {
		seen := map[string]bool{}
		for after, pages := "", 0; pages == 0 || after != ""; pages++ {
			p := decode[listPage[struct{ ID string }]](m.request(admin, "GET /review/"+list+"&after="+url.QueryEscape(after), ""))
			for _, item := range p.Items {
				if seen[item.ID] {
					t.Errorf("%s has %s twice", list, item.ID)
				}
				seen[item.ID] = true
			}
			after = p.Next
		}
		if len(seen) != pageSize+3 {
			t.Errorf("%s has %d", list, len(seen))
		}
	}
	m.request(admin, "GET /review/unanswered", "").expect(200, `"term":"zork22"`)
	for _, bad := range []string{"answers?show=best", "answers?after=x", "unanswered?order=x", "approved?after=1"} {
		m.request(admin, "GET /review/"+bad, "").expect(400)
	}
	m.post(admin, "/review/dismissals", fields{}).expect(400)
}

func TestTheReviewPage(t *testing.T) {
	chromium := startBrowser(t)
	for name, test := range map[string]func(*tab, team){
		"slack": func(b *tab, m team) {
			server := slacktest.Start(m.T)
			m.chat.OnSlack(server, true)
			b.reviewingChat(m, server, "slack:U")
		},
		"discord": func(b *tab, m team) {
			server := discordtest.Start(m.T)
			m.chat.OnDiscord(server, true)
			b.reviewingChat(m, server, "discord:")
		},
		"undo": (*tab).undoing, "unanswered": (*tab).fillingGaps, "proposals": (*tab).approvingProposals, "paging": (*tab).paging,
	} {
		t.Run(name, func(t *testing.T) {
			m := newTeam(t)
			test(newTab(chromium, m.site), m)
		})
	}
}

// within is the item that holds a text.
func within(text string) string { return matching(".work > li", text) }

// act presses a button of the item that holds a text.
func (b *tab) act(item, label string) {
	b.Helper()
	b.until("(e => (e?.focus(), e && e === document.activeElement))([...%s.querySelectorAll('button')].findLast(e => e.textContent === %q))", within(item), label)
	b.do(chromedp.KeyEvent(" "))
}

func (b *tab) holds(item, text string) {
	b.Helper()
	b.until("%s.textContent.includes(%q)", within(item), text)
}

// lists opens a list, and waits for it to hold exactly these headings.
func (b *tab) lists(name string, headings ...string) {
	b.Helper()
	b.press(".tabs button", name)
	b.until("document.querySelector('.work') && [...document.querySelectorAll('.work h3')].map(e => e.textContent).join('|') === %q", strings.Join(headings, "|"))
}

func (b *tab) fillIn(label, text string) {
	b.Helper()
	b.until("(e => (e.focus(), e.select(), document.execCommand('insertText', false, %q)))(%s.lastChild)", text, matching("label", label))
}

// The model's answer is rated down, explained and corrected in a chat.
func (b *tab) reviewingChat(m team, chat chattest.Chat, prefix string) {
	const right = "SELECT supplier, MAX(weight) AS heaviest FROM parcels GROUP BY supplier"
	say := func(thread, text string) string {
		return chat.Say(chattest.Words{Person: chattest.Analyst, Channel: chattest.General, Thread: thread, Text: text, Mention: chattest.Bot})
	}
	m.script.Store(new(func(llm.Request) (string, error) {
		return `{"kind": "sql", "sql": "SELECT a.supplier, SUM(a.weight) AS weight FROM parcels a JOIN parcels b ON a.supplier = b.supplier GROUP BY 1"}`, nil
	}))
	thread := say("", forTheModel)
	wrong := chat.Seen().Await("Acme")
	chat.React(chattest.Analyst, wrong, "👎", true)
	chat.Seen().Await("reason: …")
	say(thread, "reason: Acme is counted twice")
	chat.Seen().Await("kept your reason")
	say(thread, "sql: "+right)
	chat.Seen().Await("eaviest")

	b.open("/review#token=" + regional)
	b.lists("Rated answers", forTheModel)
	b.sees(".notice", "private questions are for admins")
	b.holds(forTheModel, prefix+chattest.Analyst+": Acme is counted twice")
	b.sees(".version:first-child:not(:only-child) .badge", "Model’s SQL")
	b.sees(".side-by-side > .version td", "24")
	b.sees(".side-by-side > .version .notice.warn", "")
	b.sees(".side-by-side > div td", trap)
	b.sees(".side-by-side > div details[open] pre", right)
	b.until("(([a, b]) => a.top === b.top && a.right < b.left)([...document.querySelectorAll('.version')].map(e => e.getBoundingClientRect()))")
	if prefix == "discord:" {
		b.inspect("review-rated")
	}
	b.act(forTheModel, "Approve the correction")
	b.holds(forTheModel, "Approved. It holds")
	m.says(forTheModel, right)
	b.lists("Rated answers")

	chat.React(chattest.Manager, wrong, "📌", true)
	chat.Seen().Await("Approved by", "This replaces")
}

func (b *tab) undoing(m team) {
	wrong := m.ask(analyst, orderCount).ID
	m.verify(orderCount, paidOrders)
	m.verify(byGenre, "SELECT name FROM genres")
	m.verify(bySupplier, "SELECT supplier FROM parcels")
	m.post(analyst, "/feedback", fields{"answer_id": wrong, "rating": "down", "comment": trap}).expect(200)

	b.open("/review#token=" + admin)
	b.lists("Rated answers", orderCount)
	b.sees(".comment", trap)
	b.act(orderCount, "Approve")
	b.sees("[role=alert]", "rated this answer down")
	b.sees("[role=alert] pre", paidOrders)
	b.inspect("review-warning")
	m.says(orderCount, paidOrders)
	b.act(orderCount, "Replace it")
	b.holds(orderCount, "in place of the earlier one")
	m.post(analyst, "/query", fields{"question": orderCount}).expect(200, `"source":"verified"`).lacks(paidOrders)
	b.act(orderCount, "Undo")
	b.holds(orderCount, "Undone")
	m.says(orderCount, paidOrders)

	b.act(orderCount, "Dismiss")
	b.holds(orderCount, "Dismissed")
	b.lists("Rated answers")

	b.lists("Approved", bySupplier, byGenre, orderCount)
	at, err := chromedp.Run(b.ctx, chromedp.Evaluate[[2]float64]("(r => [r.x + 9, r.y + 9])(document.querySelector('.work button').getBoundingClientRect())"))
	flowtest.Must(b, err)
	// A double-click whose second half comes after the reply, and then a slower one.
	for _, count := range []int{1, 2, 1} {
		b.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(count)))
		b.holds(bySupplier, "Withdrawn")
	}
	b.act(orderCount, "Withdraw")
	b.sees("[role=alert]", "It gave 2 answers")
	b.inspect("review-approved")
	m.request(admin, "GET /verified", "").expect(200, byGenre, orderCount).lacks(bySupplier)
	b.act(bySupplier, "Undo")
	b.holds(bySupplier, "Undone")
	b.lists("Approved", bySupplier, byGenre, orderCount)

	b.press(".tabs button", "Overview")
	b.press("button", "Measure")
	b.sees("#judge td", trap)
	b.inspect("review-overview")

	// The Ask page warns too.
	b.open("/")
	m.verify("How many artists are there?", "SELECT 7 AS artists FROM artists LIMIT 1")
	b.say("How many artists are there?", "7")
	b.press("button", "Edit SQL")
	b.enter("The right SQL", "SELECT 8 AS artists FROM artists LIMIT 1")
	b.press("button", "Run this instead")
	b.sees(".sentence", "8")
	b.press("button", "Approve")
	b.sees("[role=alert] pre", "SELECT 7")
}

func (b *tab) fillingGaps(m team) {
	const markup, tenure, lobby, parcels = "“markup”", "“tenure”", "“lobby”", "“parcels”"
	const averageTenure = "What is the average tenure of customers?"
	for _, question := range []string{"What is the markup by genre?", "what is the markup by genre", "Markup by country", averageTenure, averageTenure} {
		m.ask(analyst, question)
	}
	m.ask(steward, "How many parcels are there?")
	b.open("/review?list=unanswered#token=" + admin)
	b.lists("Unanswered", markup, tenure, parcels)
	b.holds(markup, "Asked 3 times, last "+time.Now().Format("Jan 2, 2006"))
	b.holds(markup, "Missing data")
	b.holds(parcels, "Access denied")
	b.holds(parcels, "closed to steward")

	b.act(markup, "Define it")
	b.fillIn("What it means", "What customers paid")
	b.fillIn("its SQL", "SUM(order_items.price)")
	b.act(markup, "Define and approve")
	b.sees("[role=alert]", "price")
	b.fillIn("its SQL", "SUM(order_items.unit_price)")
	b.inspect("review-unanswered")
	b.act(markup, "Define and approve")
	b.holds(markup, "Nothing is left here")
	m.says("Markup by country", "unit_price")

	b.act(tenure, "Write its SQL")
	b.enter("The right SQL", "SELECT AVG(years) FROM customers")
	b.act(tenure, "Run")
	b.sees("[role=alert]", "years")
	b.until("document.querySelector('textarea').value.includes('AVG(years)')")
	b.enter("The right SQL", "SELECT ROUND(AVG(julianday('now') - julianday(signed_up_on))) AS days, COUNT(*) AS customers FROM customers")
	b.act(tenure, "Run")
	b.sees(".work th", "ays")
	b.act(tenure, "Approve this SQL")
	b.holds(tenure, "Nothing is left here")
	b.inspect("review-sql")
	m.says(averageTenure, "julianday")

	b.act(parcels, "Dismiss")
	b.act(parcels, "Undo")
	b.holds(parcels, "Undone")
	b.lists("Unanswered", parcels)
	b.act(parcels, "Dismiss")
	b.holds(parcels, "Dismissed")
	m.ask(analyst, "Who painted the lobby?")
	b.lists("Unanswered", lobby)

	b.lists("Approved", averageTenure, "Definition of "+markup)
	b.act(markup, "Withdraw")
	b.holds(markup, "Withdrawn")
	b.lists("Unanswered", markup, lobby)
}

func (b *tab) approvingProposals(m team) {
	const lesson = "Big orders means orders from the web"
	m.script.Store(new(func(llm.Request) (string, error) {
		return `{"kind": "chat", "database": "store", "rules": [{"kind": "metric", "name": "big orders", "meaning": "Web orders <b>only</b>",
			"table": "orders", "sql": "COUNT(orders.id)", "condition": "orders.channel = 'web'"}]}`, nil
	}))
	m.says(lesson, "I understood")
	b.open("/review#token=" + admin)
	b.sees(".tabs button", "Proposed definitions1")
	b.lists("Proposed definitions", lesson)
	b.holds(lesson, "Web orders <b>only</b>")
	b.sees(".work pre", "orders.channel = 'web'")
	b.inspect("review-proposed")
	b.act(lesson, "Approve the definition")
	b.holds(lesson, "Approved. It holds")
	b.lists("Proposed definitions")
	b.lists("Approved", "Definition of “big orders”")
	b.do(chromedp.Reload())
	b.sees("#verified h3", "big orders")
}

func (b *tab) paging(m team) {
	const rated = 55
	entry, err := m.answers.Entry(m.Context(), m.ask(analyst, orderCount).ID)
	flowtest.Must(m, err)
	var questions []string
	for i := range rated {
		// The oldest answer has the latest rating.
		entry.Answer.ID, entry.Answer.Question, entry.At = agent.AnswerID(fmt.Sprint("a", i)), fmt.Sprint("Question ", i), entry.At.Add(time.Second)
		vote := feedback.Vote{Answer: entry.Answer.ID, Person: "slack:U1", Rating: feedback.Up, At: time.Now().Add(-time.Duration(i) * time.Minute)}
		flowtest.Must(m, m.answers.Save(m.Context(), entry))
		flowtest.Must(m, m.answers.Rate(m.Context(), vote))
		questions = append(questions, entry.Answer.Question)
	}
	b.open("/review#token=" + admin)
	b.lists("Rated answers", questions[:pageSize]...)
	b.sees(".tabs .badge", "20+")
	for _, extent := range []string{"Showing the first 20.", "Showing the first 40."} {
		b.sees("[role=status]", extent)
		b.press("button", "Show more")
	}
	b.sees("[role=status]", "That is all: 55.")
	b.sees(".work > li:last-child", "Question 54")
	b.until("(s => (s.value = 'down', s.dispatchEvent(new Event('change'))))(document.querySelector('select'))")
	b.sees("[role=status]", "Nothing here")
}
