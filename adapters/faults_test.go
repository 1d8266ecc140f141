package adapters_test

import (
	"net/http"
	"strings"
	"time"

	"footnote/internal/testkit/chattest"
)

// throughFaults are conversations during which something goes wrong.
var throughFaults = []func(*stage){
	repeatsGetOneAnswer, replicasGiveOneAnswer, aRateLimitIsWaitedOut, anOutageDelaysTheAnswer, aDroppedConnectionIsMended,
	aDeletedPlaceholderIsReplaced, anotherProcessFinishesAClarification, aDeadWorkersQuestionIsTakenOver,
	stoppingFinishesTheWorkInHand, aFullInboxSaysSo, lostRepliesLeaveNoCopies, aQuestionThatKeepsFailingGetsANotice,
}

func repeatsGetOneAnswer(s *stage) {
	s.start()
	s.ask(analyst, general, "sales")
	s.Repeat()
	s.Await("Rock leads sales")
	s.reply(analyst, "and for Spain?")
	s.Await("Rock leads sales for Spain")
	s.Repeat()
	s.settle()
	s.expect("messages and questions", []int{len(s.All()), len(s.Agent.Asked())}, []int{3, 2})
}

func replicasGiveOneAnswer(s *stage) {
	s.start()
	s.start()
	s.ask(analyst, general, "best customers")
	s.Click(analyst, s.Await("What does best mean?"), "by spend")
	s.Await("Read best as by spend")
	s.settle()
	s.expect("answers and questions", []int{s.Count("Rock leads"), len(s.Agent.Asked())}, []int{1, 2})
}

func aRateLimitIsWaitedOut(s *stage) {
	s.start()
	s.FailWith(2, http.StatusTooManyRequests)
	s.ask(analyst, general, "sales")
	s.Await("Rock leads")
	s.expect("messages", len(s.All()), 1)
}

// shortLease is long enough for a live worker to renew on a loaded machine.
const shortLease = 3 * time.Second

func anOutageDelaysTheAnswer(s *stage) {
	s.Inbox.Lease = shortLease
	s.start()
	s.ask(analyst, general, "slowly sales")
	working := s.Await("Looking into it")
	s.FailWith(4, http.StatusInternalServerError) // more than one attempt rides out
	s.Agent.Release <- struct{}{}
	s.expect("message", s.Until("the answer", holds("Rock leads")).ID, working.ID)
	s.expect("questions", len(s.Agent.Asked()), 1)
}

func aDroppedConnectionIsMended(s *stage) {
	s.start()
	s.ask(analyst, general, "sales")
	s.Await("Rock leads")
	s.Drop()
	s.reply(analyst, "and for Spain?")
	s.Await("Rock leads sales for Spain")
}

func aDeletedPlaceholderIsReplaced(s *stage) {
	s.start()
	s.ask(analyst, general, "slowly sales")
	s.Remove(s.Await("Looking into it").ID)
	s.Agent.Release <- struct{}{}
	s.expect("thread", s.Await("Rock leads").Thread, s.thread)
}

func anotherProcessFinishesAClarification(s *stage) {
	stop := s.start()
	s.ask(analyst, general, "best customers")
	asked := s.Await("What does best mean?")
	stop()
	s.start()
	s.Click(analyst, asked, "by orders")
	s.Await("Rock leads best customers", "Read best as by orders")
}

func aDeadWorkersQuestionIsTakenOver(s *stage) {
	s.Inbox.Lease, s.Config.Drain = shortLease, 0
	kill := s.start()
	s.ask(analyst, general, "slowly sales")
	working := s.Await("Looking into it")
	s.awaitQuestions(1)
	s.reply(analyst, "and for Spain?")
	kill()

	s.start()
	s.Repeat() // in case it was still on its way
	s.Agent.Release <- struct{}{}
	s.Await("Rock leads sales for Spain")
	s.expect("message", s.Until("the answer", holds("Rock leads slowly sales")).ID, working.ID)
	s.expect("messages", len(s.All()), 2)
}

func stoppingFinishesTheWorkInHand(s *stage) {
	stop := s.start()
	s.ask(analyst, general, "slowly sales")
	s.awaitQuestions(1)
	time.AfterFunc(300*time.Millisecond, func() { s.Agent.Release <- struct{}{} })
	stop()
	s.expect("answers", s.Count("Rock leads"), 1)
}

func aFullInboxSaysSo(s *stage) {
	s.Inbox.Capacity = 1
	s.start()
	s.ask(analyst, general, "slowly sales")
	s.awaitQuestions(1)
	s.ask(colleague, general, "other sales")
	s.Await("too many questions")
	s.Agent.Release <- struct{}{}
	s.Until("the answer", holds("Rock leads slowly"))
	s.expect("excuses", s.Count("too many questions"), 1)
}

func lostRepliesLeaveNoCopies(s *stage) {
	s.Inbox.Lease = shortLease
	s.start()
	s.LoseReplies(2)
	s.ask(analyst, general, "sales")
	s.Await("Rock leads")
	s.LoseReplies(2)
	s.ask(analyst, general, "privately: other sales")
	s.Await("Rock leads other sales")
	s.expect("signs of work and answers", []int{s.Count("Looking into it"), s.Count("Rock leads")}, []int{0, 2})
}

// Each process is stopped with the question in hand, as if that had killed it.
func aQuestionThatKeepsFailingGetsANotice(s *stage) {
	s.Inbox.Lease, s.Config.Drain = time.Second, 0
	kill := s.start()
	s.ask(analyst, general, "slowly sales")
	working := s.Await("Looking into it")
	for asked := 0; s.Count("something went wrong") == 0; kill = s.start() {
		chattest.Eventually(s, "another attempt", func() bool { return len(s.Agent.Asked()) > asked || s.Count("something went wrong") > 0 })
		kill()
		asked = len(s.Agent.Asked())
	}
	s.expect("message", s.Until("the notice", holds("something went wrong")).ID, working.ID)
	s.expect("messages", len(s.All()), 1)
}

func (s *stage) awaitQuestions(n int) {
	s.Helper()
	chattest.Eventually(s, "the agent is asked", func() bool { return len(s.Agent.Asked()) >= n })
}

func holds(text string) func(chattest.Message) bool {
	return func(m chattest.Message) bool { return strings.Contains(m.Text, text) }
}
