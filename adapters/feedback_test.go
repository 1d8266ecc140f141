package adapters_test

import (
	"strings"

	"footnote/adapters"
	"footnote/adapters/internal/flowtest"
	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/testkit/chattest"
)

// teaching are conversations about answers that were given.
var teaching = []func(*stage){aReasonIsKeptWithItsVote, aCorrectionFindsItsAnswer, theReviewChannelApproves, emojiCanBeChosen, aWithdrawalElsewhereIsShown}

func (s *stage) reviewIn(channel string) {
	if s.Config.ReviewChannel = "discord:" + channel; strings.Contains(s.Name(), "slack") {
		s.Config.ReviewChannel = "slack:C" + channel
	}
}

func aReasonIsKeptWithItsVote(s *stage) {
	s.reviewIn(finance)
	s.start()
	s.ask(analyst, general, "sales")
	m, id := s.Await("Rock leads"), s.LastID()
	s.reply(colleague, "because of the holidays")
	s.React(colleague, m, "👎", true)
	s.expect("the offer's thread", s.Await("reason: …").Thread, s.thread)
	s.reply(colleague, "because refunds are missing")
	s.Await("kept your reason")
	s.expect("told", s.Await("rated an answer down", "refunds are missing").Channel, finance)
	votes, err := s.Config.Answers.Ratings(s.Context(), id)
	s.expect("reason", []any{err, len(votes), votes[0].Comment, len(s.Agent.Asked())}, "[<nil> 1 because refunds are missing 1]")
	s.React(colleague, m, "👎", false)
	s.AwaitRatings(id)
}

func aCorrectionFindsItsAnswer(s *stage) {
	s.start()
	s.ask(analyst, general, "old sales")
	old := s.Await("Rock leads old")
	s.mention(analyst, chattest.Bot, "new sales")
	s.Await("Rock leads new")
	s.React(manager, old, "👎", true)
	s.Await("reason: …")
	s.reply(manager, "```sql\nSELECT 1 WHERE 1 < 2\n```")
	s.Await("Rock leads old")
	q := s.lastQuestion()
	s.expect("correction", []any{q.SQL, q.Database, q.Who.Roles()}, "[SELECT 1 WHERE 1 < 2 shop [admin analyst]]")

	s.mention(manager, chattest.Bot, "later sales")
	s.Await("Rock leads later")
	id := s.LastID()
	s.reply(manager, "sql: SELECT 2")
	s.Await("Rock leads later")
	s.AwaitRatings(id, feedback.Down)
}

func theReviewChannelApproves(s *stage) {
	s.reviewIn(general)
	s.start()
	s.whisper(analyst, "secret sales")
	s.React(analyst, s.Await("Rock leads secret"), "👎", true)
	s.Await("reason: …")
	s.ask(manager, finance, "salaries")
	s.React(manager, s.Await("Payroll came to"), "👍", true)
	if m := s.Await("nominated", "not open to this channel"); strings.Contains(m.Text, "salaries") {
		s.Errorf("the channel was told too much: %s", m.Text)
	}
	s.ask(analyst, finance, "sales")
	answer := s.Await("Rock leads sales")
	s.React(analyst, answer, "👍", true)
	nomination := s.Await("nominated", "SELECT genre", "React here with")
	// The nomination takes reactions a moment after it shows, and before the next rating is handled.
	s.React(colleague, answer, "👍", true)
	s.AwaitRatings(s.LastID(), feedback.Up, feedback.Up)
	s.React(analyst, nomination, "📌", true)
	s.Await("Only a role with verify")
	s.React(manager, nomination, "📌", true)
	s.expect("confirmed in", s.Await("Approved by", "SELECT genre").Channel, general)
	s.React(manager, nomination, "📌", false)
	s.Await("Withdrawn")
	s.nobodyElseSees(analyst, "secret")
}

func emojiCanBeChosen(s *stage) {
	s.Config.Emoji = adapters.Emoji{Up: []string{":tada:"}, Approve: []string{"✅"}}
	s.start()
	s.ask(analyst, general, "sales")
	m := s.Until("the chosen emoji", func(m chattest.Message) bool { return strings.Join(m.Reactions, "") == "🎉👎" })
	for _, emoji := range []string{"📌", "🎉", "✅"} {
		s.React(manager, m, emoji, true)
	}
	s.React(colleague, m, "👍", true)
	s.Await("Approved by")
	s.React(manager, m, "✅", false)
	s.Await("Withdrawn")
	s.AwaitRatings(s.LastID(), feedback.Up)
	s.expect("approvals", s.Count("Approved by"), 1)
}

func aWithdrawalElsewhereIsShown(s *stage) {
	v, err := s.Config.Answers.Approve(s.Context(), agent.VerifiedQuery{Question: "sales"}, feedback.Pin{Person: "cli", Name: "<@everyone>"})
	flowtest.Must(s, err)
	s.Agent.Script = func(agent.Question) agent.Answer {
		return agent.Answer{Outcome: agent.Answered, Text: "Rock leads [1].", Queries: []agent.Query{{N: 1, Source: agent.Verified, Approval: &v.Approval}}}
	}
	stop := s.start()
	s.ask(analyst, general, "sales")
	answer := s.Await("Rock leads", "approved by")
	stop()
	_, err = s.Config.Answers.Withdraw(s.Context(), v.ID, "cli")
	flowtest.Must(s, err)
	s.start()
	s.Until("the mark", func(m chattest.Message) bool {
		return m.ID == answer.ID && strings.Contains(m.Text, "has been withdrawn")
	})
}
