package adapters_test

import (
	"strings"

	"footnote/agent"
	"footnote/internal/testkit/chattest"
)

func aQuestionShowsItsStatusAndStops(s *stage) {
	s.start()
	s.ask(analyst, general, "slowly sales")
	if s.atTerminal() {
		chattest.Eventually(s, "the question is asked", func() bool { return len(s.Agent.Asked()) == 1 })
		s.Say(chattest.Words{Text: "/stop"})
	} else {
		working := s.Await("Looking into it", "Running a query")
		s.Click(colleague, working, "Stop")
		s.expect("reader", s.Await("Only the person who asked can stop").OnlyFor, colleague)
		s.Click(analyst, working, "Stop")
	}
	s.Until("the end", func(m chattest.Message) bool { return strings.Contains(m.Text, "was cancelled") && len(m.Buttons) == 0 })
	s.reply(analyst, "sales")
	s.Await("Rock leads sales")
}

func aSlowAnswerIsAnnounced(s *stage) {
	s.Agent.Script = func(q agent.Question) agent.Answer {
		return agent.Answer{Outcome: agent.Answered, Text: "Done: " + q.Text, ElapsedMS: map[string]int64{"hard": 40_000}[q.Text]}
	}
	s.start()
	s.ask(analyst, general, "easy")
	s.Await("Done: easy")
	s.ask(analyst, general, "hard")
	notice := s.Await(analyst, "Your answer is ready")
	s.expect("thread, and notices", []any{notice.Thread, s.Count("is ready")}, []any{s.thread, 1})
	s.Command(analyst, general, "privately: hard")
	s.expect("reader", s.Await("Your answer is ready").OnlyFor, analyst)
	s.expect("answers", s.Count("Done: hard"), 2)
}
