package adapters_test

import (
	"strings"

	"footnote/feedback"
	"footnote/internal/testkit/chattest"
)

// inCompany are conversations in which it matters who asks and who reads.
var inCompany = []func(*stage){
	directMessagesFollowUp, theSlashCommandAnswersInTheChannel, askingPrivately,
	theBotStaysOutOfTalk, aColleagueMayFollowUp, onlyTheAskerChooses,
	closedDataGoesByDirectMessage, closedDataStaysClosed, aPrivateChoiceIsNotShownInPublic,
	historyAndButtonsNeedTodaysRights, outsidersGetNothing, sharedChannelsGetNoData, helpShowsWhatReadersMaySee,
	aSlowAnswerIsAnnounced,
}

func directMessagesFollowUp(s *stage) {
	s.start()
	s.whisper(manager, "salaries")
	s.expect("reader", s.Await("Payroll came to").OnlyFor, manager)
	s.whisper(manager, "and for Spain?")
	s.Await("for salaries for Spain")
	s.expect("questions", len(s.Agent.Asked()), 2)
}

func theSlashCommandAnswersInTheChannel(s *stage) {
	s.start()
	s.Command(analyst, general, "best customers")
	s.Click(analyst, s.Await("What does best mean?"), "by spend")
	m := s.Await("best customers\n", "Read best as by spend")
	s.expect("place", []string{m.Channel, m.OnlyFor}, []string{general, ""})
	s.React(colleague, m, "👍", true)
	s.AwaitRatings(s.LastID(), feedback.Up)
	s.Command(analyst, general, "and for Spain?")
	s.Await("Rock leads best customers for Spain")
}

func askingPrivately(s *stage) {
	s.start()
	s.Command(manager, general, "privately: best salaries")
	s.Click(manager, s.Await("What does best mean?"), "by spend")
	s.Await("Payroll came to")
	s.ask(manager, general, "privately: sales")
	s.Await("Rock leads sales")
	for _, text := range []string{"What does", "Payroll", "Rock"} {
		s.nobodyElseSees(manager, text)
	}
}

func theBotStaysOutOfTalk(s *stage) {
	s.start()
	s.ask(analyst, general, "sales")
	s.Await("Rock leads")
	s.reply(analyst, "thanks!")
	s.reply(analyst, "I will put this in the deck")
	s.reply(colleague, "That is higher than last year")
	s.mention(colleague, analyst, "lunch on Monday?")
	s.reply(analyst, "what about Tuesday?")
	s.reply(colleague, "and Wednesday?")
	s.settle()
	s.expect("messages and questions", []int{len(s.All()), len(s.Agent.Asked())}, []int{2, 1})
}

func aColleagueMayFollowUp(s *stage) {
	s.start()
	s.ask(analyst, general, "sales")
	s.Await("Rock leads")
	s.reply(colleague, "and for Spain?")
	s.Await("Rock leads sales for Spain")
	s.expect("asker", strings.HasSuffix(s.lastQuestion().Who.ID, colleague), true)
}

func onlyTheAskerChooses(s *stage) {
	s.start()
	s.ask(analyst, general, "best customers")
	asked := s.Await("What does best mean?")
	s.Click(colleague, asked, "by spend")
	s.expect("reader", s.Await("Only the person who asked").OnlyFor, colleague)
	s.reply(colleague, "1")
	s.reply(colleague, "by spend")
	s.reply(analyst, "2")
	s.Await("Read best as by orders")
	s.Click(analyst, asked, "by spend")
	s.Await("no longer open")
	s.expect("questions", len(s.Agent.Asked()), 2)

	s.ask(colleague, general, "best customers")
	s.Await("What does best mean?")
}

func closedDataGoesByDirectMessage(s *stage) {
	s.start()
	s.ask(manager, general, "salaries")
	s.expect("thread", s.Await("by direct message").Thread, s.thread)
	s.Await("Payroll came to")
	s.expect("rights", [][]string{s.Agent.Asked()[0].Who.Roles(), s.lastQuestion().Who.Roles()}, "[[admin analyst] [admin]]")

	for _, person := range []string{analyst, manager} {
		s.mention(person, chattest.Bot, "and for Spain?")
		s.Await("Rock leads")
		s.expect("the private turn is in the thread", strings.Contains(s.lastQuestion().Text+s.All()[len(s.All())-1].Text, "salaries"), false)
	}
	s.whisper(manager, "and for Spain?")
	s.Await("for salaries for Spain")
	s.nobodyElseSees(manager, "Payroll")
}

func closedDataStaysClosed(s *stage) {
	s.start()
	s.ask(analyst, general, "salaries")
	s.Await("closed to your role")
	s.expect("questions", len(s.Agent.Asked()), 1)
	s.ask(analyst, finance, "salaries") // a channel's role narrows rights, and never adds to them
	s.Await("closed to your role")
	s.expect("leaks", s.Count("Payroll"), 0)
}

func aPrivateChoiceIsNotShownInPublic(s *stage) {
	s.start()
	s.whisper(manager, "best salaries")
	s.Await("What does best mean?")
	s.whisper(manager, "the secret shortlist")
	s.Await("Read best as the secret shortlist")
	s.ask(manager, general, "best customers")
	s.Await("What does best mean?", "Pick one")
	s.nobodyElseSees(manager, "secret shortlist")
}

func historyAndButtonsNeedTodaysRights(s *stage) {
	s.start()
	s.ask(manager, finance, "salaries")
	m := s.Await("Payroll came to")
	s.expect("reader", m.OnlyFor, "")

	s.mention(analyst, chattest.Bot, "and for Spain?")
	s.Await("Rock leads")
	s.expect("history", s.lastQuestion().History, "[]")
	s.Click(analyst, m, "CSV")
	s.expect("reader", s.Await("not open to you").OnlyFor, analyst)

	s.Click(manager, m, "SQL")
	s.Await("SELECT genre")
	s.SetManagers()
	s.Click(manager, m, "SQL")
	s.expect("reader", s.Await("not open to you").OnlyFor, manager)
}

func outsidersGetNothing(s *stage) {
	s.start()
	s.whisper(guest, "help")
	s.Await("not set up to answer you")
	s.ask(analyst, general, "sales")
	m := s.Await("Rock leads")
	s.React(guest, m, "👎", true)
	s.React(analyst, m, "🎉", true)
	s.React(colleague, m, "👍", true)
	s.AwaitRatings(s.LastID(), feedback.Up)
	s.expect("questions and sources shown", []int{len(s.Agent.Asked()), s.Count("(database)")}, []int{1, 0})
}

// In Slack a colleague is answered by direct message; on Discord the channel
// is in a server that is not served.
func sharedChannelsGetNoData(s *stage) {
	s.start()
	s.ask(analyst, shared, "sales")
	s.Until("a reply", func(m chattest.Message) bool {
		return strings.Contains(m.Text, "Rock leads") || strings.Contains(m.Text, "not set up")
	})
	s.nobodyElseSees(analyst, "Rock")
}

func helpShowsWhatReadersMaySee(s *stage) {
	s.start()
	s.ask(manager, general, "help")
	s.Await("shop (database)")
	s.reply(manager, "What sold well?")
	s.Await("Rock leads")
	s.Command(manager, general, "help")
	s.Await("payroll (database)")
	s.nobodyElseSees(manager, "payroll")
}
